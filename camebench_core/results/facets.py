"""The ways to group a run's questions. Whatever a table groups by, the list of failures can filter by."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from camebench_core.caching import derived
from camebench_core.diagnosis.outcome import KINDS
from camebench_core.formats.question_types import type_name
from camebench_core.model import SCALES
from camebench_core.results.evaluation import Evaluation, Result, RetrievalResult, Summary, summarise
from camebench_core.results.patterns import pattern_name, patterns_of
from camebench_core.retrieval.misses import MISSED
from camebench_core.scoring import TIE
from camebench_core.text.words import natural_key, shorten

_DISTANCES = (0, 25, 50, 100, 200, 500, 1000, 2000, 5000)


@dataclass(frozen=True)
class Facet:
    title: str
    values: Callable[[Result], Iterable[str | None]]
    """A question with several values counts in full under each, so their costs can overlap."""
    name: Callable[[str], str] = str

    def of(self, result: Result) -> list[str]:
        return [value for value in self.values(result) if value]


@dataclass(frozen=True)
class Loss:
    value: str
    failures: int
    lost: float
    """By how much the run's mean would rise if these failures were fixed."""
    share: float


def _slots(result: Result) -> list[str]:
    match = result.grade.match
    return [item.slot for item in match.omitted or match.extra or match.gold if item.slot] or [result.evidence.slot]


def _entities(result: Result) -> Iterable[str | None]:
    missed = [item.name for item in result.grade.match.omitted if item.name]
    return missed or result.evidence.entities


def _wrong_items(result: Result) -> Iterable[str]:
    extra = result.grade.match.extra if result.failed and not isinstance(result, RetrievalResult) else []
    return dict.fromkeys(shorten(item.sought, 80) for item in extra)


def _partitions(result: Result) -> list[str]:
    """One trajectory's day-1 has nothing to do with another's."""
    owner = f"{result.trajectory.id} · " if len(result.run.trajectories) > 1 else ""
    return [owner + name for name in result.evidence.partitions]


def _distance(result: Result) -> list[str]:
    if (distance := result.evidence.distance) is None:
        return []
    edge = bisect_right(_DISTANCES, distance)
    return [f"{_DISTANCES[edge - 1]}–{_DISTANCES[edge] - 1}" if edge < len(_DISTANCES) else f"{_DISTANCES[-1]}+"]


def _missed_actions(result: Result) -> Iterable[str]:
    if result.prediction.turn_ids is None:
        return ()
    retrieved = result.ids(result.retrieved)
    return dict.fromkeys(turn.action for turn in result.evidence.turns if turn.id not in retrieved)


FACETS: Mapping[str, Facet] = {
    "status": Facet("Status", lambda result: [result.status]),
    "reply": Facet("Reply", lambda result: ["unclear"] * result.grade.unclear),
    "type": Facet("Question type", lambda result: [result.question.type], type_name),
    "domain": Facet(
        "Domain", lambda result: [result.trajectory.domain or "unknown"], lambda name: name.replace("_", " ")
    ),
    "scale": Facet("Scale", lambda result: [result.trajectory.scale or "unknown"]),
    "within": Facet("Trajectory", lambda result: [result.trajectory.id]),
    "stage": Facet(
        "Stage",
        lambda result: [result.stage.name] if result.stage else [],
        lambda name: "can't tell" if name == "unknown" else name,
    ),
    "cause": Facet(
        "Main cause",
        lambda result: [cause.kind for cause in result.causes[:1]],
        lambda kind: (KINDS | MISSED).get(kind, kind),
    ),
    "pattern": Facet("Pattern", patterns_of, pattern_name),
    "slot": Facet("Slot", _slots),
    "entity": Facet("Entity asked about", _entities),
    "partition": Facet("Partition", _partitions),
    "wrong": Facet("Wrong answer", _wrong_items),
    "distance": Facet("Turns since the evidence", _distance),
    "evidence": Facet("Answer turns retrieved", lambda result: [result.evidence_found]),
    "missed": Facet("Action of a missed answer turn", _missed_actions),
}


def in_order(values: Iterable[str]) -> list[str]:
    return sorted(
        values, key=lambda value: (SCALES.index(value) if value in SCALES else len(SCALES), natural_key(value))
    )


def group_by(results: Iterable[Result], facet: Facet) -> Mapping[str, list[Result]]:
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        for value in dict.fromkeys(facet.of(result)):
            groups[value].append(result)
    return {value: groups[value] for value in in_order(groups)}


@derived
def grouped(evaluation: Evaluation, facet: str) -> Mapping[str, list[Result]]:
    return group_by(evaluation.results, FACETS[facet])


def summaries(evaluation: Evaluation, facet: str) -> dict[str, Summary]:
    return {value: summarise(results) for value, results in grouped(evaluation, facet).items()}


def losses(results: Sequence[Result], facet: str) -> list[Loss]:
    """The facet's values, ranked by the score that they cost."""
    return rank_losses({result: result.f1 for result in results if result.f1 is not None}, FACETS[facet])


def no_stage_is_known(lost: Mapping[str, float]) -> bool:
    """Then what each stage costs the run is unknown, and not zero."""
    return [stage for stage, loss in lost.items() if loss > TIE] == ["unknown"]


def rank_losses(scores: Mapping[Result, float], facet: Facet) -> list[Loss]:
    failed = {result: 1 - score for result, score in scores.items() if score < 1 - TIE}
    lost: dict[str, float] = defaultdict(float)
    failures: Counter[str] = Counter()
    for result, loss in failed.items():
        for value in set(facet.of(result)):
            failures[value] += 1
            lost[value] += loss
    graded, total = len(scores), sum(failed.values())
    ranked = sorted(lost, key=lambda value: (-round(lost[value], 6), natural_key(value)))
    return [Loss(value, failures[value], lost[value] / graded, lost[value] / total) for value in ranked]
