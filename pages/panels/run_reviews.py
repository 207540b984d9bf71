"""What reviews add to a run's figures, and their way to and from other workspaces."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from camebench_core.problems import InputError, counted
from camebench_core.reviews.audit import audit_of, audits_of, between_reviewers
from camebench_core.reviews.facets import reviewed_groups
from camebench_core.reviews.import_export import as_review_file, import_summary, read_review_file
from camebench_core.reviews.matching import questions_of
from camebench_core.reviews.review import EMPTY, without_doubted
from camebench_core.text.words import shorten
from pages.panels.run_actions import download
from pages.render import view
from pages.render.remedies import explained
from pages.state.reviews import reviews_of, reviews_of_other_runs
from pages.state.scope import Scope
from pages.state.shared import shared


def review_summary(scope: Scope) -> Markup:
    evaluation, reviews = scope.evaluation(), reviews_of(scope)
    said = reviews.questions.values()
    names = {info.name for info in scope.listed_runs.values()} - {evaluation.run.name}
    waiting = [
        saved
        for saved in reviews_of_other_runs(scope)
        if saved.review != EMPTY and saved.run_name not in names
        if saved not in reviews.unmatched and not questions_of(saved, evaluation.run, scope.run_id)
    ]
    audits = audits_of(evaluation, reviews)
    return view.render(
        "review_summary",
        evaluation=evaluation,
        reviews=reviews,
        states={
            "reviewed": sum(each.is_reviewed for each in said),
            "reviewers differ": sum(each.reviewers_differ for each in said),
            "earlier answer": sum(bool(each.earlier) for each in said),
        },
        tags=reviewed_groups(evaluation, "tag", reviews) if reviews.tags else {},
        audit=audit_of(evaluation, reviews),
        audits=audits,
        between=between_reviewers(audits),
        undoubted=without_doubted(evaluation, reviews),
        waiting=waiting,
    )


def review_exchange() -> None:
    kept = shared().workspace.reviewers
    try:
        name = st.text_input("Your name in the file", (before := kept.own_name()), placeholder="Optional").strip()
        if name != before:
            kept.rename(name)
        imported = kept.imported()
    except InputError as error:
        view.notice(explained(error), "error")
        return
    download("Export reviews", "reviews", ".jsonl", lambda: as_review_file(kept.export()))
    st.caption("Of all runs: ids, hashes and your own words, and no benchmark text.", width=300)
    st.file_uploader("Import reviews", key="reviews-file", on_change=_change, args=(_import,), width=300)
    message, level = st.session_state.get("reviews-changed", (None, "info"))
    if message:
        view.notice(message, level)
    for each in imported:
        st.text(f"{counted(each.reviews, 'review')} by {shorten(each.name, 30)}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Remove", f"remove-{each.id}", on_click=_change, args=(kept.remove, each.id))
            if st.checkbox("I made these", key=f"mine-{each.id}"):  # claiming can't be undone
                st.button("Claim as mine", f"claim-{each.id}", on_click=_change, args=(kept.claim, each.id))


def _change(change: Callable[..., str | None], *arguments: str) -> None:
    """In a callback, so that the page that follows already shows the change, and what it has to say."""
    try:
        st.session_state["reviews-changed"] = change(*arguments), "info"
    except InputError as error:
        st.session_state["reviews-changed"] = explained(error), "error"


def _import() -> str | None:
    if not (upload := st.session_state["reviews-file"]):
        return None
    given = read_review_file(upload.name, upload.getvalue())
    return import_summary(given.reviews, shared().workspace.reviewers.receive(given))
