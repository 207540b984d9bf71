"""The review bar of the Failures page, and the saving of what its script, static/review.js, sends."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec
import streamlit as st
from markupsafe import Markup

from camebench_core.diagnosis.outcome import KINDS
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Result
from camebench_core.reviews.audit import draw
from camebench_core.reviews.edits import Edit, NoteChanged, SetNote, Undo
from camebench_core.reviews.review import Review, Reviews
from camebench_core.reviews.suspects import REASONS, Suspicion
from camebench_core.runs.run import QuestionKey
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.memo import per_tab
from pages.state.reviews import reviews_of
from pages.state.scope import Scope
from pages.state.shared import shared


class _Change(msgspec.Struct):
    question: QuestionKey
    edit: Edit


class _Plan(msgspec.Struct):
    size: Annotated[int, msgspec.Meta(ge=1, le=10**9)]
    seed: Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Message(msgspec.Struct):
    id: str
    changes: list[_Change] = []
    unsaved: Literal["retry", "replace", "add", "discard"] | None = None
    """What to do with the changes that couldn't be saved."""
    audit: _Plan | None = None
    ask: bool = False
    query: str | None = None


@dataclass
class ReviewState:
    """What one tab has sent about one run."""

    done: str = ""
    """The id of the last message, by which the script knows that it has arrived."""
    drawn: int = 0
    wants_to_ask: bool = False
    unsaved: list[_Change] = field(default_factory=list)
    fault: str = ""
    is_conflict: bool = False
    audit_steps: list[QuestionKey] = field(default_factory=list)
    """The question of each change in the audit. A verdict moves on, so undo has to know the way back."""


def review_state(scope: Scope) -> ReviewState:
    return per_tab(f"state-{scope.run_id}", ReviewState)


def listen(scope: Scope) -> None:
    """Mounts the script. In a fragment, its messages redraw that fragment alone."""
    view.component("review")(key="review", on_message_change=lambda: _receive(scope, st.session_state.review.message))


def _receive(scope: Scope, sent: str | None) -> None:
    state = review_state(scope)
    if sent is None or (message := msgspec.json.decode(sent, type=_Message)).id == state.done:
        return
    state.done, state.wants_to_ask = message.id, message.ask
    retried = [] if message.unsaved in (None, "discard") else state.unsaved
    again = [_resolved(scope, each, message.unsaved) for each in retried]
    if message.unsaved:
        state.unsaved = []
    if not state.unsaved:
        state.fault = ""
    for change in (*again, *message.changes):
        _save(scope, change, state)
    if message.audit:
        try:
            plan = draw(scope.evaluation(), reviews_of(scope), message.audit.size, message.audit.seed)
            shared().workspace.reviews.plan_audit(scope.evaluation().run, scope.run_id, plan)
        except InputError as error:
            state.fault = explained(error)
    url.arrive(message.query)


def _mine(scope: Scope, question: QuestionKey) -> Review:
    return reviews_of(scope).of(question).mine


def _resolved(scope: Scope, change: _Change, how: str | None) -> _Change:
    if not isinstance(change.edit, SetNote) or how == "retry":
        return change
    shown = _mine(scope, change.question).note
    return _Change(change.question, SetNote(change.edit.value, shown if how == "replace" else None))


def _save(scope: Scope, change: _Change, state: ReviewState) -> None:
    kept, run = shared().workspace.reviews, scope.evaluation().run
    is_audit = bool(url.get("audit"))
    before = _mine(scope, change.question) if is_audit else None
    try:
        if isinstance(change.edit, Undo):
            kept.undo(run, scope.run_id, change.question, in_audit=is_audit)
        else:
            kept.change(run, scope.run_id, change.question, change.edit)
    except InputError as error:
        state.unsaved.append(change)
        state.fault, state.is_conflict = explained(error), isinstance(error, NoteChanged)
        return
    if not is_audit:
        state.audit_steps.clear()  # undo would now take back this change, which the audit doesn't show
    elif isinstance(change.edit, Undo):
        del state.audit_steps[-1:]
    elif _mine(scope, change.question) != before:
        state.audit_steps.append(change.question)


def review_bar(
    scope: Scope,
    result: Result,
    reviews: Reviews,
    suspicions: list[Suspicion] | None = None,
    *,
    blind: bool = False,
    to_undo: QuestionKey | None = None,
) -> Markup:
    """A `blind` bar shows nothing that may tell the grader's verdict, which includes what was said before the audit."""
    said = reviews.of(result.key)
    return view.render(
        "review_bar",
        result=result,
        said=said,
        blind=blind,
        to_undo=to_undo,
        run_id=scope.run_id,
        causes=KINDS,
        known_tags=[] if blind else reviews.tags[:12],
        suspicions=[(REASONS[each.reason], each.detail) for each in suspicions or ()],
    )
