"""How well a run's retrieval found the answer turns, whether or not it went on to answer."""

import statistics
from collections import Counter
from dataclasses import dataclass

from camebench_core.caching import derived
from camebench_core.model import Trajectory
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.statistics import mean

_DEPTHS = (1, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class AtDepth:
    depth: int
    recall: float | None
    precision: float | None


@dataclass(frozen=True)
class ActionRecall:
    type: str
    action: str
    found: int
    cited: int


@dataclass(frozen=True)
class Hub:
    """A turn that was retrieved for a large share of its trajectory's questions."""

    trajectory: Trajectory
    turn_id: str
    times: int
    questions: int


@dataclass(frozen=True)
class Retrieval:
    questions: int
    recall: float | None
    supporting_recall: float | None
    precision: float | None
    mean_depth: float
    usual_depth: float
    evidence: dict[str, int]
    at_depth: list[AtDepth]
    by_action: list[ActionRecall]
    hubs: list[Hub]
    starved: list[Result]
    """Questions that got under a third of the usual number of turns."""


def retrieval_of(evaluation: Evaluation) -> Retrieval | None:
    """None for a run without turn ids."""
    results = [result for result in evaluation.results if result.prediction.turn_ids is not None]
    if not results:
        return None
    depths = [len(result.prediction.turn_ids or ()) for result in results]
    usual = statistics.median(depths)
    found = Counter(result.evidence_found for result in results)
    return Retrieval(
        questions=evaluation.summary.with_turn_ids,
        recall=evaluation.summary.answer_turn_recall,
        supporting_recall=mean(result.supporting_turn_recall for result in results if result.trajectory.turns),
        precision=mean(result.precision_at(None) for result in results),
        mean_depth=statistics.fmean(depths),
        usual_depth=usual,
        evidence={name: found[name] for name in ("all", "some", "none")},
        at_depth=[
            AtDepth(
                depth,
                mean(result.recall_at(depth) for result in results),
                mean(result.precision_at(depth) for result in results),
            )
            for depth in _DEPTHS
            if depth <= max(depths)
        ],
        by_action=_by_action(results),
        hubs=_hubs(results),
        starved=[result for result, depth in zip(results, depths, strict=True) if depth * 3 < usual],
    )


def _by_action(results: list[Result]) -> list[ActionRecall]:
    cited: Counter[tuple[str, str]] = Counter()
    found: Counter[tuple[str, str]] = Counter()
    for result in results:
        for turn in result.evidence.turns:
            if turn.action:
                cited[result.question.type, turn.action] += 1
                found[result.question.type, turn.action] += turn.id in (result.prediction.turn_ids or ())
    return [ActionRecall(*key, found[key], cited[key]) for key in sorted(cited)]


def _hubs(results: list[Result]) -> list[Hub]:
    asked = Counter(result.trajectory for result in results)
    times = Counter((result.trajectory, turn_id) for result in results for turn_id in result.prediction.turn_ids or ())
    hubs = [
        Hub(*key, count, asked[key[0]]) for key, count in times.items() if count >= 5 and count * 3 >= asked[key[0]]
    ]
    return sorted(hubs, key=lambda hub: (-hub.times / hub.questions, -hub.times))[:8]


@dataclass(frozen=True)
class SessionRetrieval:
    """For a run that names the sessions that it retrieved, and not the turns."""

    questions: int
    recall: float | None
    evidence: dict[str, int]
    """How many questions had all, some or none of their answer sessions found."""
    mean_depth: float
    at_depth: list[AtDepth]


def answer_sessions(result: Result) -> set[str]:
    """Those that the benchmark names, else those of the answer turns."""
    turns = filter(None, map(result.trajectory.turn, result.question.answer_turn_ids))
    return set(result.question.answer_partitions) or {name for turn in turns for name in turn.partitions}


def session_recall(result: Result, depth: int | None = None) -> float | None:
    retrieved = result.prediction.sessions
    if retrieved is None or not (cited := answer_sessions(result)):
        return None
    return len(cited.intersection(retrieved[:depth])) / len(cited)


def _session_precision(result: Result, depth: int) -> float | None:
    retrieved = (result.prediction.sessions or ())[:depth]
    return len(answer_sessions(result).intersection(retrieved)) / len(retrieved) if retrieved else None


@derived
def session_retrieval_of(evaluation: Evaluation) -> SessionRetrieval | None:
    recalls = {result: recall for result in evaluation.results if (recall := session_recall(result)) is not None}
    if not recalls:
        return None
    depths = [len(result.prediction.sessions or ()) for result in recalls]
    found = Counter("none" if recall == 0 else "all" if recall == 1 else "some" for recall in recalls.values())
    return SessionRetrieval(
        questions=len(recalls),
        recall=mean(recalls.values()),
        evidence={name: found[name] for name in ("all", "some", "none")},
        mean_depth=statistics.fmean(depths),
        at_depth=[
            AtDepth(
                depth,
                mean(session_recall(result, depth) for result in recalls),
                mean(_session_precision(result, depth) for result in recalls),
            )
            for depth in _DEPTHS
            if depth <= max(depths)
        ],
    )
