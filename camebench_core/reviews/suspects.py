"""Verdicts that there is a reason to doubt. A reason is no proof: only a person's review changes a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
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
    "unclear": "The reply is unclear",
    "gold_absent": "Passed without all of the gold",
    "gold_held": "Failed with all of the gold",
    "split_votes": "Split votes",
    "runs_disagree": "Graded otherwise in another run",
    "graders_disagree": "The graders disagree",
}
_EVEN = 0.5
"""The weight of a reason that is as often right as wrong, as when two verdicts differ."""
_LEVELS = {"correct": 2, "partial": 1, "wrong": 0, "abstained": 0}


class Suspicion(NamedTuple):
    reason: str
    detail: str
    weight: float
    """From 0 to 1. It orders the queue, and is no probability."""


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
        found = (
            Suspicion("unclear", "Its score rests on a guess at what it answers." * result.grade.unclear, 1),
            Suspicion("gold_absent", *_gold_absent(result))
            if passed
            else Suspicion("gold_held", _gold_held(result), _EVEN),
            Suspicion("split_votes", _split_votes(result.prediction.votes), _EVEN),
            Suspicion("runs_disagree", self._runs_disagree(result), _EVEN),
            Suspicion("graders_disagree", self._graders_disagree(result), _EVEN),
        )
        return [each for each in found if each.detail]

    def among(self, results: Iterable[Result], reason: str = "") -> list[Result]:
        """Those with this reason, or else with any: the likeliest first, and at most a tenth of the run's verdicts."""
        weights = {
            result: sum(each.weight for each in found)
            for result in results
            if (found := self.of(result)) and (reason not in REASONS or reason in (each.reason for each in found))
        }
        return nlargest(max(3, self.evaluation.summary.graded // 10), weights, key=weights.__getitem__)

    def _graders_disagree(self, result: Result) -> str:
        """A right answer that is wordy has a low token F1, so that is no reason to doubt a pass."""
        return " ".join(
            f"By the {other.grader.label}, {other.measure} is {score:.2f}."
            for other in self.other_graders
            if differ(self.evaluation, other, result.key) and (score := other.by_key[result.key].f1) is not None
            if other.measure != "token F1" or score > (result.f1 or 0)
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


def _gold_absent(result: Result) -> tuple[str, float]:
    """Another date or a missing name is seldom right. A missing word or two may be, and a missing phrase often is."""
    answer, question = result.grade.answer, result.question
    if answer.text is None or not question.gold or question.expects_abstention:
        return "", 0
    if question.listed_gold:
        lacking, weight = [str(item) for item in answer.match.omitted], 0.9
    elif when := result.needs.when:
        given = dates_in(result.reply)
        lacking, weight = [question.gold] if given and all(period.gap(when) for period in given) else [], 0.9
    else:
        # A part of which a single word is there may be there in other words.
        said, parts = terms(result.reply), result.needs.parts
        lacking = [part for part, own in parts.items() if own and not own & said]
        is_terse = len(question.gold.split()) <= 2.5 * len(parts)
        weight = (0.4 if is_terse else 0.1) + 0.3 * len(lacking) / max(1, len(parts))
    return f"The answer lacks {some_of([f'“{part}”' for part in lacking])}." if lacking else "", weight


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
