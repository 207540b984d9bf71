"""Verdicts that there is a reason to doubt. A reason is no proof: only a person's review changes a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from camebench_core.diagnosis.terms import terms
from camebench_core.experiments.run_scores import RunScores
from camebench_core.files.sources import fingerprint
from camebench_core.grading.grades import Status
from camebench_core.problems import some_of
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.findings import differ
from camebench_core.reviews.audit import is_pass
from camebench_core.text.dates import dates_in

REASONS = {
    "gold_absent": "Passed without all of the gold",
    "gold_held": "Failed with all of the gold",
    "split_votes": "Split votes",
    "runs_disagree": "Graded otherwise in another run",
    "graders_disagree": "The graders disagree",
}
_LEVELS = {"correct": 2, "partial": 1, "wrong": 0, "abstained": 0}


class Suspicion(NamedTuple):
    reason: str
    detail: str


@dataclass(frozen=True)
class Suspects:
    evaluation: Evaluation
    other_graders: Sequence[Evaluation] = ()
    other_runs: Sequence[tuple[str, RunScores]] = ()
    """Each with its name."""

    def of(self, result: Result) -> list[Suspicion]:
        if result.f1 is None or result.status == "error":
            return []
        passed = is_pass(result.f1, self.evaluation.measure)
        details = {
            "gold_absent": passed and _gold_absent(result),
            "gold_held": not passed and _gold_held(result),
            "split_votes": _split_votes(result.prediction.votes),
            "runs_disagree": self._runs_disagree(result),
            "graders_disagree": self._graders_disagree(result),
        }
        return [Suspicion(reason, detail) for reason, detail in details.items() if detail]

    def among(self, results: Iterable[Result], reason: str = "") -> list[Result]:
        """Those with this reason, or else with any. The most reasons come first, and then the strongest."""
        found = {result: [each.reason for each in self.of(result)] for result in results}
        kept = [result for result, reasons in found.items() if (reason in reasons if reason in REASONS else reasons)]
        return sorted(kept, key=lambda result: (-len(found[result]), list(REASONS).index(found[result][0])))

    def _graders_disagree(self, result: Result) -> str:
        return " ".join(
            f"By the {other.grader.label}, {other.measure} is {other.by_key[result.key].f1:.2f}."
            for other in self.other_graders
            if differ(self.evaluation, other, result.key)
        )

    def _runs_disagree(self, result: Result) -> str:
        digest, differing = fingerprint([result.prediction.answer or ""]), []
        for name, run_scores in self.other_runs:
            if (index := run_scores.find(result)) is not None and run_scores.record.answer_digests[index] == digest:
                # An offline grader can't differ from itself, so the other run's own judge is the one to ask.
                graded_by = run_scores.default
                if _differ(result.status, graded_by.statuses[index], (self.evaluation.measure, graded_by.measure)):
                    differing.append(f"{graded_by.statuses[index]} in {name} ({graded_by.name})")
        return f"The same answer is {some_of(differing)}." if differing else ""


def _differ(own: Status, other: Status, measures: tuple[str, str]) -> bool:
    """Some overlap of words contradicts no verdict."""
    levels = {_LEVELS.get(own), _LEVELS.get(other)}
    return None not in levels and len(levels) == 2 and not ("token F1" in measures and "partial" in (own, other))


def _split_votes(votes: Sequence[bool]) -> str:
    return f"{sum(votes)} of the judge's {len(votes)} votes passed it." if len(set(votes)) > 1 else ""


def _gold_absent(result: Result) -> str:
    answer, question = result.grade.answer, result.question
    if answer.text is None or not question.gold or question.expects_abstention:
        return ""
    if question.listed_gold:
        lacking = [str(item) for item in answer.match.omitted]
    elif when := result.needs.when:
        given = dates_in(result.reply)
        lacking = [question.gold] if given and all(dated.period.gap(when) for dated in given) else []
    else:
        # A part of which a single word is there may be there in other words.
        said = terms(result.reply)
        lacking = [part for part, own in result.needs.parts.items() if own and not own & said]
    return f"The answer lacks {some_of([f'“{part}”' for part in lacking])}." if lacking else ""


def _gold_held(result: Result) -> str:
    answer, question = result.grade.answer, result.question
    if not answer.text or not question.gold or question.expects_abstention or answer.abstained:
        return ""
    if question.listed_gold:
        # Extra items rightly cost precision, but leave some score.
        holds = answer.match.gold and not answer.match.omitted and (not answer.match.extra or result.f1 == 0)
    else:
        holds = terms(question.gold) <= terms(result.reply) if terms(question.gold) else False
        holds = holds or any(cause.kind == "grader_disagrees" for cause in result.causes[:1])
    return "Check whether the rest of the answer makes it wrong." if holds else ""
