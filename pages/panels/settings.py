"""Editing the runs' settings, all in one grid."""

from collections.abc import Sequence

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.settings import typed, written
from pages.render import view
from pages.state.shared import shared

_RUN = " run"
"""No setting has this name, since theirs are stripped."""


@st.dialog("Settings of the runs", width="large")
def settings_dialog(runs: Sequence[ScoredRun]) -> None:
    added = st.text_input("More settings, by name", placeholder="k, seed")
    known = (name for run in runs for name in run.settings)
    names = list(dict.fromkeys((*known, *filter(None, map(str.strip, added.split(","))))))
    saved = [{name: written(value) for name, value in run.settings.items()} for run in runs]
    # A new column starts the grid afresh, so what was typed so far is carried over.
    grid = st.session_state.setdefault("settings-grid", {"names": None, "edited": saved})
    if grid["names"] != names:
        rows = [
            {_RUN: run.name, **{name: row.get(name) or "" for name in names}}
            for run, row in zip(runs, grid["edited"], strict=True)
        ]
        grid.update(names=names, rows=rows)
    columns = {_RUN: st.column_config.Column(width="medium", disabled=True, pinned=True)}
    grid["edited"] = st.data_editor(grid["rows"], column_config=columns, hide_index=True, key=f"settings-{names}")
    st.caption("Double-click a cell to change it, or paste from a spreadsheet. An empty cell is no setting.")
    if st.button("Save", type="primary"):
        changed = {}
        for run, before, row in zip(runs, saved, grid["edited"], strict=True):
            texts = {name: text for name in names if (text := (row[name] or "").strip())}
            if texts != before:
                changed[run.id] = {name: typed(text) for name, text in texts.items()}
        with view.showing_errors():
            shared().workspace.runs.set_settings(changed)
            st.rerun()


def edit_settings(runs: Sequence[ScoredRun]) -> None:
    st.session_state.pop("settings-grid", None)
    settings_dialog(runs)
