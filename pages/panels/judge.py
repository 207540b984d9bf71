"""Starting an LLM judge."""

import streamlit as st

from camebench_core.grading.judge.endpoint import DEFAULT_MODEL, Judge
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.problems import InputError
from camebench_core.runs.run import Run
from pages.panels.endpoint import endpoint_fields
from pages.panels.jobs import start_job
from pages.render import view
from pages.render.remedies import explained
from pages.state.shared import shared


@st.dialog("Grade with an LLM judge")
def judge_dialog(run_id: str, run: Run) -> None:
    fields = endpoint_fields("judge", run_id, DEFAULT_MODEL)
    try:
        job = JudgeJob(run, Judge.at(fields.url, fields.model), shared().workspace.verdicts)
        if job.requests:
            view.notice(f"{job.cost}. Each holds a question, its gold and the run's answer.")
        else:
            view.notice("Nothing needs to be sent." if job.stored else "This run has no answer that needs a judge.")
        label = "Use the stored verdicts" if job.stored and not job.requests else "Start judging"
        if st.button(label, type="primary", disabled=not (job.requests or job.stored)):
            start_job(job, fields)
    except InputError as error:
        view.notice(explained(error), "error")
