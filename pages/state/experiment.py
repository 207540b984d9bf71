"""The experiment that the URL describes."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from camebench_core.experiments import published
from camebench_core.experiments.grid import ScoredRun, ScoreGrid
from camebench_core.experiments.rows import default_group
from camebench_core.experiments.run_scores import BREAKDOWNS, FAULTS
from camebench_core.experiments.selection import RunSelection, select_runs
from camebench_core.experiments.table import Experiment
from camebench_core.results.evaluation import Evaluation, retrieval_of
from camebench_core.retrieval.measures import MEASURES
from camebench_core.runs.run import QuestionKey
from pages.render import view
from pages.state import url
from pages.state.reviews import doubts_of
from pages.state.scope import Scope, chosen_k
from pages.state.shared import shared

UNGROUPED = "-"
"""As the `group`, since none at all means the default."""
_MOST_COLUMNS = 20
_DIGITS = 3


@dataclass(frozen=True)
class Study:
    scored_runs: list[ScoredRun]
    """Every run that fits the data, in the table or not."""
    wanted: list[ScoredRun]
    """Those that the user has not left out."""
    selection: RunSelection
    experiment: Experiment
    breakdowns: list[str]

    def comparable(self, runs: list[ScoredRun]) -> list[ScoredRun]:
        """Those that share questions with the table, under whichever grader."""
        first = self.experiment.grid.runs[0]
        return [run for run in runs if run.id == first.id or run.run_scores.shares_questions_with(first.run_scores)]

    def baselines(self, chosen: str) -> dict[str, str]:
        """Each row by the id of one of its runs, so that the choice outlasts a change of grouping."""
        rows = {
            next((run.id for run in row.runs if run.id == chosen), row.runs[0].id): row.name
            for row in self.experiment.rows
        }
        absent = (run for run in self.scored_runs if run.id == chosen and chosen not in rows)
        return rows | {run.id: f"{run.name} (not in the table)" for run in absent}


def current_study(scope: Scope) -> Study:
    benchmark, catalog = scope.benchmark(), shared().runs

    def evaluate(run_id: str, grader_id: str, k: int | None) -> Evaluation:
        run = catalog.peek(catalog.listed(scope.data_id)[run_id], scope.data_id, benchmark)
        return (
            retrieval_of(run, MEASURES[grader_id], k) if grader_id in MEASURES else catalog.evaluations(run)[grader_id]
        )

    scored_runs = [replace(run, evaluate=partial(evaluate, run.id)) for run in scope.scored_runs()]
    without, first = url.get_all("without"), url.get("run") or catalog.default_id(scope.data_id, benchmark)
    wanted = sorted((run for run in scored_runs if run.id not in without), key=lambda run: run.id != first)

    # Kept per tab, so that a click repeats only the work that it changes.
    key, selection = st.session_state.get("selection", (None, None))
    measure = url.get("measure")
    chosen = (wanted, measure if measure in MEASURES else url.get("grader") or measure, chosen_k())
    if key != chosen:
        selection = select_runs(*chosen)
        st.session_state["selection"] = (chosen, selection)
    if selection is None:
        back = [("Bring back the runs that were left out", view.here(without=None))] if without else []
        view.dead_end(
            f"There is no run with scores for {benchmark.name} to put in a table.",
            *back,
            ("Add runs on the Runs page: several files, a zip or a folder", view.to("runs")),
        )

    grid = selection.grid
    known = {name for run in grid.runs for name in run.settings}
    group = [name for name in url.get_all("group") if name in known] if url.get("group") else default_group(grid.runs)
    sizes = {by: len({question.groups[by] for question in grid.questions}) for by in grid.questions[0].groups}
    with_published = bool(url.get("published")) and not published.obstacle(grid)
    usual = "scale" if with_published else "type"
    breakdowns = [by for by in BREAKDOWNS if by in ("type", usual, *FAULTS) or 1 < sizes[by] <= _MOST_COLUMNS]
    by = url.get("by") if url.get("by") in breakdowns else usual
    if by in FAULTS and "faults" not in vars(grid):
        with st.spinner("Diagnosing every run"):
            _ = grid.faults
    baseline = url.get("baseline") if url.get("baseline") in (run.id for run in grid.runs) else ""
    arguments = (grid, group, by, baseline, _doubted(scope, grid), with_published, _DIGITS)
    key, experiment = st.session_state.get("experiment", (None, None))
    if key != arguments:
        experiment = Experiment(*arguments)
        st.session_state["experiment"] = (arguments, experiment)
    return Study(scored_runs, wanted, selection, experiment, breakdowns)


def _doubted(scope: Scope, grid: ScoreGrid) -> frozenset[QuestionKey]:
    """Runs that stand alone bring their own questions."""
    benchmark, catalog = scope.benchmark(), shared().runs
    if not grid.questions[0].has_turns and (first := catalog.listed(scope.data_id).get(grid.runs[0].id)):
        benchmark = replace(benchmark, trajectories=catalog.get(first, scope.data_id, benchmark).trajectories)
    return doubts_of(scope).within(benchmark)
