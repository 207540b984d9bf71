"""The graders that need no model, and the choice among them."""

from typing import Protocol

from camebench_core.grading.fuzzy import FUZZY
from camebench_core.grading.grades import Grader
from camebench_core.grading.recorded import RECORDED
from camebench_core.problems import InputError
from camebench_core.runs.run import Run


class OfflineGrader(Grader, Protocol):
    def has_scores(self, run: Run) -> bool: ...


OFFLINE: tuple[OfflineGrader, ...] = (RECORDED, FUZZY)
"""In the order in which `auto` tries them."""


def offline_graders(*runs: Run) -> list[Grader]:
    """Those that have scores for all these runs, the default first."""
    return [grader for grader in OFFLINE if all(map(grader.has_scores, runs))]


def offline_grader(kind: str, *runs: Run) -> Grader:
    if kind == "auto":
        return offline_graders(*runs)[0]
    grader = next(grader for grader in OFFLINE if grader.kind == kind)
    if lacking := [run.name for run in runs if not grader.has_scores(run)]:
        raise InputError(f"The run {lacking[0]} has no {grader.label}. Use the fuzzy or the llm grader.")
    return grader
