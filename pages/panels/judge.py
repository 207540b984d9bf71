"""Starting, watching and cancelling an LLM judge."""

import os
from collections import Counter

import streamlit as st

from camebench_core.grading.judge.endpoint import DEFAULT_MODEL, Judge
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.llm.endpoint import configured_url
from camebench_core.problems import InputError, counted
from camebench_core.runs.run import Run
from pages.render import view
from pages.render.remedies import explained
from pages.render.server import is_local
from pages.state import url
from pages.state.shared import shared


@st.dialog("Grade with an LLM judge")
def judge_dialog(run_id: str, run: Run) -> None:
    workspace, configured = shared().workspace, configured_url()
    # An endpoint with a password in it is refused below, and must not be shown first.
    shown = "" if "@" in configured or "?" in configured else configured
    endpoint = (
        st.text_input("Endpoint", shown, help="Any OpenAI-compatible server, such as vLLM, Ollama or llama.cpp.")
        if is_local()
        else configured
    )
    model = st.text_input("Model", DEFAULT_MODEL)
    # The environment's key only ever goes to the environment's endpoint.
    own_key = os.environ.get("OPENAI_API_KEY", "") if endpoint.strip().rstrip("/") == configured.rstrip("/") else ""
    hint = "Taken from OPENAI_API_KEY" if own_key else "Local servers need none"
    key = st.text_input("Key, for this job only", type="password", placeholder=hint, autocomplete="off") or own_key
    try:
        job = JudgeJob(run, Judge.at(endpoint, model), workspace.verdicts)
        stored = f" {counted(job.stored, 'verdict')} already stored will be reused." if job.stored else ""
        view.notice(
            f"{counted(job.requests, 'request')} will go to {job.judge.host}, each with a question, "
            f"its gold and the run's answer.{stored}"
        )
        if st.button("Start judging", type="primary", disabled=not job.requests):
            workspace.check_writable()
            shared().judge_jobs[run_id] = job
            job.start(key)
            st.rerun()
    except InputError as error:
        view.notice(explained(error), "error")


def is_judging(run_id: str) -> bool:
    return run_id in shared().judge_jobs and not shared().judge_jobs[run_id].wait(0)


def judge_status(run_id: str) -> None:
    """The progress of this run's job or, once, how it ended."""
    if is_judging(run_id):
        _watch(shared().judge_jobs[run_id])
    elif job := shared().judge_jobs.pop(run_id, None):
        done = f"{len(job.finished) - job.failed:,} of {counted(job.requests, 'verdict')} arrived and are stored."
        reasons = "; ".join(
            f"{count} × {reason}" for reason, count in Counter(filter(None, job.finished)).most_common(3)
        )
        if job.refusal:
            view.notice(explained(job.refusal), "error")
        elif job.failed or job.cancelled:
            failed = f" {job.failed:,} failed and stay ungraded ({reasons})." if job.failed else ""
            view.notice(
                f"{'Cancelled. ' if job.cancelled else ''}{done}{failed} Start the judge again to ask for the rest.",
                "warning",
            )
        else:
            view.notice(done)


@st.fragment(run_every=0.5)
def _watch(job: JudgeJob) -> None:
    if job.wait(0):
        if len(job.finished) > job.failed:
            url.go({"grader": job.judge.id})
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = "Stopping, once the replies on their way are in" if job.cancelled else "Judging"
        st.progress(
            len(job.finished) / job.requests,
            f"{doing}: {len(job.finished):,} of {job.requests:,}, {job.failed:,} failed",
        )
        st.button("Cancel", on_click=job.cancel, disabled=job.cancelled)
