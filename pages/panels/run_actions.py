"""Renaming, deleting and exporting a run."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.table import Experiment
from camebench_core.export import experiments, tables
from camebench_core.export.records import Json, result_rows
from camebench_core.export.study.page import REMINDER, html_report, html_study
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.reviews.review import Reviews
from camebench_core.services.review_catalog import readable_reviews
from camebench_core.workspace.runs import RunInfo
from pages.render import view
from pages.state import url
from pages.state.reviews import review_catalog
from pages.state.scope import current_scope
from pages.state.shared import shared

_BYTE_ORDER_MARK = "\ufeff"
"""Tells Excel that a file is UTF-8."""


def _download(label: str, name: str, ending: str, build: Callable[[], str]) -> None:
    name = re.sub(r"[^\w.-]+", "_", name)[:80].strip("._") or "run"
    st.download_button(label, build, f"{name}{ending}", "application/octet-stream", on_click="ignore", width="stretch")


def question_downloads(evaluation: Evaluation, results: Sequence[Result], reviews: Reviews) -> None:
    def rows() -> list[Json]:
        return result_rows(evaluation, results, reviews)

    def as_csv() -> str:
        return _BYTE_ORDER_MARK + tables.as_csv(rows(), *result_rows(evaluation, evaluation.results[:1], reviews))

    _download("Questions as CSV", evaluation.run.name, ".csv", as_csv)
    _download("Questions as JSONL", evaluation.run.name, "-graded.jsonl", lambda: tables.as_jsonl(rows()))


def export_menu(evaluation: Evaluation, reviews: Reviews) -> None:
    menu = st.popover("Export", key="export-run", on_change="rerun")
    if not menu.open:
        return
    with menu:
        benchmark = current_scope().benchmark()
        _download("HTML report", evaluation.run.name, ".html", lambda: html_report(evaluation, reviews, benchmark))
        _download("Score table as Markdown", evaluation.run.name, ".md", lambda: tables.as_markdown(evaluation))
        _download("Score table as LaTeX", evaluation.run.name, ".tex", lambda: tables.as_latex(evaluation))
        question_downloads(evaluation, evaluation.results, reviews)
        st.caption(
            REMINDER.replace("This file holds benchmark text, compressed", "These files hold benchmark text"), width=260
        )


def experiment_menu(experiment: Experiment) -> None:
    forms: dict[str, tuple[str, Callable[[], str]]] = {
        "CSV": ("csv", lambda: _BYTE_ORDER_MARK + experiments.as_csv(experiment)),
        "Markdown": ("md", lambda: experiments.as_markdown(experiment)),
        "LaTeX": ("tex", lambda: experiments.as_latex(experiment)),
    }
    menu = st.popover("Export", key="export-experiment", on_change="rerun")
    if menu.open:
        with menu:
            for form, (extension, build) in forms.items():
                _download(f"Table as {form}", "experiments", f".{extension}", build)
            workspace, benchmark = shared().workspace, current_scope().benchmark()

            def saved(run: ScoredRun, evaluation: Evaluation) -> Reviews:
                return readable_reviews(workspace, evaluation.run, run.id, print)

            study = partial(html_study, experiment, saved, benchmark)
            _download("Study as HTML", "study", ".html", study)
            _download("Study without text", "study-public", ".html", partial(study, with_text=False))
            st.caption(
                "A study takes some seconds for each run. Only the one without text is for the public web.",
                width=260,
            )


def manage_menu(info: RunInfo) -> None:
    workspace = shared().workspace
    menu = st.popover("Rename or delete", key=f"manage-{info.id}", on_change="rerun")
    if not menu.open:
        return
    with menu:
        with st.form(f"rename-{info.id}", border=False):
            name = st.text_input("New name", info.name)
            if st.form_submit_button("Rename"):
                if name.strip():
                    workspace.runs.rename(info.id, name.strip())
                    st.rerun()
                view.notice("A run needs a name.", "warning")
        sure = st.checkbox("Delete its files and reviews for good", key=f"sure-{info.id}")
        st.caption("A review stays if another run gave the same answer.")
        if st.button("Delete run", disabled=not sure):
            shared().jobs.forget(info.id)
            scope = current_scope()
            review_catalog().delete_run(info.id, scope.data_id, scope.benchmark())
            url.go({}, keep=("data",))
            st.rerun()
