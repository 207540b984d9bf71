"""What did retrieval miss, and what would help?"""

import streamlit as st

from camebench_core.charts.retrieval import recall_figure
from camebench_core.export.advice import standing
from camebench_core.results.advice import TrialResult, advise
from camebench_core.results.evaluation import retrieval_of
from camebench_core.results.retrieval import count_turns, retrieval_summary
from camebench_core.retrieval.measures import MEASURES
from camebench_core.retrieval.misses import MISSED, RETRIEVED
from pages.panels.models import reader_dialog
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import chosen_k, current_scope
from pages.state.shared import shared

scope = current_scope()
run = scope.evaluation().run
evaluation = retrieval_of(run, MEASURES.get(url.get("measure")), chosen_k())
if not evaluation.summary.graded:
    view.dead_end(
        f"{run.name} has no {evaluation.measure}. That needs its benchmark, and rows that say what was retrieved, "
        "as turn_ids, sessions or memory_snippets.",
        ("Read its answers on the Failures page", view.to("failures", measure=None)),
    )
summary = retrieval_summary(evaluation)
with view.progress_bar() as progress:
    advice = advise(evaluation, progress)
kinds = {"missed": (MISSED, summary.missed), "retrieved": (RETRIEVED, summary.retrieved)}


def trial_actions(trial: TrialResult) -> None:
    """Each first keeps the trial as a run."""
    is_kept, is_compared, is_answered = (
        st.button(each) for each in ("Keep as a run", "Compare", "Answer with a reader")
    )
    if not (is_kept or is_compared or is_answered):
        return
    with st.spinner("Keeping"):
        shared().benchmarks.keep_if_started_with(scope.data_id)
        kept = shared().runs.keep_trial(advice, trial, scope.benchmark())
    if not is_answered:
        view.go_to(
            view.to("runs" if is_kept else "compare", run=kept, baseline=scope.run_id, grader=None, swapped=None)
        )
    info = shared().runs.listed(scope.data_id)[kept]
    reader_dialog(info, scope.read(info))


@view.following("trial", "missed", "retrieved", "page")
def trials_and_misses() -> None:
    named = {each.trial.name: each for each in advice.trials}
    trial = (named.get(url.get("trial")) if url.get("trial") else advice.best) or next(iter(advice.tried), None)
    side = next((side for side, (_, turns) in kinds.items() if url.get(side) in turns), "")
    shown = {"evaluation": evaluation, "summary": summary, "advice": advice, "chosen": trial}
    view.show_template(
        "retrieval",
        **shown,
        standing=standing,
        kinds={side: (names, turns, count_turns(turns)) for side, (names, turns) in kinds.items() if turns},
        side=side,
        kind=url.get(side) if side else "",
    )
    if trial and not side:
        with st.container(horizontal=True, vertical_alignment="center", key="run-heading"):
            view.show_template("trial_title", trial=trial)
            trial_actions(trial)
    charts = [
        view.plotted(f"recall-{name}", recall_figure(summary, advice.trials, by_tokens=name == "tokens"))
        for name in (("k", "tokens") if summary.tokens is not None else ("k",))
        if len(summary.curve) > 1 and not side
    ]
    view.show_template(
        "retrieval_details",
        **shown,
        charts=charts,
        title=side and kinds[side][0][url.get(side)],
        page=paged(list(kinds[side][1][url.get(side)].items()), 20) if side else None,
    )


trials_and_misses()
