"""Renaming, deleting and exporting a run."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

from camebench_core.export import tables
from camebench_core.export.plain import result_rows
from camebench_core.export.report import REMINDER, html_report
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.reviews import Reviews
from camebench_core.workspace.kept_runs import RunInfo
from pages.state import url
from pages.state.shared import shared


def _download(label: str, evaluation: Evaluation, ending: str, build: Callable[[], str]) -> None:
    name = re.sub(r"[^\w.-]+", "_", evaluation.run.name)[:80].strip("._") or "run"
    st.download_button(label, build, f"{name}{ending}", "application/octet-stream", on_click="ignore", width="stretch")


def question_downloads(evaluation: Evaluation, results: Sequence[Result], reviews: Reviews) -> None:
    # The byte-order mark tells Excel that the file is UTF-8.
    _download(
        "Questions as CSV",
        evaluation,
        ".csv",
        lambda: "\ufeff" + tables.as_csv(result_rows(evaluation, results, reviews)),
    )
    _download(
        "Questions as JSONL",
        evaluation,
        "-graded.jsonl",
        lambda: tables.as_jsonl(result_rows(evaluation, results, reviews)),
    )


def export_menu(evaluation: Evaluation, reviews: Reviews) -> None:
    with st.popover("Export"):
        _download("HTML report", evaluation, ".html", lambda: html_report(evaluation, reviews))
        _download("Score table as Markdown", evaluation, ".md", lambda: tables.as_markdown(evaluation))
        _download("Score table as LaTeX", evaluation, ".tex", lambda: tables.as_latex(evaluation))
        question_downloads(evaluation, evaluation.results, reviews)
        st.caption(REMINDER.replace("This report holds", "The report and the questions hold"), width=260)


def manage_menu(info: RunInfo) -> None:
    workspace = shared().workspace
    with st.popover("Rename or delete", key=f"manage-{info.id}"):
        with st.form(f"rename-{info.id}", border=False):
            name = st.text_input("New name", info.name)
            if st.form_submit_button("Rename") and name.strip():
                workspace.runs.rename(info.id, name.strip())
                st.rerun()
        sure = st.checkbox("Delete its files and reviews for good", key=f"sure-{info.id}")
        if st.button("Delete run", disabled=not sure):
            workspace.runs.delete(info.id)
            url.go({}, keep=("data",))
            st.rerun()
