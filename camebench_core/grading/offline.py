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


def has_trials(run: Run) -> bool:
    """Such a run has their mean scores, but only one answer to each question."""
    return any(reading.trials > 1 for reading in run.readings)


def offline_graders(*runs: Run) -> list[Grader]:
    """Those that have scores for all these runs, the default first."""
    return [
        grader for grader in OFFLINE[: 1 if any(map(has_trials, runs)) else None] if all(map(grader.has_scores, runs))
    ]


def check_single_trials(*runs: Run) -> None:
    if run := next(filter(has_trials, runs), None):
        advice = "Choose one with the field “only”, or set them in a table."
        raise InputError(f"The run {run.name} holds several trials, which have to be graded one by one", advice=advice)


def offline_grader(kind: str, *runs: Run) -> Grader:
    if kind == "auto" and (shared := offline_graders(*runs)):
        return shared[0]
    if kind != RECORDED.kind:
        check_single_trials(*runs)
    grader = next(grader for grader in OFFLINE if grader.kind == kind)
    if lacking := [run.name for run in runs if not grader.has_scores(run)]:
        raise InputError(f"The run {lacking[0]} has no {grader.label}. Use the fuzzy or the llm grader.")
    return grader
