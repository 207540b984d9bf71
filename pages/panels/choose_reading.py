"""Asks which reading is right, where a run's files allow several."""

from collections.abc import Sequence

import streamlit as st

from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.services.readings import Choice, choices_of
from pages.render import view
from pages.state.scope import Scope
from pages.state.shared import shared


def chosen_reading(doubt: Ambiguous, choices: Sequence[Choice], key: str) -> Choice | None:
    view.show_template("reading_question", file=doubt.problem.file, question=doubt.fault)
    chosen = None
    for number, choice in enumerate(choices):
        shown, button = st.container(border=True).columns([6, 1], vertical_alignment="center")
        with shown:
            view.show(f"reading-{number}", view.render("reading_choice", choice=choice))
        if button.button("Use this reading", key=f"reading-{key}-{number}"):
            chosen = choice
    return chosen


def ask_about_kept_run(scope: Scope) -> None:
    """Ends the page. The run keeps its id, and with it its reviews and links."""
    if isinstance(doubt := scope.faults.get("run"), Ambiguous):
        if choice := chosen_reading(doubt, choices_of(doubt), scope.run_id):
            shared().runs.choose_reading(scope.listed_runs[scope.run_id], choice.fields)
            st.rerun()
        st.stop()
