"""Why did it get this one wrong?"""

import streamlit as st

from camebench_core.results.evaluation import Result
from camebench_core.reviews.suspects import Suspects
from pages.panels.audit import audit_screen
from pages.panels.failure import failure_detail
from pages.panels.failure_filters import PARAMETERS, Filters
from pages.panels.failure_list import FOLLOWED, asked_for, show_list
from pages.panels.review import review_bar
from pages.panels.run_actions import question_downloads
from pages.render import view
from pages.state import url
from pages.state.reviews import reviews_of
from pages.state.scope import current_scope

scope = current_scope()
evaluation = scope.measured()
if url.get("audit"):
    audit_screen()
    st.stop()

with view.progress_bar() as progress:
    for done, result in enumerate(evaluation.results):
        if result.stage and result.causes:
            progress(done / len(evaluation.results), "Diagnosing")
all_scores = scope.all_scores()
others = [(info.name, each) for info, each in all_scores if not isinstance(each, str) and info.id != scope.run_id]
suspects = Suspects(scope.evaluation(), scope.other_gradings(), others)
filters = Filters(scope, suspects)


def selection(listed: list[Result]) -> Result | None:
    """The URL's question; else the first that is listed, in the URL's trajectory if it has any."""
    if url.get("question"):
        return asked_for(evaluation)
    trajectory = "" if url.get("suspect") else url.get("trajectory")
    return next((result for result in listed if result.key.trajectory == trajectory), next(iter(listed), None))


@view.following(*FOLLOWED, *PARAMETERS)
def list_and_detail() -> None:
    reviews = reviews_of(scope)
    listed, detail = filters.listed(reviews), None
    if selected := selection(listed):
        key = selected.key
        url.resolve("failures", data=scope.data_id, run=scope.run_id, trajectory=key.trajectory, question=key.id)
        answer = scope.evaluation().by_key[key]
        bar = review_bar(scope, answer, reviews, suspects.of(answer))
        detail = bar + failure_detail(scope, selected, all_scores)
    queue = "suspects" if url.get("suspect") else "failures"
    show_list(scope, listed, selected, reviews, detail, queue, filters.controls(reviews), filters.chips(reviews))


def export() -> None:
    reviews = reviews_of(scope)
    st.caption(f"The {len(filters.listed(reviews)):,} listed, with scores, causes and reviews.")
    question_downloads(evaluation, filters.listed(reviews), reviews)


list_and_detail()
view.menu("Export", "export-listed", export)
