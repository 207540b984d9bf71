"""A run under one grader: every question's result, and the figures that sum them up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean

from camebench_core.caching import CacheOwner, derived
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.diagnose import find_causes, find_stage
from camebench_core.diagnosis.free_text.facts import Fact
from camebench_core.diagnosis.outcome import Cause, Stage
from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.grading.grades import Grader, Status, answers, grade_answer
from camebench_core.problems import counted
from camebench_core.results.alignment import QuestionDigest
from camebench_core.results.cost import QuestionCost, cost_at, mean_cost, question_cost
from camebench_core.results.statistics import Interval, Sample, mean
from camebench_core.retrieval.grader import RetrievalGrader
from camebench_core.retrieval.measures import CITED, GOLD_SEEN, SESSIONS, SUPPORTING, Measure, default_measure
from camebench_core.retrieval.misses import Misses
from camebench_core.retrieval.rankings import EVERYTHING, Ranking, ranking_of, returns_everything
from camebench_core.runs.run import QuestionKey, Run

FAILED: tuple[Status, ...] = ("partial", "wrong", "abstained", "error")


@dataclass(frozen=True, eq=False)
class Result(Case):
    """One question's grade, retrieval figures and diagnosis. The costly parts are worked out when first asked for."""

    depth: int | None = None
    """The k at which retrieval is measured, where the user chose one."""

    @property
    def key(self) -> QuestionKey:
        return self.grade.answer.key

    @property
    def status(self) -> Status:
        return self.grade.status

    @property
    def status_name(self) -> str:
        return self.status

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

    @property
    def k(self) -> int | None:
        return self.depth or self.run.k

    @property
    def ranking(self) -> Ranking | None:
        return ranking_of(self.run, self.key)

    @cached_property
    def answer_turn_recall(self) -> float | None:
        """Only from recorded turn ids."""
        return None if self.prediction.turn_ids is None else CITED.of(self.ranking, self.k)

    @property
    def supporting_turn_recall(self) -> float | None:
        return None if self.answer_turn_recall is None else SUPPORTING.of(self.ranking, self.k)

    @property
    def session_recall(self) -> float | None:
        """Only from recorded sessions."""
        return None if self.prediction.sessions is None else SESSIONS.of(self.ranking, self.k)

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
        """The first is the main cause, to which the question's lost F1 is attributed."""
        return find_causes(self) if self.failed else ()


@dataclass(frozen=True, eq=False, kw_only=True)
class RetrievalResult(Result):
    """A question under a measure of retrieval. Its causes are the needed turns that it lacks."""

    grader: RetrievalGrader

    @property
    def status_name(self) -> str:
        return {"correct": "found", "partial": "partly found", "wrong": "missed"}.get(self.status, self.status)

    @cached_property
    def misses(self) -> Misses | None:
        return Misses(self.run, self.ranking, self.grader.by, self.k) if self.ranking and self.grade.score else None

    @cached_property
    def reached(self) -> list[int]:
        return self.ranking.hits(self.k) if self.ranking else []

    @cached_property
    def retrieved(self) -> list[int]:
        return self.reached if self.prediction.turn_ids is not None else []

    @cached_property
    def cost(self) -> QuestionCost:
        whole = question_cost(self.trajectory, self.grade.answer.prediction)
        return (
            whole
            if self.k == self.run.k or not self.ranking
            else cost_at(whole, self.ranking.sizes, self.run.k, self.k)
        )

    @cached_property
    def stage(self) -> Stage | None:
        if not self.failed:
            return None
        if self.misses is None:
            return Stage("retrieval", self.grade.explanation)
        if not (missed := self.misses.missed):
            short = "what was retrieved lacks the gold's words" if self.grader.by is GOLD_SEEN else "not all at the top"
            return Stage("retrieval", f"Every needed turn was reached, but {short}.")
        if set(missed.values()) == {"never_stored"}:
            return Stage(
                "memory", f"The store has no note on {self.named(missed)}.", self.ids(missed), reason="never_stored"
            )
        message = f"It lacks {len(missed)} of {counted(len(self.misses.needed), 'needed turn')}: {self.named(missed)}."
        return Stage("retrieval", message, self.ids(missed))

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        missed = self.misses.missed if self.misses and self.failed else {}
        turns = {kind: [position for position in missed if missed[position] == kind] for kind in missed.values()}
        return tuple(
            Cause(kind, None, self.ids(own), None, f"Missed {self.named(own)}.") for kind, own in turns.items()
        )


def measured(measure: Measure, result: Result) -> float | None:
    return measure.of(result.ranking, result.k)


@dataclass(frozen=True)
class Summary:
    """Plain means over the graded questions. A figure with nothing to average is None."""

    questions: int
    graded: int
    missing: int
    errors: int
    """Failed generations, which are among the graded and score 0."""
    unclear: int
    """Replies that are scored by a guess at what they answer."""
    f1_range: tuple[float, float] | None
    """The mean if all of those were wrong, and if all were right."""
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
    guessed = [result for result in results if result.grade.unclear]
    sure = sum(result.f1 or 0 for result in results if not result.grade.unclear)
    missing = sum(result.status == "missing" for result in results)
    recalls = [recall for result in results if (recall := result.answer_turn_recall) is not None]
    cost = mean_cost(result.cost for result in results)
    return Summary(
        questions=len(results),
        graded=len(scores),
        missing=missing,
        errors=sum(result.status == "error" for result in results),
        unclear=len(guessed),
        f1_range=(sure / len(f1s), (sure + len(guessed)) / len(f1s)) if guessed else None,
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
    k: int | None = None
    """Where the user chose one, for the figures of retrieval."""

    @cached_property
    def results(self) -> tuple[Result, ...]:
        grades = (grade_answer(answer, self.grader) for answer in answers(self.run))
        if self.retrieval:
            return tuple(RetrievalResult(self.run, grade, self.retrieval.k, grader=self.retrieval) for grade in grades)
        return tuple(Result(self.run, grade, self.k) for grade in grades)

    @property
    def retrieval(self) -> RetrievalGrader | None:
        """Its grader, if that measures retrieval and not the answers."""
        return self.grader if isinstance(self.grader, RetrievalGrader) else None

    @cached_property
    def is_estimate(self) -> bool:
        """Whether its score rests on notes that were tied to turns by their words."""
        return self.retrieval is not None and self.retrieval.by is not GOLD_SEEN and self.has_estimates

    @cached_property
    def has_estimates(self) -> bool:
        return any(result.ranking and result.ranking.estimated for result in self.results)

    @cached_property
    def mark(self) -> str:
        """Why it is never called better than another run, if there is a reason."""
        is_uncut = self.retrieval is not None and self.retrieval.k is None
        return self.run.mark or EVERYTHING * (is_uncut and returns_everything(self.run))

    @cached_property
    def by_key(self) -> Mapping[QuestionKey, Result]:
        return {result.key: result for result in self.results}

    @cached_property
    def digests(self) -> list[QuestionDigest]:
        return [QuestionDigest.of(each.trajectory, each.question) for each in self.results]

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @cached_property
    def measure(self) -> str:
        """What the `f1` figures are: "F1", "accuracy", "token F1" or a measure of retrieval."""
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


def retrieval_of(run: Run, measure: Measure | None = None, k: int | None = None) -> Evaluation:
    """By default under the measure that suits what it retrieves, and over all of that."""
    return _retrievals(run)(measure or default_measure([run]), k or run.k)


@derived
def _retrievals(run: Run) -> Callable[[Measure, int | None], Evaluation]:
    return lru_cache(8)(lambda measure, k: Evaluation(run, RetrievalGrader(run, measure, k), k))
