"""What would help a run's retrieval: each trial, made on its own results and tested against them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from camebench_core.problems import InputError, Progress, counted, no_progress
from camebench_core.results.caveats import mark_warning
from camebench_core.results.comparison import PairedTest, paired
from camebench_core.results.evaluation import Evaluation, Result, retrieval_of
from camebench_core.results.retrieval import retrieval_summary
from camebench_core.results.statistics import SIGNIFICANCE, holm, mean
from camebench_core.retrieval.measures import CITED, GOLD_SEEN, SUPPORTING, Measure, records_retrieval
from camebench_core.retrieval.misses import Misses
from camebench_core.retrieval.rankings import Ranking, sessions_of, turn_lengths
from camebench_core.retrieval.trials import SOURCE_TURNS, TRIALS, Dialogue, Search, Trial
from camebench_core.scoring import TIE
from camebench_core.systems.context import Context

_GUARDS = (CITED, SUPPORTING, GOLD_SEEN)
"""A change that lowers one of these is not recommended, whatever it does for the chosen measure."""


class Retrieved(NamedTuple):
    """What a trial retrieved for one question."""

    ids: tuple[str, ...]
    """Of turns or, where the run retrieves sessions, of those."""
    tokens: float | None
    values: tuple[float | None, ...]
    """The chosen measure, and then `_GUARDS`."""


@dataclass(frozen=True, eq=False)
class TrialResult:
    trial: Trial
    retrieved: Mapping[Result, Retrieved]
    test: PairedTest
    tokens: float | None
    changes: Mapping[Measure, float]
    """What it does to the other measures."""
    recommended: bool = False

    @property
    def is_ceiling(self) -> bool:
        return self.trial.uses_labels or self.trial.tokens > 1

    @property
    def harms(self) -> list[Measure]:
        return [measure for measure, change in self.changes.items() if change < -TIE]


@dataclass(frozen=True, eq=False)
class Advice:
    evaluation: Evaluation
    trials: Sequence[TrialResult]
    """The greatest gain first, and ceilings last."""
    obstacle: str = ""
    """Why nothing was tried."""

    @property
    def best(self) -> TrialResult | None:
        return next((each for each in self.trials if each.recommended), None)

    @property
    def tried(self) -> list[TrialResult]:
        return [each for each in self.trials if not each.is_ceiling]

    @property
    def verdict(self) -> str:
        if self.obstacle:
            return self.obstacle
        if self.best is None:
            changes, measure = counted(len(self.tried), "change"), self.evaluation.measure
            return f"None of {changes} raises {measure} beyond chance and without harm, at the same tokens."
        test, about = self.best.test, "about " * self.evaluation.is_estimate
        return (
            f"{self.best.trial.title}: {self.evaluation.measure} rises from {about}{test.baseline:.3f} "
            f"to {test.run:.3f} at no more tokens, a gain of {test.difference:.3f} "
            f"(95%: {test.interval[0]:.3f} to {test.interval[1]:.3f})."
        )

    @property
    def method(self) -> str:
        sentences = [
            "Each change is tried on the run's own results, within each question's own tokens. It is recommended if it "
            f"beats chance after Holm's correction for the {len(self.tried)} tried, and lowers neither cited recall, "
            "supporting recall nor gold seen."
        ]
        if any(result.prediction.snippets for result in self.evaluation.results):
            sentences.append("The run gave its reader notes, and the trials give raw turns in their place.")
        return " ".join(sentences) if self.trials else ""


def advise(evaluation: Evaluation, progress: Progress = no_progress) -> Advice:
    """Takes a run under a measure of retrieval, and remembers the outcome with it."""
    if advise not in evaluation.cache:
        evaluation.cache[advise] = _advise(evaluation, progress)
    advice: Advice = evaluation.cache[advise]
    return advice


def advice_for(evaluation: Evaluation, progress: Progress = no_progress) -> Advice | None:
    """For a run under any grader. None where its retrieval can't be measured."""
    if not records_retrieval(evaluation.run):
        return None
    retrieval = evaluation if evaluation.retrieval else retrieval_of(evaluation.run, k=evaluation.k)
    return advise(retrieval, progress) if retrieval.summary.graded else None


def require_retrieval(evaluation: Evaluation) -> Evaluation:
    if not evaluation.summary.graded:
        raise InputError(
            f"{evaluation.run.name} has no {evaluation.measure}",
            advice="That needs its benchmark, and rows with turn_ids, sessions or memory_snippets.",
        )
    return evaluation


