"""Which of my runs is best, and at what cost?"""

from urllib.parse import urlencode

import streamlit as st

from camebench_core.experiments import published
from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.run_scores import BREAKDOWNS
from camebench_core.export import experiments
from pages.panels.controls import filter_row
from pages.panels.experiment_views import picture, row_link, run_link
from pages.panels.models import judge_study
from pages.panels.run_actions import experiment_downloads
from pages.panels.settings import edit_settings
from pages.render import view
from pages.state import url
from pages.state.experiment import UNGROUPED, experiment_of, selection_of, table_runs
from pages.state.scope import current_scope

FIRST_ROWS = 24

scope = current_scope()
without, runs = list(url.get_all("without")), table_runs(scope)
wanted = [run for run in runs if run.id not in without]
selection = selection_of(scope, wanted)
if selection is None:
    back = [("Bring back the runs that were left out", view.here(without=None))] if without else []
    adding = ("Add runs on the Runs page: several files, a zip or a folder", view.to("runs"))
    view.dead_end(f"There is no run with scores for {scope.benchmark().name} to put in a table.", *back, adding)
grid = selection.grid
experiment, breakdowns = experiment_of(scope, grid)


def comparable(runs: list[ScoredRun]) -> list[ScoredRun]:
    """Those that share questions with the table, under whichever grader."""
    first = grid.runs[0]
    return [run for run in runs if run.id == first.id or run.run_scores.shares_questions_with(first.run_scores)]


def baselines(chosen: str) -> dict[str, str]:
    """Each row by the id of one of its runs, so that the choice outlasts a change of grouping."""
    rows = {next((run.id for run in row.runs if run.id == chosen), row.runs[0].id): row.name for row in experiment.rows}
    absent = (run for run in runs if run.id == chosen and chosen not in rows)
    return rows | {run.id: f"{run.name} (not in the table)" for run in absent}


with st.container(horizontal=True, vertical_alignment="bottom", key="filters"):
    with filter_row() as row:
        row.choose("Baseline", "baseline", {"": "None", **baselines(url.get("baseline"))}, "", resets=["swapped"])
        row.choose("Break down by", "by", breakdowns, experiment.by)
        if any(each is not None for run in grid.runs for each in run.run_scores.record.ranks):
            row.choose_measure(grid.retrieval, has_answers=bool(selection.graders))
        if len(selection.graders) > 1 and not grid.retrieval:
            row.choose("Grader", "grader", selection.graders, grid.grader_id, resets=["page"])
        if not published.obstacle(grid):
            row.switch("Published", "published", resets=["by", "view"])
    if st.button("Settings"):
        edit_settings(comparable(runs))
    if selection.graders and st.button("Grade with an LLM"):
        judge_study(scope, comparable(wanted))
    view.menu("Export", "export-experiment", lambda: experiment_downloads(experiment, scope.benchmark()))

shown_rows = experiment.rows if url.get("rows") else experiment.rows[:FIRST_ROWS]
view.show_template(
    "experiments",
    experiment=experiment,
    selection=selection,
    cells=[experiments.cells_of(experiment, each) for each in shown_rows],
    column_names=list(map(experiments.column_name, experiment.columns)),
    column_queries=[urlencode({BREAKDOWNS[by]: values}, doseq=True) for by, values in experiment.columns],
    published=experiments.published_cells(experiment),
    published_title=experiments.PUBLISHED,
    marks=experiments.MARKS,
    legend=experiments.legend(experiment),
    ungrouped=UNGROUPED,
    has_chosen_grader=bool(url.get("grader")),
    without=without,
    run_link=run_link,
    row_link=row_link(experiment),
)
view.show("picture", picture(experiment, scope.benchmark()))
