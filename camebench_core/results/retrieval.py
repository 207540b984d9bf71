"""What a run's retrieval found and missed, over all its questions."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from camebench_core.caching import derived
from camebench_core.model import Trajectory
from camebench_core.results.evaluation import Evaluation, Result, RetrievalResult, retrieval_of
from camebench_core.results.statistics import Interval, Sample, mean
from camebench_core.retrieval.measures import (
    CITED,
    GOLD_SEEN,
    MEASURES,
    SESSIONS,
    SUPPORTING,
    Measure,
    records_retrieval,
)
from camebench_core.retrieval.misses import MISSED, RETRIEVED, Misses

_DEPTHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500)
Turns = Mapping[str, Mapping[Result, Sequence[int]]]
"""For each kind, the questions that have such turns, and their positions."""


class AtDepth(NamedTuple):
    k: int
    tokens: float | None
    values: Mapping[Measure, float | None]
    interval: Interval
    """Of the first of these."""


class ActionRecall(NamedTuple):
    type: str
    action: str
    found: int
    needed: int


class Hub(NamedTuple):
    """A turn that was retrieved for a large share of its trajectory's questions."""

    trajectory: Trajectory
    position: int
    times: int
    questions: int


@dataclass(frozen=True, eq=False)
class RetrievalSummary:
    evaluation: Evaluation
    """Under a measure of retrieval."""

    @cached_property
    def measured(self) -> Mapping[Result, Misses]:
        results = (each for each in self.evaluation.results if isinstance(each, RetrievalResult))
        return {result: result.misses for result in results if result.misses}

    def value(self, measure: Measure, k: int | None = None) -> float | None:
        """On the same questions. A retrieval that failed found nothing."""
        scored = (each for each in self.evaluation.results if each.f1 is not None)
        return mean(measure.of(each.ranking, k or each.k) if each.ranking else 0.0 for each in scored)

    def _interval(self, measure: Measure, k: int) -> Interval:
        scored = [each for each in self.evaluation.results if each.f1 is not None]
        values = {each: measure.of(each.ranking, k) if each.ranking else 0.0 for each in scored}
        known = {each: value for each, value in values.items() if value is not None}
        return Sample.of(known.values(), (each.trajectory for each in known)).score_interval()

    @cached_property
    def tokens(self) -> float | None:
        return mean(result.cost.context_tokens for result in self.measured)

    @cached_property
    def others(self) -> Mapping[Measure, float]:
        """The figures to read beside the chosen one. Supporting turns differ only where golds are lists."""
        has_lists = any(result.question.listed_gold for result in self.measured)
        wanted = (CITED, SUPPORTING, GOLD_SEEN) if has_lists else (CITED, SESSIONS)
        values = {each: self.value(each) for each in wanted if each.id != self.evaluation.grader.id}
        return {measure: value for measure, value in values.items() if value is not None}

    @cached_property
    def missed(self) -> Turns:
        return _by_kind(MISSED, ((result, misses.missed) for result, misses in self.measured.items()))

    @cached_property
    def retrieved(self) -> Turns:
        return _by_kind(RETRIEVED, ((result, misses.retrieved) for result, misses in self.measured.items()))

    @cached_property
    def curve(self) -> list[AtDepth]:
        """The chosen measure and those beside it, against k and against tokens."""
        misses = list(self.measured.values())
        deepest = max((len(each.ranking.turn_ids) for each in misses), default=0)
        measures = [each for each in (*(one.measure for one in misses[:1]), *self.others) if each is not GOLD_SEEN]
        per_character = [
            result.cost.context_tokens / size if result.cost.context_tokens is not None and size else None
            for result, each in self.measured.items()
            for size in [sum(each.ranking.sizes[: each.k])]
        ]
        return [
            AtDepth(
                k,
                mean(
                    rate and rate * sum(each.ranking.sizes[:k])
                    for each, rate in zip(misses, per_character, strict=True)
                ),
                {measure: self.value(measure, k) for measure in measures},
                self._interval(measures[0], k),
            )
            for k in sorted({deepest, *(depth for depth in _DEPTHS if depth < deepest)} - {0})
            if measures
        ]

    @cached_property
    def by_action(self) -> list[ActionRecall]:
        needed: Counter[tuple[str, str]] = Counter()
        missed: Counter[tuple[str, str]] = Counter()
        for result, misses in self.measured.items():
            for position in misses.needed if result.trajectory.turns else ():
                if action := result.trajectory.turns[position].action:
                    needed[result.question.type, action] += 1
                    missed[result.question.type, action] += position in misses.missed
        return [ActionRecall(*key, needed[key] - missed[key], needed[key]) for key in sorted(needed)]

    @cached_property
    def hubs(self) -> list[Hub]:
        sizes = Counter(result.trajectory for result in self.measured)
        times = Counter((result.trajectory, hit) for result, misses in self.measured.items() for hit in misses.hits)
        hubs = [Hub(*key, count, sizes[key[0]]) for key, count in times.items() if count >= max(5, sizes[key[0]] / 3)]
        return sorted(hubs, key=lambda hub: (-hub.times / hub.questions, -hub.times))[:8]

    @cached_property
    def with_few_turns(self) -> list[Result]:
        """The questions that got under a third of the usual number of turns."""
        usual = statistics.median([len(misses.hits) for misses in self.measured.values()] or [0])
        return [result for result, misses in self.measured.items() if 3 * len(misses.hits) < usual]


retrieval_summary = derived(RetrievalSummary)


@derived
def retrieval_figures(evaluation: Evaluation) -> Mapping[Measure, float]:
    """Those to read beside a run's score, whatever that measures."""
    if evaluation.retrieval:
        return retrieval_summary(evaluation).others
    if not records_retrieval(evaluation.run) or (value := (own := retrieval_of(evaluation.run)).summary.f1) is None:
        return {}
    measure = MEASURES[own.grader.id]
    supporting = retrieval_summary(own).value(SUPPORTING) if measure is CITED else None
    return {measure: value} if supporting is None or supporting == value else {measure: value, SUPPORTING: supporting}


def count_turns(turns: Turns) -> dict[str, int]:
    return {kind: sum(map(len, questions.values())) for kind, questions in turns.items()}


def _by_kind(kinds: Iterable[str], found: Iterable[tuple[Result, Mapping[int, str]]]) -> Turns:
    groups: dict[str, dict[Result, list[int]]] = defaultdict(dict)
    for result, turns in found:
        for position, kind in turns.items():
            groups[kind].setdefault(result, []).append(position)
    return {kind: groups[kind] for kind in kinds if kind in groups}
