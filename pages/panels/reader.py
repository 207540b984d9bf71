"""Having the standard reader answer from what a run retrieved."""

from dataclasses import replace

import streamlit as st

from camebench_core.llm.endpoint import Endpoint
from camebench_core.runs.run import Run
from camebench_core.services.reader_jobs import AnswerJob
from camebench_core.systems.answers import AnswerPlan, can_be_answered, usual_budget
from camebench_core.systems.budget import Budget
from camebench_core.systems.reader import DEFAULT_READER, Reader
from camebench_core.workspace.runs import RunInfo
from pages.panels.endpoint import endpoint_fields
from pages.panels.jobs import start_job
from pages.render import view
from pages.state.scope import Scope
from pages.state.shared import shared


def reader_button(scope: Scope, info: RunInfo, run: Run) -> None:
    """Only for a run that records its retrieval."""
    if can_be_answered(run) and st.button("Answer with a reader"):
        if any(trajectory.turns for trajectory in run.trajectories.values()):
            info = replace(info, benchmark_id=scope.data_id, benchmark_name=scope.benchmark().name)
        open_reader_dialog(info, run)


@st.dialog("Answer with a standard reader")
def open_reader_dialog(info: RunInfo, run: Run) -> None:
    fields = endpoint_fields("reader", info.id, DEFAULT_READER)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = usual_budget(run)
        unit = usual.unit if usual else "tokens"
        size = st.number_input(
            f"Budget, in {unit}", 1, None, usual.size if usual else None, 512, placeholder="No limit"
        )
        about = "Adds each question's supporting turns, to show what perfect retrieval would gain."
        add_evidence = st.checkbox("Add the evidence", help=about, width="stretch")
    with view.showing_errors():
        reader, budget = Reader(fields.endpoint(Endpoint)), Budget(size, unit) if size else None
        job = AnswerJob(AnswerPlan(run, reader, budget, add_evidence=add_evidence), info, shared().workspace)
        sent = f"{job.cost}. Each holds a question and its context, never the gold." if job.requests else ""
        view.notice(f"{sent or 'Nothing needs to be sent: every reply is stored.'} The answers become a new run.")
        if st.button("Start answering", type="primary"):
            if info.benchmark_id:
                shared().benchmarks.keep_if_started_with(info.benchmark_id)
            start_job(job, fields)
            st.rerun()
