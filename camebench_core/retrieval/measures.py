"""The measures of retrieval. Each is a formula on the ranks at which the needed things came, cut at k."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

import msgspec

from camebench_core.caching import derived
from camebench_core.retrieval.rankings import Ranking, Ranks, unit_of
from camebench_core.runs.run import Run

SCORE = "score"
"""In place of a measure of retrieval: the score of the answers."""


class RankRecord(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """All that the measures need of a `Ranking`, small enough to be kept for every run."""

    cited: Ranks
    supporting: Ranks
    gold: Ranks
    sessions: Ranks
    by_session: bool

    @classmethod
    def of(cls, ranking: Ranking) -> "RankRecord":
        return cls(ranking.cited, ranking.supporting, ranking.gold, ranking.sessions, ranking.by_session)


def _recall(found: list[int], needed: int, k: int | None) -> float:
    return len(found) / needed


def _all_found(found: list[int], needed: int, k: int | None) -> float:
    return float(len(found) == needed)


def _reciprocal_rank(found: list[int], needed: int, k: int | None) -> float:
    return 1 / found[0] if found else 0.0


def _ndcg(found: list[int], needed: int, k: int | None) -> float:
    """Σ 1 / log₂(1 + rank), over that of a perfect ranking. A note on two needed turns counts as two ranks."""
    gains = [1 / math.log2(1 + max(rank, place)) for place, rank in enumerate(found, 1)]
    best = [1 / math.log2(1 + place) for place in range(1, min(needed, k or needed) + 1)]
    return min(1.0, math.fsum(gains) / math.fsum(best))


class Measure(NamedTuple):
    id: str
    name: str
    needs: Literal["cited", "supporting", "gold", "sessions", "own unit"]
    """With `own unit`, sessions for a run that retrieves sessions, and else the cited turns."""
    formula: Callable[[list[int], int, int | None], float]
    meaning: str

    def at(self, k: int | None) -> str:
        return f"{self.name}@{k}" if k else self.name

    def of(self, ranking: Ranking | RankRecord | None, k: int | None) -> float | None:
        """None where the question gives this measure nothing to look for."""
        if ranking is None:
            return None
        needs = self.needs if self.needs != "own unit" else "sessions" if ranking.by_session else "cited"
        ranks: Ranks = getattr(ranking, needs)
        return self.formula(sorted(r for r in ranks if 0 < r <= (k or r)), len(ranks), k) if ranks else None


CITED = Measure(
    "turn-recall", "answer-turn recall", "cited", _recall, "The share of the cited turns that was retrieved"
)
SUPPORTING = Measure(
    "supporting-recall", "supporting recall", "supporting", _recall, "The same, of the turns that really state the gold"
)
GOLD_SEEN = Measure("gold-seen", "gold seen", "gold", _all_found, "Whether the retrieved text holds all of the gold")
SESSIONS = Measure("session-recall", "session recall", "sessions", _recall, "The share of the answer sessions reached")
MEASURES: Mapping[str, Measure] = {
    measure.id: measure
    for measure in (
        *(CITED, SUPPORTING, GOLD_SEEN, SESSIONS),
        Measure("recall-all", "all-found rate", "own unit", _all_found, "Whether all that is cited was retrieved"),
        Measure("mrr", "MRR", "own unit", _reciprocal_rank, "One over the rank of the first that is cited"),
        Measure("ndcg", "nDCG", "own unit", _ndcg, "How near the top all that is cited stands"),
    )
}


def counterpart(measure: Measure) -> Measure | None:
    """CAME-Bench's cited turns often don't state the gold, so a gain on one must not be a loss on the other."""
    return {"cited": SUPPORTING, "own unit": SUPPORTING, "supporting": CITED}.get(measure.needs)


@derived
def records_retrieval(run: Run) -> bool:
    """One that was made on other data did, though we can't read it here."""
    return run.origin_differs or any(map(unit_of, run.predictions.values()))


@derived
def only_retrieves(run: Run) -> bool:
    """Not one that was meant to answer: it names a reader, or it failed after retrieving."""
    rows = run.predictions.values()
    answers = "reader" in run.settings or any(each.answer is not None or each.recorded for each in rows)
    failed_later = sum(bool((each.error or each.retrieval_error) and (each.turn_ids or each.snippets)) for each in rows)
    return not answers and 2 * failed_later <= len(rows) and records_retrieval(run)


def default_measure(runs: Iterable[Run]) -> Measure:
    by_session = any(unit_of(each) == "session" for run in runs for each in run.predictions.values())
    return SESSIONS if by_session else CITED
