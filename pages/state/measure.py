"""The measure and the k that the URL chooses."""

from collections.abc import Collection

from camebench_core.retrieval.measures import MEASURES, Measure, default_measure, only_retrieves, records_retrieval
from camebench_core.runs.run import Run
from pages.state import url


def chosen_k() -> int | None:
    given = url.get("k")
    return (int(given) or None) if given.isdecimal() and len(given) < 9 else None


def chosen_measure(runs: Collection[Run]) -> Measure | None:
    """None for the score of the answers."""
    if not runs or not all(map(records_retrieval, runs)):
        return None
    return MEASURES.get(url.get("measure")) or (default_measure(runs) if any(map(only_retrieves, runs)) else None)
