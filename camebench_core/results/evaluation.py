"""A run under one grader: every question's result, and the figures that sum them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from camebench_core.caching import CacheOwner
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.diagnose import find_causes, find_stage
from camebench_core.diagnosis.free_text.facts import Fact
from camebench_core.diagnosis.outcome import Cause, Stage
from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.grading.grades import Grader, Status, answers, grade_answer
from camebench_core.results.cost import QuestionCost, mean_cost, question_cost
from camebench_core.results.statistics import Interval, Sample, mean
from camebench_core.runs.run import QuestionKey, Run

FAILED: tuple[Status, ...] = ("partial", "wrong", "abstained", "error")


class Result(Case):
    """One question's grade, retrieval figures and diagnosis. The costly parts are worked out when first asked for."""

    @property
    def key(self) -> QuestionKey:
        return self.grade.answer.key

    @property
    def status(self) -> Status:
        return self.grade.status

    @property
    def failed(self) -> bool:
        return self.grade.status in FAILED

    @property
    def f1(self) -> float | None:
        return self.grade.score.f1 if self.grade.score else None

    @property
    def lost(self) -> float:
        return 1 - self.grade.score.f1 if self.failed and self.grade.score else 0.0

    @cached_property
    def cost(self) -> QuestionCost:
        return question_cost(self.trajectory, self.grade.answer.prediction)

    def recall_at(self, depth: int | None) -> float | None:
        """The share of the cited answer turns among the first `depth` retrieved, or among all."""
        cited, retrieved = self.question.answer_turn_ids, self.prediction.turn_ids
        return None if retrieved is None or not cited else len(set(cited).intersection(retrieved[:depth])) / len(cited)

    def precision_at(self, depth: int | None) -> float | None:
        cited, retrieved = self.question.answer_turn_ids, (self.prediction.turn_ids or ())[:depth]
        return len(set(cited).intersection(retrieved)) / len(retrieved) if cited and retrieved else None

    @cached_property
    def answer_turn_recall(self) -> float | None:
        return self.recall_at(None)

    @property
    def supporting_turn_recall(self) -> float | None:
        if self.answer_turn_recall is None or not self.evidence.supporting:
            return None
        return len(set(self.evidence.supporting).intersection(self.retrieved)) / len(self.evidence.supporting)

    @property
    def evidence_found(self) -> str | None:
        recall = self.answer_turn_recall
        return None if recall is None else "none" if recall == 0 else "all" if recall == 1 else "some"

    @cached_property
    def gold_seen(self) -> bool | None:
        if self.seen is None or not self.grade.match.gold:
            return None
        seen = all(self.saw(item) for item in self.grade.match.gold)
        # Free-text gold can be there in other words.
        return seen or (False if self.question.listed_gold else None)

    @property
    def uncited(self) -> list[Fact]:
        """The parts of a free-text gold that only turns outside the question's citation state."""
        return [] if self.question.listed_gold else self.needs.uncited

    @cached_property
    def stage(self) -> Stage | None:
        return find_stage(self) if self.failed else None

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        """The first is the main cause, which bears the question's lost F1."""
        return find_causes(self) if self.failed else ()


@dataclass(frozen=True)
class Summary:
    """Plain means over the graded questions. A figure with nothing to average is None."""

    questions: int
    graded: int
    missing: int
    errors: int
    """Failed generations, which are among the graded and score 0."""
    correct: int
    precision: float | None
    recall: float | None
    f1: float | None
    interval: Interval | None
    f1_with_missing_as_zero: float | None
    answer_turn_recall: float | None
    with_turn_ids: int
    context_tokens: float | None
    """What the reader saw for a question, on average."""
    context_tokens_estimated: bool


def summarise(results: Sequence[Result]) -> Summary:
    scores = [result.grade.score for result in results if result.grade.score]
    f1s = [score.f1 for score in scores]
    groups = (result.trajectory for result in results if result.grade.score)
    missing = sum(result.status == "missing" for result in results)
    recalls = [recall for result in results if (recall := result.answer_turn_recall) is not None]
    cost = mean_cost(result.cost for result in results)
    return Summary(
        questions=len(results),
        graded=len(scores),
        missing=missing,
        errors=sum(result.status == "error" for result in results),
        correct=sum(result.status == "correct" for result in results),
        precision=mean(score.precision for score in scores),
        recall=mean(score.recall for score in scores),
        f1=mean(f1s),
        interval=Sample.of(f1s, groups).score_interval() if scores else None,
        f1_with_missing_as_zero=mean([*f1s, *[0.0] * missing]) if scores else None,
        answer_turn_recall=mean(recalls),
        with_turn_ids=len(recalls),
        context_tokens=cost.context_tokens,
        context_tokens_estimated=cost.estimated,
    )


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(CacheOwner):
    run: Run
    grader: Grader

    @cached_property
    def results(self) -> tuple[Result, ...]:
        return tuple(Result(self.run, grade_answer(answer, self.grader)) for answer in answers(self.run))

    @cached_property
    def by_key(self) -> Mapping[QuestionKey, Result]:
        return {result.key: result for result in self.results}

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @cached_property
    def measure(self) -> str:
        """What the `f1` figures are: "F1", "accuracy" or "token F1"."""
        return self.grader.measure([result.grade for result in self.results])

    @cached_property
    def without_adversarial(self) -> Summary | None:
        """None unless the run has grades both for LoCoMo's adversarial questions and for others."""
        others = [result for result in self.results if result.question.type != ADVERSARIAL]
        graded = sum(result.f1 is not None for result in others)
        return summarise(others) if 0 < graded < self.summary.graded else None

    @cached_property
    def recorded_overlap(self) -> float | None:
        """The token F1 that the run records beside its judge's verdicts."""
        return mean(prediction.recorded_overlap for prediction in self.run.predictions.values())

    @cached_property
    def estimated_recall(self) -> tuple[float, int] | None:
        """Answer-turn recall as the notes that the reader saw suggest it, and over how many questions."""
        known = [recall for result in self.results if (recall := result.estimated_recall) is not None]
        return (fmean(known), len(known)) if known else None

    @cached_property
    def types_left_out(self) -> Mapping[str, int]:
        """The question types of which the run holds no question at all, with their sizes."""
        held = {result.question.type for result in self.results if result.status != "missing"}
        absent = [result.question.type for result in self.results if result.question.type not in held]
        return {name: absent.count(name) for name in dict.fromkeys(absent)}
