"""Asking one question again with another context, and the second answers beside the run's own."""

import streamlit as st
from markupsafe import Markup

from camebench_core.grading.fuzzy import FUZZY
from camebench_core.grading.grades import Grade, Grader, answers, grade_answer
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import JudgeGrader, llm_grader
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.grading.judge.judging import prompts_of
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.job import Job
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Result
from camebench_core.services.migration.verdicts import convert_verdicts
from camebench_core.systems.asking_again import AskingAgain, SecondAnswer, Trial, as_run
from camebench_core.systems.reader import DEFAULT_READER
from camebench_core.workspace.database import WorkspaceError
from pages.panels.endpoint import EndpointFields, endpoint_fields
from pages.render import view
from pages.render.remedies import explained
from pages.state.scope import Scope
from pages.state.shared import shared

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
    asking, so_far = AskingAgain(result), st.container()
    try:
        trial = _chosen_trial(asking)
        fields = endpoint_fields("reader", scope.run_id, str(result.run.settings.get("reader", DEFAULT_READER)))
        _ask(scope, asking, trial, fields)
    except InputError as error:
        view.notice(explained(error), "error")
    with so_far:
        st.html(view.render("ask_again", question=result.question, answers=second_answers(scope, result)))


def _chosen_trial(asking: AskingAgain) -> Trial:
    possible = {"With the evidence added": asking.with_evidence, "With what the run retrieved": asking.as_retrieved}
    trials = {name: trial for name, trial in possible.items() if trial}
    if not trials or not asking.case.question.text:
        raise InputError("There is nothing to give a reader: this needs the run's snippets, or its benchmark's turns.")
    names = [*trials, *([_WITHOUT] if asking.notes else [])]
    chosen = st.radio("Context", names, horizontal=True, label_visibility="collapsed")
    if not asking.with_evidence:
        st.caption(_CITES_NOTHING if asking.case.trajectory.turns else _NO_TURNS)
    if not asking.as_retrieved:
        st.caption(_NO_RETRIEVAL)
    if chosen != _WITHOUT:
        return trials[chosen]
    return asking.without(st.selectbox("Leave out", range(len(asking.notes)), format_func=asking.notes.__getitem__))


def _ask(scope: Scope, asking: AskingAgain, trial: Trial, fields: EndpointFields) -> None:
    workspace, reader, judge = shared().workspace, Endpoint.at(fields.url, fields.model), _judge(scope)
    job = asking.job(trial, reader, workspace.replies)
    cost = f"{job.cost}." if job.requests else "This reply is stored, so the reader isn't asked."
    judged = f" The answer then goes to the judge at {judge.host}." if judge else ""
    with (announcement := st.empty()):
        view.notice(f"{cost}{judged} The run's figures stay as they are.")
    if not st.button("Ask", type="primary"):
        return
    announcement.empty()
    workspace.check_writable()
    fields.remember()
    _wait_for(job, fields.key)
    answer = job.rows()[0].prediction or ""
    workspace.replies.keep_second_answer(
        scope.run_id, asking.case.question, SecondAnswer(reader.model, trial.given, answer)
    )
    if judge:
        key = fields.key if judge.url == reader.url else ""
        _wait_for(JudgeJob([prompts_of(as_run(asking.case, answer))], judge, workspace.verdicts), key)


def _wait_for(job: Job, key: str) -> None:
    with view.progress_bar() as progress:
        job.complete("Waiting for the reply (close this to cancel)", progress, lambda cost: None, key)
    if job.failed:
        raise InputError(f"{job.endpoint.model} gave no usable reply: {job.finished[0]}")


def _judge(scope: Scope) -> Judge | None:
    grader = scope.evaluation().grader
    return grader.judge if isinstance(grader, JudgeGrader) else None


def _grade(result: Result, answer: str, judge: Judge | None) -> Grade:
    run = as_run(result, answer)
    convert_verdicts(run, shared().workspace)
    grader: Grader = llm_grader(run, judge, shared().workspace.verdicts) if judge else FUZZY
    return grade_answer(next(each for each in answers(run) if each.prediction), grader)
