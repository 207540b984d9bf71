"""The experiment that the URL describes."""

from dataclasses import replace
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
from pages.state.memo import per_tab
from pages.state.reviews import doubts_of
from pages.state.scope import Scope, chosen_k
from pages.state.shared import shared

UNGROUPED = "-"
"""As the `group`, since none at all means the default."""
_MOST_COLUMNS = 20


def table_runs(scope: Scope) -> list[ScoredRun]:
    """Every run that fits the data, each able to give its whole evaluation."""
    benchmark, catalog = scope.benchmark(), shared().runs

    def evaluate(run_id: str, grader: str, k: int | None) -> Evaluation:
        run = catalog.peek(catalog.listed(scope.data_id)[run_id], benchmark)
        return retrieval_of(run, MEASURES[grader], k) if grader in MEASURES else catalog.evaluations(run)[grader]

    return [replace(run, evaluate=partial(evaluate, run.id)) for run in scope.scored_runs()]


def selection_of(scope: Scope, runs: list[ScoredRun]) -> RunSelection | None:
    """The selected run, and those of the others that can stand beside it."""
    first = url.get("run") or shared().runs.default_id(scope.benchmark())
    measure = url.get("measure") if url.get("measure") in MEASURES else url.get("grader") or url.get("measure")
    chosen = (sorted(runs, key=lambda run: run.id != first), measure, chosen_k())
    return per_tab("selection", lambda: select_runs(*chosen), chosen)


def experiment_of(scope: Scope, grid: ScoreGrid) -> tuple[Experiment, list[str]]:
    """Also what else it can be broken down by."""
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
    arguments = (grid, group, by, baseline, _doubted(scope, grid), with_published, view.DIGITS)
    return per_tab("experiment", lambda: Experiment(*arguments), arguments), breakdowns


def _doubted(scope: Scope, grid: ScoreGrid) -> frozenset[QuestionKey]:
    """Runs that stand alone bring their own questions."""
    benchmark = scope.benchmark()
    if not grid.questions[0].has_turns and (first := shared().runs.listed(scope.data_id).get(grid.runs[0].id)):
        benchmark = replace(benchmark, trajectories=scope.read(first).trajectories)
    return doubts_of(scope).within(benchmark)
