"""Which of a workspace's runs can stand in one table, and under which grader."""

from collections.abc import Sequence
from dataclasses import dataclass

from camebench_core.experiments.grid import ScoredRun, ScoreGrid, overlap_with_first, sharing_questions
from camebench_core.problems import InputError, Problem, Progress, no_progress
from camebench_core.results.caveats import mark_warning
from camebench_core.results.evaluation import Evaluation
from camebench_core.retrieval.measures import MEASURES, SCORE


@dataclass(frozen=True)
class RunSelection:
    grid: ScoreGrid
    graders: dict[str, str]
    """The ids and names of those that score the answers of any of the runs."""
    unscored: list[ScoredRun]
    """Without scores from this grader."""
    apart: list[ScoredRun]
    """About other questions than the runs in the grid."""


def grid_of(evaluations: Sequence[Evaluation], progress: Progress = no_progress) -> tuple[ScoreGrid, list[Problem]]:
    """Of runs under one grader. Only a marked run may lack its scores, and is then left out with a warning."""
    runs, problems, grader_id = [], [], evaluations[0].grader.id
    for done, evaluation in enumerate(evaluations):
        progress(done / len(evaluations), f"Grading {evaluation.run.name}")
        run, mark = ScoredRun.of(evaluation), evaluation.run.mark
        if mark and not run.has_scores(grader_id):
            problems.append(Problem("warning", None, None, f"{mark_warning(run.name, mark)} It is left out."))
        else:
            runs.append(run)
    if not runs:
        raise InputError(f"No run is left for the table. {problems[0].message}")
    return ScoreGrid(runs, grader_id, evaluations[0].k), problems


def select_runs(runs: Sequence[ScoredRun], grader_id: str = "", k: int | None = None) -> RunSelection | None:
    """Around the first run that has scores, and by default under the grader that sets it beside the most runs.

    `grader_id` may be that of a measure of retrieval, which is the default for a run that only retrieves.
    """
    names = {key: each.name for run in runs for key, each in run.run_scores.record.by_grader.items()}
    graders = {
        key: name for key, name in names.items() if key not in MEASURES and any(run.has_scores(key) for run in runs)
    }
    if not any(run.has_scores(grader_id) for run in runs):
        # Asked for the score, only runs with answers count.
        offered = list(graders if grader_id == SCORE and graders else names)
        held = (
            [key for key in run.run_scores.record.by_grader if key in offered and run.has_scores(key)] for run in runs
        )
        own = next(filter(None, held), [])
        if not own:
            return None
        grader_id = max(own, key=lambda key: overlap_with_first(runs, key))
    taken = sharing_questions(runs, grader_id)
    ids = {run.id for run in taken}
    rest = [run for run in runs if run.id not in ids]
    return RunSelection(
        ScoreGrid(taken, grader_id, k),
        graders,
        unscored=[run for run in rest if not run.has_scores(grader_id)],
        apart=[run for run in rest if run.has_scores(grader_id)],
    )
