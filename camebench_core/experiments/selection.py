"""Which of a workspace's runs can stand in one table, and under which grader."""

from collections.abc import Sequence
from dataclasses import dataclass

from camebench_core.experiments.grid import RECALL, ScoredRun, ScoreGrid, overlap_with_first, sharing_questions


@dataclass(frozen=True)
class RunSelection:
    grid: ScoreGrid
    graders: dict[str, str]
    """The ids and names of those that score any of the runs."""
    unscored: list[ScoredRun]
    """Without scores from this grader."""
    apart: list[ScoredRun]
    """About other questions than the runs in the grid."""


def select_runs(runs: Sequence[ScoredRun], grader_id: str = "") -> RunSelection | None:
    """Around the first run that has scores, and by default under the grader that sets it beside the most runs."""
    names = {key: graded_by.name for run in runs for key, graded_by in run.run_scores.record.by_grader.items()}
    names[RECALL] = "answer-turn recall"
    graders = {key: name for key, name in names.items() if any(run.has_scores(key) for run in runs)}
    if not graders:
        return None
    if grader_id not in graders:
        own = next(keys for run in runs if (keys := [key for key in graders if run.has_scores(key)]))
        grader_id = max(own, key=lambda key: (key != RECALL, overlap_with_first(runs, key)))
    taken = sharing_questions(runs, grader_id)
    ids = {run.id for run in taken}
    rest = [run for run in runs if run.id not in ids]
    return RunSelection(
        ScoreGrid(taken, grader_id),
        graders,
        unscored=[run for run in rest if not run.has_scores(grader_id)],
        apart=[run for run in rest if run.has_scores(grader_id)],
    )
