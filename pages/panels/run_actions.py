"""What the menus hold that export, rename and delete runs."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.table import Experiment
from camebench_core.export import experiments, tables
from camebench_core.export.records import Json, result_rows
from camebench_core.export.study.page import REMINDER, html_report, html_study
from camebench_core.model import Benchmark
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.reviews.review import Reviews
from camebench_core.workspace.runs import RunInfo
from pages.render import view
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared

_BYTE_ORDER_MARK = "\ufeff"
"""Tells Excel that a file is UTF-8."""


def download(label: str, name: str, ending: str, build: Callable[[], str | bytes]) -> None:
    name = re.sub(r"[^\w.-]+", "_", name)[:80].strip("._") or "run"
    st.download_button(label, build, f"{name}{ending}", "application/octet-stream", on_click="ignore", width="stretch")


def question_downloads(evaluation: Evaluation, results: Sequence[Result], reviews: Reviews) -> None:
    def rows() -> list[Json]:
        return result_rows(evaluation, results, reviews)

    def as_csv() -> str:
        return _BYTE_ORDER_MARK + tables.as_csv(rows(), *result_rows(evaluation, evaluation.results[:1], reviews))

    download("Questions as CSV", evaluation.run.name, ".csv", as_csv)
    download("Questions as JSONL", evaluation.run.name, "-graded.jsonl", lambda: tables.as_jsonl(rows()))


def run_downloads(evaluation: Evaluation, reviews: Reviews, benchmark: Benchmark) -> None:
    name = evaluation.run.name
    download("HTML report", name, ".html", lambda: html_report(evaluation, reviews, benchmark))
    download("Score table as Markdown", name, ".md", lambda: tables.as_markdown(evaluation))
    download("Score table as LaTeX", name, ".tex", lambda: tables.as_latex(evaluation))
    question_downloads(evaluation, evaluation.results, reviews)
    reminder = REMINDER.replace("This file holds benchmark text, compressed", "These files hold benchmark text")
    st.caption(reminder, width=260)


def experiment_downloads(experiment: Experiment, benchmark: Benchmark) -> None:
    download("Table as CSV", "experiments", ".csv", lambda: _BYTE_ORDER_MARK + experiments.as_csv(experiment))
    download("Table as Markdown", "experiments", ".md", lambda: experiments.as_markdown(experiment))
    download("Table as LaTeX", "experiments", ".tex", lambda: experiments.as_latex(experiment))
    workspace = shared().workspace

    def saved(run: ScoredRun, evaluation: Evaluation) -> Reviews:
        return workspace.reviews.for_export(evaluation.run, run.id, print)

    study = partial(html_study, experiment, saved, benchmark)
    download("Study as HTML", "study", ".html", study)
    download("Study without text", "study-public", ".html", partial(study, with_text=False))
    st.caption("A study takes some seconds for each run. Only the one without text is for the public web.", width=260)


def rename_or_delete(scope: Scope, info: RunInfo) -> None:
    with st.form(f"rename-{info.id}", border=False):
        name = st.text_input("New name", info.name)
        if st.form_submit_button("Rename"):
            if name.strip():
                shared().workspace.runs.rename(info.id, name.strip())
                st.rerun()
            view.notice("A run needs a name.", "warning")
    sure = st.checkbox("Delete its files and reviews for good", key=f"sure-{info.id}")
    st.caption("A review stays if another run gave the same answer.")
    if st.button("Delete run", disabled=not sure):
        shared().jobs.forget(info.id)
        shared().runs.delete_with_reviews(info.id, scope.benchmark())
        url.go({}, keep=("data",))
