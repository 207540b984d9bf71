"""Starting, watching and cancelling a run's job, and saying how it ended."""

import streamlit as st

from camebench_core.grading.judge.job import JudgeJob
from camebench_core.llm.job import Job
from camebench_core.problems import InputError, counted
from camebench_core.services.reader_jobs import AnswerJob
from pages.panels.endpoint import EndpointFields
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.shared import shared

_OUTCOME = "job-outcome"


def start_job(job: Job, fields: EndpointFields) -> None:
    shared().workspace.check_writable()
    shared().jobs.start(fields.run_id, job, fields.key)
    fields.remember()
    st.rerun()


def is_busy(run_id: str) -> bool:
    return shared().jobs.running(run_id) is not None


def job_status(run_id: str) -> None:
    """The progress of this run's job or, once, how it ended."""
    if job := shared().jobs.running(run_id):
        _watch(job)
    elif job := shared().jobs.collect(run_id):
        try:
            _show_result(job)
            st.session_state[_OUTCOME] = _outcome(job)
        except InputError as error:
            st.session_state[_OUTCOME] = explained(error), "error"
        st.rerun()
    elif outcome := st.session_state.pop(_OUTCOME, None):
        view.notice(*outcome)


def _show_result(job: Job) -> None:
    if isinstance(job, JudgeJob) and (len(job.finished) > job.failed or not job.requests):
        url.go({"grader": job.grader_id})
    elif isinstance(job, AnswerJob) and (kept := job.keep(shared().workspace)):
        url.go({"run": kept, "baseline": job.source.id}, keep=("data",))


def _outcome(job: Job) -> tuple[str, str]:
    if job.refusal:
        return explained(job.refusal), "error"
    nouns, role = (("verdict", "verdicts"), "judge") if isinstance(job, JudgeJob) else (("reply", "replies"), "reader")
    done = f"{len(job.finished) - job.failed:,} of {counted(job.requests, *nouns)} arrived and are stored."
    if not job.failed and not job.cancelled:
        return done if job.requests else "Nothing had to be sent.", "info"
    reasons = "; ".join(f"{count} × {reason}" for reason, count in job.failures.most_common(3))
    failed = f" {job.failed:,} failed ({reasons})." if job.failed else ""
    again = f"Start the {role} again to ask for the rest."
    return f"{'Cancelled. ' if job.cancelled else ''}{done}{failed} {again}", "warning"


@st.fragment(run_every=0.5)
def _watch(job: Job) -> None:
    if job.wait(0):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = "Stopping" if job.cancelled else "Judging" if isinstance(job, JudgeJob) else "Answering"
        st.progress(
            len(job.finished) / job.requests,
            f"{doing}: {len(job.finished):,} of {job.requests:,}, {job.failed:,} failed",
        )
        st.button("Cancel", on_click=job.cancel, disabled=job.cancelled)
