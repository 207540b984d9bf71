"""The dialogs that start a judge or a reader, and their fields that say which model is asked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL, Judge
from camebench_core.grading.judge.job import JudgeJob, RunPrompts, prompts_of
from camebench_core.llm.endpoint import Endpoint, checked_url, configured_url
from camebench_core.llm.job import Job
from camebench_core.llm.served import AnyEndpoint, as_last_seen, identify
from camebench_core.problems import InputError, counted
from camebench_core.runs.run import Run
from camebench_core.services.reader_jobs import AnswerJob
from camebench_core.systems.answers import AnswerPlan, can_be_answered, usual_budget
from camebench_core.systems.budget import Budget
from camebench_core.systems.reader import DEFAULT_READER, Reader
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo
from pages.panels.jobs import start_job
from pages.render import view
from pages.render.server import is_local
from pages.state.scope import Scope
from pages.state.shared import shared

_MODEL_CHANGED = "model-changed"


@dataclass(frozen=True)
class EndpointFields:
    role: str
    run_id: str
    url: str
    model: str
    key: str = field(repr=False)

    def endpoint(self, kind: type[AnyEndpoint]) -> AnyEndpoint:
        return as_last_seen(kind.at(self.url, self.model), shared().workspace.replies)

    def start(self, job: Job) -> None:
        """Unless the server turns out to have loaded another model: then the dialog first says what that will cost."""
        workspace = shared().workspace
        workspace.database.check_writable()
        if identify(job.endpoint, workspace.replies, self.key) != job.endpoint:
            st.session_state[_MODEL_CHANGED] = True
            st.rerun(scope="fragment")
        workspace.replies.note_endpoint(self.role, self.run_id, job.endpoint)
        start_job(job, self.key, self.run_id)


def endpoint_fields(role: str, run_id: str, default_model: str) -> EndpointFields:
    """They start as they last were, so that resuming doesn't offer to send everything to another model."""
    last = None
    with suppress(WorkspaceError):  # the shell has reported it
        last = shared().workspace.replies.last_endpoint(role, run_id)
    last = last if last and (is_local() or last.is_configured) else None
    url, shown, hint = configured_url(), "", "Local servers need none"
    with suppress(InputError):  # an endpoint that is refused may hold a password, and must not be shown
        shown = last.url if last else checked_url(url)
    if is_local():
        about = "Any OpenAI-compatible server, such as vLLM, Ollama or llama.cpp."
        url = st.text_input("Endpoint", shown, key=f"{role}-endpoint", help=about)
    with st.container(horizontal=True):
        model = st.text_input("Model", last.model if last else default_model, key=f"{role}-model")
        with suppress(InputError):
            hint = "Taken from OPENAI_API_KEY" if Endpoint.at(url, model).configured_key else hint
        key = st.text_input(
            "Key, for this job only", type="password", key=f"{role}-key", placeholder=hint, autocomplete="off"
        )
    if st.session_state.pop(_MODEL_CHANGED, False):
        view.notice("The server has loaded another model under this name, so the stored replies differ.", "warning")
    return EndpointFields(role, run_id, url, model, key)


def judge_run(info: RunInfo, run: Run) -> None:
    judge_dialog(info.id, info.name, cache(lambda: [prompts_of(run)]))


def judge_study(scope: Scope, runs: Sequence[ScoredRun]) -> None:
    def read_prompts() -> list[RunPrompts]:
        catalog, prompts = shared().runs, []
        listed = catalog.listed(scope.data_id)
        with view.progress_bar() as progress:
            for done, run in enumerate(runs):
                progress(done / len(runs), f"Reading {run.name}")
                prompts.append(prompts_of(catalog.peek(listed[run.id], scope.benchmark())))
        return prompts

    judge_dialog(scope.data_id, counted(len(runs), "run"), cache(read_prompts))


@st.dialog("Grade with an LLM judge")
def judge_dialog(owner: str, name: str, prompts: Callable[[], Sequence[RunPrompts]]) -> None:
    """`owner` is the id of the run, or of the data for a whole study. `prompts` is called on every edit of a field."""
    workspace = shared().workspace
    with view.showing_errors():
        with st.container():  # a progress bar that comes and goes must not move the fields
            runs = prompts()
        fields = endpoint_fields("judge", owner, DEFAULT_MODEL)
        job = JudgeJob(f"Judging {name}", runs, fields.endpoint(Judge), workspace.verdicts)
        if job.requests:
            whose = "the run's answer" if len(runs) == 1 else f"an answer of one of the {len(runs):,} runs"
            view.notice(f"{job.cost}. Each holds a question, its gold and {whose}.")
        else:
            view.notice("Nothing needs to be sent." if job.stored else "There is no answer that needs a judge.")
        label = "Use the stored verdicts" if job.stored and not job.requests else "Start judging"
        if st.button(label, type="primary", disabled=not (job.requests or job.stored)):
            fields.start(job)
            st.rerun()


def reader_button(scope: Scope, info: RunInfo, run: Run) -> None:
    """Only for a run that records its retrieval."""
    if can_be_answered(run) and st.button("Answer with a reader"):
        if any(trajectory.turns for trajectory in run.trajectories.values()):
            info = replace(info, benchmark_id=scope.data_id, benchmark_name=scope.benchmark().name)
        reader_dialog(info, run)


@st.dialog("Answer with a standard reader")
def reader_dialog(info: RunInfo, run: Run) -> None:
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
            fields.start(job)
            st.rerun()
