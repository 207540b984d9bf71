"""What did retrieval miss, and what would help?"""

import streamlit as st

from camebench_core.charts.retrieval import recall_figure
from camebench_core.export.advice import standing
from camebench_core.results.advice import advise
from camebench_core.results.evaluation import retrieval_of
from camebench_core.results.retrieval import count_turns, retrieval_summary
from camebench_core.retrieval.measures import MEASURES
from camebench_core.retrieval.misses import MISSED, RETRIEVED
from pages.panels.trial_actions import trial_actions
from pages.render import view
from pages.state import url
from pages.state.measure import chosen_k
from pages.state.paging import paged
from pages.state.scope import current_scope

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


@view.following("trial", "missed", "retrieved", "page")
def trials_and_misses() -> None:
    trial = next(
        (each for each in advice.trials if each.trial.name == url.get("trial")), next(iter(advice.tried), None)
    )
    trial = trial if url.get("trial") else advice.best or trial
    side = next((side for side, (_, turns) in kinds.items() if url.get(side) in turns), "")
    view.show_template(
        "retrieval",
        evaluation=evaluation,
        summary=summary,
        advice=advice,
        chosen=trial,
        standing=standing,
        kinds={side: (names, turns, count_turns(turns)) for side, (names, turns) in kinds.items() if turns},
        side=side,
        kind=url.get(side) if side else "",
    )
    if trial and not side:
        with st.container(horizontal=True, vertical_alignment="center", key="run-heading"):
            view.show_template("trial_title", trial=trial)
            trial_actions(scope, advice, trial)
    charts = [
        view.plotted(f"recall-{name}", recall_figure(summary, advice.trials, by_tokens=name == "tokens"))
        for name in (("k", "tokens") if summary.tokens is not None else ("k",))
        if len(summary.curve) > 1 and not side
    ]
    view.show_template(
        "retrieval_details",
        evaluation=evaluation,
        summary=summary,
        advice=advice,
        chosen=trial,
        charts=charts,
        title=side and kinds[side][0][url.get(side)],
        page=paged(list(kinds[side][1][url.get(side)].items()), 20) if side else None,
    )


trials_and_misses()
