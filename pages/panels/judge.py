"""Starting an LLM judge."""

from collections.abc import Sequence

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL, Judge
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.grading.judge.pending import RunPrompts, prompts_of
from camebench_core.problems import counted
from pages.panels.endpoint import endpoint_fields
from pages.panels.jobs import start_job
from pages.render import view
from pages.state.scope import Scope
from pages.state.shared import shared


def judge_study(scope: Scope, runs: Sequence[ScoredRun]) -> None:
    catalog, prompts = shared().runs, []
    listed = catalog.listed(scope.data_id)
    with view.progress_bar() as progress:
        for done, run in enumerate(runs):
            progress(done / len(runs), f"Reading {run.name}")
            prompts.append(prompts_of(catalog.peek(listed[run.id], scope.data_id, scope.benchmark())))
    judge_dialog(scope.data_id, counted(len(runs), "run"), prompts)


@st.dialog("Grade with an LLM judge")
def judge_dialog(owner: str, name: str, runs: Sequence[RunPrompts]) -> None:
    """`owner` is the id of the run, or of the data for a whole study."""
    workspace = shared().workspace
    fields = endpoint_fields("judge", owner, DEFAULT_MODEL)
    with view.showing_errors():
        job = JudgeJob(f"Judging {name}", runs, fields.endpoint(Judge), workspace.verdicts, workspace.replies)
        if job.requests:
            whose = "the run's answer" if len(runs) == 1 else f"an answer of one of the {len(runs):,} runs"
            view.notice(f"{job.cost}. Each holds a question, its gold and {whose}.")
        else:
            view.notice("Nothing needs to be sent." if job.stored else "There is no answer that needs a judge.")
        label = "Use the stored verdicts" if job.stored and not job.requests else "Start judging"
        if st.button(label, type="primary", disabled=not (job.requests or job.stored)):
            start_job(job, fields)
            st.rerun()
