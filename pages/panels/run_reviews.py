"""What reviews add to a run's figures, and their way to and from other workspaces."""

import streamlit as st
from markupsafe import Markup

from camebench_core.problems import InputError
from camebench_core.reviews.audit import audit_of
from camebench_core.reviews.facets import reviewed_groups
from camebench_core.reviews.file import as_review_file, import_summary, read_review_file
from camebench_core.reviews.review import EMPTY, questions_of, without_doubted
from pages.render import view
from pages.render.remedies import explained
from pages.state.reviews import current_reviews, reviews_of
from pages.state.scope import Scope
from pages.state.shared import shared


def review_summary(scope: Scope) -> Markup:
    evaluation, reviews = scope.evaluation(), reviews_of(scope)
    said = reviews.questions.values()
    names = {info.name for info in scope.listed_runs.values()} - {evaluation.run.name}
    waiting = [
        saved
        for saved in current_reviews()
        if saved.review != EMPTY and saved.run_id not in scope.listed_runs and saved.run_name not in names
        if saved not in reviews.strays and not questions_of(saved, evaluation.run, scope.run_id)
    ]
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
        undoubted=without_doubted(evaluation, reviews),
        waiting=waiting,
    )


def review_exchange() -> None:
    """Belongs in a popover that runs only while it is open."""
    kept = shared().workspace.reviews
    try:
        name = st.text_input("Your name in the file", (before := kept.reviewer()[1]), placeholder="Optional").strip()
        if name != before:
            kept.name_reviewer(name)
    except InputError as error:
        view.notice(explained(error), "error")
        return
    st.download_button(
        "Export reviews",
        lambda: as_review_file(kept.signed()),
        "reviews.jsonl",
        "application/octet-stream",
        on_click="ignore",
        width="stretch",
    )
    st.caption("Of all runs: ids, hashes and your own words, and no benchmark text.", width=300)
    st.file_uploader("Import reviews", key="reviews-file", on_change=_import, width=300)
    if st.session_state.get("reviews-file") and (outcome := st.session_state.get("reviews-imported")):
        view.notice(*outcome)


def _import() -> None:
    """In a callback, so that the page that follows already shows the new reviews."""
    if upload := st.session_state["reviews-file"]:
        try:
            given = read_review_file(upload.name, upload.getvalue())
            outcome = (import_summary(given, shared().workspace.reviews.receive(given)), "info")
        except InputError as error:
            outcome = (explained(error), "error")
        st.session_state["reviews-imported"] = outcome
