"""The user's review of one question."""

import streamlit as st

from camebench_core.diagnosis.outcome import KINDS
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Result
from camebench_core.results.reviews import Review, Reviews, review_key
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.shared import shared


@st.dialog("Review this question")
def review_dialog(run_id: str, result: Result, reviews: Reviews) -> None:
    workspace, key = shared().workspace, review_key(result)
    review = reviews.get(key, Review())
    view.notice(
        f"{result.question.text or result.key.id}\nYour review is shown beside the grader's figures and never "
        "replaces them."
    )
    with st.form(f"review-{key}-{hash(review)}", border=False):
        score = st.number_input("Corrected score, from 0 to 1", 0.0, 1.0, review.score, 0.25, placeholder="As graded")
        kinds = list(KINDS)
        cause = st.selectbox(
            "Cause",
            kinds,
            kinds.index(review.cause) if review.cause in kinds else None,
            KINDS.__getitem__,
            placeholder="As diagnosed",
        )
        gold_looks_wrong = st.checkbox("Gold looks wrong", review.gold_looks_wrong)
        note = st.text_area("Note", review.note, height=80)
        with st.container(horizontal=True):
            save = st.form_submit_button("Save review", type="primary")
            undo = st.form_submit_button("Undo last save", disabled=key not in reviews)
    try:
        if save:
            workspace.reviews.save(run_id, key, Review(score, cause or "", gold_looks_wrong, note.strip()))
        elif undo:
            workspace.reviews.undo(run_id, key)
    except InputError as error:
        view.notice(explained(error), "error")
    else:
        if save or undo:  # stay on this question, even if the review takes it out of the filter
            url.go({"trajectory": result.key.trajectory, "question": result.key.id})
            st.rerun()
