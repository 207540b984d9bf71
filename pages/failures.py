"""Why did it get this one wrong?"""

import streamlit as st

from camebench_core.results.evaluation import FAILED, Result
from camebench_core.results.facets import FACETS, REVIEW_STATES, grouped, select
from camebench_core.results.findings import differ
from camebench_core.results.reviews import review_of
from pages.panels.failure import changed_since, failure_detail
from pages.panels.run_actions import question_downloads
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.reviewing import reviews_of
from pages.state.scope import current_scope

RESETS = ["question", "turn", "page"]
WITH_A_BOX = {"type": "Type", "within": "Trajectory", "stage": "Stage", "cause": "Main cause"}

scope = current_scope()
evaluation, reviews = scope.evaluation(), reviews_of(scope)

filters = st.container(horizontal=True, vertical_alignment="bottom", key="filters")
with st.container(key="working"), st.spinner("Diagnosing"):
    groups = {facet: grouped(evaluation, facet) for facet in ("status", *WITH_A_BOX)}
with filters:
    status = url.choose(
        "Status",
        "status",
        ["failed", "all", *groups["status"]],
        "failed" if evaluation.summary.graded else "all",
        resets=RESETS,
    )
    for facet, label in WITH_A_BOX.items():
        url.choose(label, facet, {value: FACETS[facet].name(value) for value in groups[facet]}, resets=RESETS)
    url.choose("Review", "review", REVIEW_STATES, resets=RESETS)
    query = url.search_box("Search", "Any text", resets=RESETS)

chosen = {facet: url.get_all(facet) for facet in (*FACETS, "review", "tag")} | {
    "status": {"failed": FAILED, "all": ()}.get(status, (status,))
}
rival = scope.graded["run"].get(url.get("disagree"))
baseline = scope.listed_runs.get(url.get("baseline")) if url.get("changed") else None
changed = changed_since(scope, baseline) if baseline else None
listed = [
    result
    for result in select(evaluation, chosen, query, reviews)
    if (changed is None or result.key in changed) and (not rival or differ(evaluation, rival, result.key))
]


def selection() -> Result | None:
    """The URL's question, listed or not; else the first that is listed, in the URL's trajectory if it has any."""
    trajectory, asked = url.get("trajectory"), url.get("question")
    if asked:
        return next(
            (
                result
                for result in evaluation.results
                if result.key.id == asked and trajectory in ("", result.key.trajectory)
            ),
            None,
        )
    return next((result for result in listed if result.key.trajectory == trajectory), next(iter(listed), None))


with filters, st.popover("Export"):
    st.caption(f"The {len(listed):,} listed, with scores, causes and reviews.")
    question_downloads(evaluation, listed, reviews)


@view.following("trajectory", "question", "turn", "page")
def list_and_detail() -> None:
    selected = selection()
    at = listed.index(selected) if selected in listed else None
    if selected:
        url.resolve(
            "failures",
            data=scope.data_id,
            run=scope.run_id,
            trajectory=selected.key.trajectory,
            question=selected.key.id,
        )
    view.show_template(
        "failures",
        evaluation=evaluation,
        page=paged(listed, 50, at),
        selected=selected,
        at=at,
        neighbours=(listed[at - 1] if at else None, next(iter(listed[0 if at is None else at + 1 :]), None)),
        asked=url.get("question"),
        extra_filters=[
            (facet, value) for facet in FACETS if facet not in ("status", "type", "stage") for value in chosen[facet]
        ],
        rival=rival,
        baseline=baseline,
        is_reviewed=lambda result: review_of(result, reviews) is not None,
        detail=failure_detail(scope, selected, review_of(selected, reviews)) if selected else None,
    )


list_and_detail()
