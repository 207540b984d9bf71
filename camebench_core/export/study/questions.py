"""Every question with each run's answer, as the data that study.js shows."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from camebench_core.export.records import Json
from camebench_core.export.tables import figure
from camebench_core.formats.entries import Setting
from camebench_core.model import Trajectory
from camebench_core.results.alignment import align
from camebench_core.results.evaluation import Evaluation, Result, RetrievalResult
from camebench_core.results.facets import FACETS
from camebench_core.reviews.review import About, Reviews, SavedReview
from camebench_core.text.item_search import passage

_LONGEST_TURN, _LONGEST_ANSWER, _MOST_ITEMS = 1500, 6000, 30


class SharedRun(NamedTuple):
    name: str
    """With its mark."""
    evaluation: Evaluation
    reviews: Reviews
    settings: Mapping[str, Setting]


def review_text(saved: SavedReview, about: About, *, with_text: bool = True) -> str:
    """A note, a tag or a cause of the reviewer's own may quote the benchmark."""
    review, cause = saved.review, FACETS["cause"].name(saved.review.cause)
    where = {"answer": "", "earlier answer": " of an earlier answer", "gold": " in another run"}[about]
    of_answer = [
        f"Score {figure(review.score, 2)}." * (review.score is not None),
        f"Cause: {cause}." * bool(review.cause and (with_text or cause != review.cause)),
        f"Tags: {', '.join(review.tags)}." * bool(review.tags and with_text),
    ]
    said = [*of_answer * (about != "gold"), "The gold looks wrong." * review.gold_looks_wrong, review.note * with_text]
    return " ".join(filter(None, [f"Review{f' by {saved.by}' * bool(saved.reviewer)}{where}:", *said]))


class QuestionData:
    """Without text it holds labels and figures alone: all else is added in `_question_text` and `_answer_text`."""

    def __init__(self, runs: Sequence[SharedRun], redact: Callable[[str], str], *, with_text: bool) -> None:
        self._runs, self._redact, self._with_text = runs, redact, with_text

    def record(self) -> Json:
        distinct, positions = align([run.evaluation.digests for run in self._runs])
        answers: list[list[Result | None]] = [[None] * len(self._runs) for _ in distinct]
        for number, (run, places) in enumerate(zip(self._runs, positions, strict=True)):
            for result, place in zip(run.evaluation.results, places, strict=True):
                answers[place][number] = result
        links: set[tuple[str, str]] = set()
        questions = [self._question(number, results, links) for number, results in enumerate(answers, 1)]
        return {"runs": [self._redact(run.name) for run in self._runs], "questions": questions}

    def _question(self, number: int, results: Sequence[Result | None], links: set[tuple[str, str]]) -> Json:
        fullest = max(filter(None, results), key=lambda each: (bool(each.trajectory.turns), bool(each.question.gold)))
        trajectory, name = self._redact(fullest.key.trajectory), fullest.key.id
        if (trajectory, name) in links or (not self._with_text and _id_quotes(fullest)):
            name = f"no. {number}"
        links.add((trajectory, name))
        return {
            "trajectory": trajectory,
            "id": name,
            "type": FACETS["type"].name(fullest.question.type),
            "turns": [self._turn(fullest, each) for each in _evidence(fullest)],
            "answers": [
                result and self._answer(result, run.reviews) for run, result in zip(self._runs, results, strict=True)
            ],
            **(_question_text(fullest) if self._with_text else {}),
        }

    def _turn(self, result: Result, turn_id: str) -> Json:
        record, turn = {"label": _label(result.trajectory, turn_id)}, result.trajectory.turn(turn_id)
        if not (turn and self._with_text):
            return record
        sought = [item.sought for item in result.grade.match.gold]
        text = turn.text if len(turn.text) <= _LONGEST_TURN else passage(turn.text, sought, _LONGEST_TURN)
        return record | {"about": " · ".join(filter(None, (turn.role, turn.action, *turn.partitions))), "text": text}

    def _answer(self, result: Result, reviews: Reviews) -> Json:
        is_known = result.prediction.turn_ids is not None or (isinstance(result, RetrievalResult) and result.misses)
        reached = set(result.ids(result.ranking.hits(result.k))) if is_known and result.ranking else None
        record = {
            "status": result.status_name,
            "failed": result.failed,
            "unclear": bool(result.grade.unclear),
            "score": result.f1,
            **{facet: FACETS[facet].name(value) for facet in ("stage", "cause") for value in FACETS[facet].of(result)},
            "missed": reached is not None
            and [_label(result.trajectory, each) for each in _evidence(result) if each not in reached],
            "reviews": [review_text(*remark, with_text=self._with_text) for remark in reviews.of(result.key).remarks],
            **(_answer_text(result) if self._with_text else {}),
        }
        return {key: self._redacted(value) for key, value in record.items() if value or key == "score"}

    def _redacted(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._redacted, value))
        return self._redact(value) if isinstance(value, str) else value


def _id_quotes(result: Result) -> bool:
    """Ids are often made from the question's words or its entity's name."""
    said = f"{result.question.text} {result.question.gold}".casefold()
    return " " in result.key.id or any(word in said for word in re.findall(r"[^\W\d_]{4,}", result.key.id.casefold()))


def _evidence(result: Result) -> list[str]:
    """The cited turns, and then the others that state the gold."""
    supporting = result.ids(result.evidence.supporting) if result.question.listed_gold else ()
    return list(dict.fromkeys((*result.question.answer_turn_ids, *supporting)))[:_MOST_ITEMS]


def _label(trajectory: Trajectory, turn_id: str) -> str:
    return trajectory.label(turn_id) if turn_id in trajectory.position else "?"


def _question_text(result: Result) -> Json:
    question, items = result.question, result.grade.match.gold
    gold = "; ".join(map(str, items)) if question.listed_gold and items else question.gold
    return {"text": question.text, "gold": gold or ("An abstention" if question.expects_abstention else "Not known")}


def _answer_text(result: Result) -> Json:
    match, answer, stage = result.grade.match, result.prediction.answer or "", result.stage
    has_items = result.failed and result.question.listed_gold and not isinstance(result, RetrievalResult)
    diagnosis = [[FACETS["stage"].name(stage.name), stage.message, stage.quote]] if stage else []
    diagnosis += [[FACETS["cause"].name(each.kind), each.message, each.quote or ""] for each in result.causes[:12]]
    return {
        "answer": answer[:_LONGEST_ANSWER] + "…" * (len(answer) > _LONGEST_ANSWER),
        "omitted": has_items and list(map(str, match.omitted[:_MOST_ITEMS])),
        "extra": has_items and list(map(str, match.extra[:_MOST_ITEMS])),
        "diagnosis": diagnosis,
        "explanation": result.grade.explanation[:_LONGEST_ANSWER],
    }
