"""How did my run do?"""

from functools import partial

import streamlit as st
from markupsafe import Markup

from camebench_core.results.advice import advice_for
from camebench_core.results.cost import mean_cost
from camebench_core.results.findings import disagreements, findings_of
from camebench_core.results.retrieval import retrieval_figures
from camebench_core.retrieval.measures import only_retrieves
from camebench_core.reviews.facets import facets_with, reviewed_losses
from camebench_core.reviews.review import NO_REVIEWS, reviewed_figures
from camebench_core.services.score_cache import IN_DOUBT
from pages.panels.add_run import example_run, preview_and_keep
from pages.panels.choose_reading import ask_about_kept_run
from pages.panels.models import judge_run, reader_button
from pages.panels.run_actions import rename_or_delete, run_downloads
from pages.panels.run_reviews import review_exchange, review_summary
from pages.panels.uploads import has_uploads, show_refusal, upload_boxes
from pages.render import view
from pages.render.remedies import explained
from pages.state.reviews import reviews_of
from pages.state.scope import current_scope
from pages.state.shared import shared

scope = current_scope()
benchmark = scope.benchmark()


def all_runs() -> Markup:
    """Those about this data come first."""
    all_scores, selected = scope.all_scores(), scope.ids.get("run")
    all_scores.sort(key=lambda pair: 2 if isinstance(pair[1], str) else not pair[1].questions.has_turns)
    return view.render(
        "all_runs",
        all_scores=all_scores,
        selected=selected,
        own=next((scores for info, scores in all_scores if info.id == selected and not isinstance(scores, str)), None),
        data_id=scope.data_id,
        in_doubt=IN_DOUBT,
        data_names=shared().benchmarks.names(),
    )


with st.container(horizontal=True, key="page-actions"):
    if scope.runs and st.button("Add runs"):
        st.session_state["adding-runs"] = not st.session_state.get("adding-runs")
    view.menu("Share reviews", "share-reviews", review_exchange)

if not scope.runs or st.session_state.get("adding-runs") or has_uploads("run"):
    with st.container(horizontal=True, vertical_alignment="bottom", key="add-run"):
        uploads = upload_boxes(
            "run", "Drop runs here: JSONL, JSON, CSV, Excel or a zip", "Or a folder of one run or many"
        )
        st.download_button("Example file", lambda: example_run(benchmark), "example-run.jsonl", on_click="ignore")
    show_refusal("run")
    if uploads:
        st.session_state["adding-runs"] = False
        preview_and_keep(scope, uploads)
        st.stop()

info, run = scope.listed_runs.get(scope.ids.get("run", "")), scope.runs.get("run")
reviews = reviews_of(scope) if run else NO_REVIEWS
if info:
    with st.container(horizontal=True, vertical_alignment="center", key="run-heading"):
        view.show_template("run_title", name=info.name, evaluation=scope.measured() if run else None)
        if run:
            if not only_retrieves(run) and st.button("Grade with an LLM"):
                judge_run(info, run)
            reader_button(scope, info, run)
            view.menu("Export", "export-run", lambda: run_downloads(scope.measured(), reviews, benchmark))
        if info.kept:
            view.menu("Rename or delete", f"manage-{info.id}", partial(rename_or_delete, scope, info))

ask_about_kept_run(scope)
if not run:
    view.show_template("no_run", message=explained(scope.faults["run"]), run_table=all_runs())
    st.stop()

evaluation = scope.measured()
reviews = NO_REVIEWS if evaluation.retrieval else reviews
cost, reviewed = mean_cost(result.cost for result in evaluation.results), reviewed_figures(evaluation, reviews)
tiles = partial(view.render, "runs_figures", evaluation=evaluation, cost=cost, reviewed=reviewed, retrieval={})
with view.waiting("Diagnosing", scope.data_id, scope.run_id, evaluation.grader.id, meanwhile=tiles):
    findings, retrieval, run_table = findings_of(evaluation), retrieval_figures(evaluation), all_runs()
view.show("runs_figures", tiles(retrieval=retrieval))
opening = st.container()
view.show_template(
    "runs",
    evaluation=evaluation,
    findings=findings,
    losses={
        **findings.losses,
        **{facet: reviewed_losses(evaluation.results, facet, reviews) for facet in ("cause", "tag")},
    },
    facets=facets_with(reviews),
    review_summary=review_summary(scope) if not evaluation.retrieval or reviews_of(scope).questions else "",
    run_table=run_table,
)
graders = [] if evaluation.retrieval else scope.other_gradings()
with opening:  # last, since the first visit waits here for the trials
    with view.progress_bar() as progress:
        advice = advice_for(evaluation, progress)
    view.show_template(
        "runs_findings",
        evaluation=evaluation,
        benchmark=benchmark,
        findings=findings,
        advice=advice,
        other_graders=[(other, *disagreements(evaluation, other)) for other in graders],
    )
