"""Which of my runs is best, and at what cost?"""

from urllib.parse import urlencode

import streamlit as st

from camebench_core.experiments import published
from camebench_core.experiments.run_scores import BREAKDOWNS
from camebench_core.export import experiments
from pages.panels.controls import filter_row
from pages.panels.experiment_views import picture, row_link, run_link
from pages.panels.models import judge_study
from pages.panels.run_actions import experiment_downloads
from pages.panels.settings import edit_settings
from pages.render import view
from pages.state import url
from pages.state.experiment import UNGROUPED, current_study
from pages.state.scope import current_scope

FIRST_ROWS = 24

scope = current_scope()
study = current_study(scope)
experiment = study.experiment
grid = experiment.grid

with st.container(horizontal=True, vertical_alignment="bottom", key="filters"):
    with filter_row() as row:
        row.choose("Baseline", "baseline", {"": "None", **study.baselines(url.get("baseline"))}, "", resets=["swapped"])
        row.choose("Break down by", "by", study.breakdowns, experiment.by)
        if any(each is not None for run in grid.runs for each in run.run_scores.record.ranks):
            row.choose_measure(grid.retrieval, has_answers=bool(study.selection.graders))
        if len(study.selection.graders) > 1 and not grid.retrieval:
            row.choose("Grader", "grader", study.selection.graders, grid.grader_id, resets=["page"])
        if not published.obstacle(grid):
            row.switch("Published", "published", resets=["by", "view"])
    if st.button("Settings"):
        edit_settings(study.comparable(study.scored_runs))
    if study.selection.graders and st.button("Grade with an LLM"):
        judge_study(scope, study.comparable(study.wanted))
    view.menu("Export", "export-experiment", lambda: experiment_downloads(experiment, scope.benchmark()))

view.show_template(
    "experiments",
    experiment=experiment,
    study=study,
    cells=[
        experiments.cells_of(experiment, each) for each in experiment.rows[: None if url.get("rows") else FIRST_ROWS]
    ],
    column_names=list(map(experiments.column_name, experiment.columns)),
    column_queries=[urlencode({BREAKDOWNS[by]: values}, doseq=True) for by, values in experiment.columns],
    published=experiments.published_cells(experiment),
    published_title=experiments.PUBLISHED,
    marks=experiments.MARKS,
    legend=experiments.legend(experiment),
    ungrouped=UNGROUPED,
    has_chosen_grader=bool(url.get("grader")),
    without=list(url.get_all("without")),
    run_link=run_link,
    row_link=row_link(experiment),
)
view.show("picture", picture(experiment, scope.benchmark()))
