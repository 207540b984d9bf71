"""Asking one question again with another context, and the second answers beside the run's own."""

import streamlit as st
from markupsafe import Markup

from camebench_core.grading.grades import Grade, Grader, answers, grade_answer
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import JudgeGrader, llm_grader
from camebench_core.grading.judge.migration import convert_verdicts
from camebench_core.grading.offline import FUZZY
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.job import Job
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Result
from camebench_core.services.reader_jobs import AskAgainJob
from camebench_core.systems.ask_again import ContextChoice, ContextChoices, as_run
from camebench_core.systems.reader import DEFAULT_READER, Reader
from camebench_core.workspace.database import WorkspaceError
from pages.panels.jobs import dismiss, job_progress
from pages.panels.models import EndpointFields, endpoint_fields
from pages.render import view
from pages.render.remedies import explained
from pages.state.scope import Scope
from pages.state.shared import shared

_JOB = "ask-again-job"
_WITHOUT = "Leave out one note"
_NO_TURNS = "The evidence can't be added, as the turns aren't loaded. Open the benchmark that this run answers."
_CITES_NOTHING = "The evidence can't be added, as this question cites no known turn."
_NO_RETRIEVAL = "The reader gets the evidence alone, as the run doesn't record what it retrieved."


def second_answers(scope: Scope, result: Result, *, beside_own: bool = False) -> Markup:
    """Nothing, until this question has been asked again. `beside_own` where the run's answer and grade are shown."""
    try:
        seconds = shared().workspace.replies.second_answers(scope.run_id, result.question)
    except WorkspaceError:  # the shell has reported it
        seconds = []
    if not seconds:
        return Markup()
    # A run's own judge can't be asked again, so then old and new alike get the offline grade.
    judge = _judge(scope)
    own = result.grade if judge else grade_answer(result.grade.answer, FUZZY)
    graded = [(second, _grade(result, second.answer, judge)) for second in seconds]
    grader: Grader = scope.evaluation().grader if judge else FUZZY
    is_repeated = beside_own and (own.status, own.score and own.score.f1) == (result.status, result.f1)
    return view.render(
        "second_answers",
        own=None if is_repeated else own,
        graded=graded,
        grader=judge or FUZZY,
        measure=grader.measure([own]),
        own_reader=result.run.settings.get("reader", ""),
    )


@st.dialog("Ask again", width="medium", on_dismiss="rerun")
def ask_again_dialog(scope: Scope, result: Result) -> None:
    so_far = st.container()
    with view.showing_errors():
        choice = _choose_context(ContextChoices(result))
        fields = endpoint_fields("reader", scope.run_id, str(result.run.settings.get("reader", DEFAULT_READER)))
        _ask(scope, result, choice, fields)
    with so_far:
        st.fragment(_so_far, run_every=0.5 if _last_job(scope, result) else None)(scope, result)


def _so_far(scope: Scope, result: Result) -> None:
    """The second answers, and the request that is on its way. Closing the dialog leaves that in the page's panel."""
    job = _last_job(scope, result)
    if isinstance(job, AskAgainJob) and job.wait(0) and job.follow_up:
        dismiss(job)
        job = job.follow_up
    is_over = job is None or job.wait(0)
    st.html(view.render("ask_again", question=result.question, answers=second_answers(scope, result)))
    if job and not is_over:
        job_progress(job, "dialog")
    elif job:
        dismiss(job)
        if job.refusal or job.cancelled:
            view.notice(*((explained(job.refusal), "error") if job.refusal else ("Cancelled.", "warning")))


def _last_job(scope: Scope, result: Result) -> Job | None:
    about, job = st.session_state.get(_JOB, (None, None))
    return job if about == (scope.run_id, result.key) else None


def _choose_context(possible: ContextChoices) -> ContextChoice:
    named = {"With the evidence added": possible.with_evidence, "With what the run retrieved": possible.as_retrieved}
    choices = {name: choice for name, choice in named.items() if choice}
    if not choices or not possible.case.question.text:
        raise InputError("There is nothing to give a reader: this needs the run's snippets, or its benchmark's turns.")
    names = [*choices, *([_WITHOUT] if possible.notes else [])]
    chosen = st.radio("Context", names, horizontal=True, label_visibility="collapsed")
    if not possible.with_evidence:
        st.caption(_CITES_NOTHING if possible.case.trajectory.turns else _NO_TURNS)
    if not possible.as_retrieved:
        st.caption(_NO_RETRIEVAL)
    if chosen != _WITHOUT:
        return choices[chosen]
    notes = possible.notes
    return possible.without(st.selectbox("Leave out", range(len(notes)), format_func=notes.__getitem__))


def _ask(scope: Scope, result: Result, choice: ContextChoice, fields: EndpointFields) -> None:
    reader, judge = Reader(fields.endpoint(Endpoint)), _judge(scope)
    job = AskAgainJob(scope.run_id, result, choice, reader, judge, shared().workspace, shared().jobs)
    cost = f"{job.cost}." if job.requests else "This reply is stored, so the reader isn't asked."
    judged = f" The answer then goes to the judge at {judge.host}." if judge else ""
    view.notice(f"{cost}{judged} The run's figures stay as they are.")
    if st.button("Ask", type="primary"):
        fields.start(job)
        st.session_state[_JOB] = (scope.run_id, result.key), job


def _judge(scope: Scope) -> Judge | None:
    grader = scope.evaluation().grader
    return grader.judge if isinstance(grader, JudgeGrader) else None


def _grade(result: Result, answer: str, judge: Judge | None) -> Grade:
    run = as_run(result, answer)
    convert_verdicts(run, shared().workspace.verdicts)
    grader: Grader = llm_grader(run, judge, shared().workspace.verdicts) if judge else FUZZY
    return grade_answer(next(each for each in answers(run) if each.prediction), grader)
