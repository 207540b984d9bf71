"""Keeping a retrieval trial, to compare it or to have it answered."""

import streamlit as st

from camebench_core.results.advice import Advice, TrialResult
from camebench_core.services.trials import keep_trial
from pages.panels.reader import open_reader_dialog
from pages.render import view
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared


def trial_actions(scope: Scope, advice: Advice, trial: TrialResult) -> None:
    pressed = [st.button(label) for label in ("Keep as a run", "Compare", "Answer with a reader")]
    if not any(pressed):
        return
    catalog, benchmark = shared().runs, scope.benchmark()
    with st.spinner("Keeping"):
        shared().benchmarks.keep_if_started_with(scope.data_id)
        kept = keep_trial(catalog, advice, trial, scope.data_id, benchmark)
    is_kept, is_compared, _ = pressed
    query = url.changed(url.links().scope, {"run": kept, "baseline": scope.run_id, "grader": None, "swapped": None})
    if is_kept or is_compared:
        view.go_to(url.href("runs" if is_kept else "compare", query))
    info = catalog.listed(scope.data_id)[kept]
    open_reader_dialog(info, catalog.get(info, scope.data_id, benchmark))
