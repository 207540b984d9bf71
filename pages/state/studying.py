"""The experiment that the URL describes."""

from dataclasses import dataclass, replace

import streamlit as st

from camebench_core.results.experiments import Experiment, default_group
from camebench_core.results.lineup import Lineup, line_up
from camebench_core.results.score_grid import Entrant, ScoreGrid
from camebench_core.results.sheets import BREAKDOWNS
from camebench_core.runs.run import QuestionKey
from pages.render import view
from pages.state import url
from pages.state.reviewing import doubts_of
from pages.state.scope import Scope
from pages.state.shared import shared

UNGROUPED = "-"
"""As the `group`, since none at all means the default."""
_MOST_COLUMNS = 20


@dataclass(frozen=True)
class Study:
    entrants: list[Entrant]
    """Every run that fits the data, in the table or not."""
    wanted: list[Entrant]
    """Those that the user has not left out."""
    lineup: Lineup
    experiment: Experiment
    breakdowns: list[str]

    def comparable(self, runs: list[Entrant]) -> list[Entrant]:
        """Those that share questions with the table, under whichever grader."""
        first = self.experiment.grid.runs[0]
        return [run for run in runs if run.id == first.id or run.sheet.shares_questions_with(first.sheet)]

    def baselines(self, chosen: str) -> dict[str, str]:
        """Each row by the id of one of its runs, so that the choice outlasts a change of grouping."""
        rows = {
            next((run.id for run in row.runs if run.id == chosen), row.runs[0].id): row.name
            for row in self.experiment.rows
        }
        absent = (run for run in self.entrants if run.id == chosen and chosen not in rows)
        return rows | {run.id: f"{run.name} (not in the table)" for run in absent}


def current_study(scope: Scope) -> Study:
    benchmark, catalog = scope.benchmark(), shared().runs
    with view.progress_bar() as progress:
        entrants = catalog.entrants(scope.data_id, benchmark, progress)
    without, first = url.get_all("without"), url.get("run") or catalog.default_id(scope.data_id, benchmark)
    wanted = sorted((run for run in entrants if run.id not in without), key=lambda run: run.id != first)

    # Kept per tab, so that a click repeats only the work that it changes.
    key, lineup = st.session_state.get("lineup", (None, None))
    if key != (wanted, url.get("grader")):
        lineup = line_up(wanted, url.get("grader"))
        st.session_state["lineup"] = ((wanted, url.get("grader")), lineup)
    if lineup is None:
        back = [("Bring back the runs that were left out", view.here(without=None))] if without else []
        view.dead_end(
            f"There is no run with scores for {benchmark.name} to put in a table.",
            *back,
            ("Add runs on the Runs page: several files, a zip or a folder", view.to("runs")),
        )

    grid = lineup.grid
    known = {name for run in grid.runs for name in run.settings}
    group = [name for name in url.get_all("group") if name in known] if url.get("group") else default_group(grid.runs)
    sizes = {by: len({asked.groups[by] for asked in grid.asked}) for by in BREAKDOWNS}
    breakdowns = [by for by, size in sizes.items() if by == "type" or 1 < size <= _MOST_COLUMNS]
    by = url.get("by") if url.get("by") in breakdowns else "type"
    baseline = url.get("baseline") if url.get("baseline") in (run.id for run in grid.runs) else ""
    arguments = (grid, group, by, baseline, _doubted(scope, grid))
    key, experiment = st.session_state.get("experiment", (None, None))
    if key != arguments:
        experiment = Experiment(*arguments)
        st.session_state["experiment"] = (arguments, experiment)
    return Study(entrants, wanted, lineup, experiment, breakdowns)


def _doubted(scope: Scope, grid: ScoreGrid) -> frozenset[QuestionKey]:
    """Runs that stand alone bring their own questions."""
    benchmark, catalog = scope.benchmark(), shared().runs
    if not grid.asked[0].has_turns and (first := catalog.listed(scope.data_id).get(grid.runs[0].id)):
        benchmark = replace(benchmark, trajectories=catalog.get(first, scope.data_id, benchmark).trajectories)
    return doubts_of(scope).within(benchmark)