def _advise(evaluation: Evaluation, progress: Progress) -> Advice:
    measured = retrieval_summary(evaluation).measured
    if not measured or not all(result.trajectory.turns for result in measured):
        return Advice(evaluation, (), "Changes can be tried only with the benchmark's turns, so open its data.")
    if evaluation.mark:
        return Advice(evaluation, (), mark_warning("This run", evaluation.mark))
    if not any(result.failed for result in measured):
        return Advice(evaluation, (), "This run missed nothing.")
    retrieved: dict[Trial, dict[Result, Retrieved]] = defaultdict(dict)
    applied, done = set(), 0
    for trajectory, group in groupby(measured, lambda result: result.trajectory):
        progress(done / len(measured), "Trying changes to retrieval")
        dialogue, results = Dialogue(trajectory), list(group)
        applied |= {trial for trial in TRIALS if trial.applies(dialogue)}
        sizes = _Sizes(results[0])
        for result in results:
            for trial, outcome in _try_all(result, measured[result], dialogue, sizes):
                retrieved[trial][result] = outcome
        done += len(results)
    if not any(result.prediction.snippets for result in measured):
        applied.remove(SOURCE_TURNS)
    tested = [_tested(evaluation, trial, retrieved[trial]) for trial in TRIALS if trial in applied]
    fair = [each for each in tested if not each.is_ceiling]
    corrected = dict(zip(fair, holm([each.test.p_value for each in fair]), strict=True))
    marked = [
        replace(each, recommended=corrected.get(each, 1) < SIGNIFICANCE and each.test.difference > 0 and not each.harms)
        for each in tested
    ]
    return Advice(evaluation, sorted(marked, key=lambda each: (each.is_ceiling, -round(each.test.difference, 9))))


class _Sizes:
    """The characters of one trajectory's turns and sessions, counted as the run's own tokens were."""

    def __init__(self, result: Result) -> None:
        trajectory = result.trajectory
        self.of = dict(turn_lengths(trajectory))
        if result.prediction.context_tokens is not None:  # a reader is also told each turn's speaker and time
            passages = Context.of_turns(trajectory, trajectory.turn_ids).passages
            self.of = {passage.turn_ids[0]: len(passage.text) for passage in passages}
        self.of |= {name: sum(self.of[each] for each in ids) for name, ids in sessions_of(trajectory).items()}

    def within(self, ranked: Iterable[str], room: float, most: int | None) -> tuple[str, ...]:
        """Whole turns or sessions, by rank. One that doesn't fit makes way for a shorter one."""
        kept = []
        for name in dict.fromkeys(ranked):
            if self.of[name] <= room:
                kept.append(name)
                room -= self.of[name]
        return tuple(kept[:most])


def _try_all(result: Result, misses: Misses, dialogue: Dialogue, sizes: _Sizes) -> Iterable[tuple[Trial, Retrieved]]:
    trajectory, question, ranking = result.trajectory, result.question, misses.ranking
    search = Search(dialogue, question.text, misses.hits)
    if result.prediction.snippets and not result.run.k:
        share = sum(ranking.sizes[: misses.k]) / (sum(ranking.sizes) or 1) if misses.k else 1
        room = sum(map(len, result.prediction.snippets)) * share
    else:
        room = sum(sizes.of[trajectory.turn_ids[position]] for position in misses.hits)
    build = Ranking.of_sessions if ranking.by_session else Ranking.of_turns
    for trial in TRIALS:
        positions = trial.rank(search) if trial.applies(dialogue) else misses.hits
        if ranking.by_session:  # one turn from each session would reach them all, at no gain to a reader
            ranked = (name for position in positions for name in trajectory.turns[position].partitions[:1])
        else:
            ranked = (trajectory.turn_ids[position] for position in positions)
        depth = misses.k if trial.tokens == 1 else None
        ids = sizes.within(ranked, room * trial.tokens, depth)
        tried, own = build(trajectory, question, ids), result.cost.context_tokens
        tokens = None if own is None else own * sum(sizes.of[name] for name in ids) / (room or 1)
        yield trial, Retrieved(ids, tokens, tuple(measure.of(tried, depth) for measure in (misses.measure, *_GUARDS)))


def _tested(evaluation: Evaluation, trial: Trial, retrieved: Mapping[Result, Retrieved]) -> TrialResult:
    """A question whose retrieval failed has no tokens to spend, so it stays at 0."""
    scored = (result for result in evaluation.results if result.f1 is not None)
    test = paired(
        (each.f1, retrieved[each].values[0] if each in retrieved else 0.0, each.trajectory) for each in scored
    )
    assert test is not None
    changes = {
        measure: mean(
            after - before
            for result, outcome in retrieved.items()
            if (after := outcome.values[place]) is not None
            and (before := measure.of(result.ranking, result.k)) is not None
        )
        for place, measure in enumerate(_GUARDS, 1)
        if measure.id != evaluation.grader.id
    }
    known = {measure: change for measure, change in changes.items() if change is not None}
    return TrialResult(trial, retrieved, test, mean(each.tokens for each in retrieved.values()), known)
