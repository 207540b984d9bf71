"""Uploading runs: what was recognised is shown before anything is kept."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from camebench_core.files.sources import Uploads, from_uploads
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, counted
from camebench_core.runs.proposals import Grouping
from camebench_core.runs.reading import Preview, previews
from camebench_core.workspace.uploading import Arrival, arrivals_of, shared_settings
from pages.panels.field_roles import field_roles_panel
from pages.panels.uploads import clear_uploads, held_with_uploads, uploads_key
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared


class _Found(NamedTuple):
    arrivals: list[Arrival]
    problems: list[Problem]
    tables: list[Preview]
    fault: InputError | None = None


@dataclass
class _Draft:
    """The user's choices about the files in the boxes, and what was last found with them."""

    fields: dict[str, str] = field(default_factory=dict)
    grouping: Grouping = Grouping.BY_CONTENT
    found: tuple[object, _Found] | None = None


def example_run(benchmark: Benchmark) -> str:
    """A plain run for the first questions of the open data, with made-up answers, to show the format."""
    trajectory = next(iter(benchmark.trajectories.values()))
    rows = (
        {
            "trajectory": trajectory.id,
            "question_id": question.id,
            "prediction": "your system's answer",
            "turn_ids": trajectory.turn_ids[:3],
            "reasoning": "optional",
        }
        for question in trajectory.questions[:3]
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def preview_and_keep(scope: Scope, uploads: Uploads) -> None:
    draft, key = held_with_uploads("run", _Draft), uploads_key("run")
    with st.container():
        arrivals, problems, tables, fault = _found(scope, uploads, draft)
        keepable = [each for each in arrivals if each.can_be_kept]
        if fault:
            view.notice(explained(fault), "error")
        elif len(arrivals) == 1:
            view.show_template("run_preview", arrival=arrivals[0], problems=problems)
        else:
            view.show_template("runs_preview", arrivals=arrivals, problems=problems, shared=shared_settings(arrivals))
        earlier = {each.id: info for each in keepable if (info := scope.listed_runs.get(each.id)) and info.kept}
        if changes := [each.change_to(earlier[each.id]) for each in keepable if each.id in earlier]:
            view.notice("\n".join(changes))
    names = {each.id: earlier[each.id].name if each.id in earlier else each.proposal.name for each in keepable}
    is_single = len(arrivals) == len(keepable) == 1
    with st.container(horizontal=True, vertical_alignment="bottom" if is_single else "center"):
        if is_single:
            ((only, proposed),) = names.items()
            names[only] = st.text_input("Name", proposed, key=f"name-{key}-{proposed}", width=360).strip() or proposed
        label = "Keep this run" if len(keepable) == 1 else f"Keep these {len(keepable)} runs"
        is_kept = bool(keepable) and st.button(label, type="primary")
        st.button("Discard", on_click=clear_uploads, args=("run",))
        _regrouping_box(arrivals, draft, key)
    if is_kept:
        _keep(scope, keepable, names)
    field_roles_panel(tables, draft.fields, key, is_needed=not keepable)


def _found(scope: Scope, uploads: Uploads, draft: _Draft) -> _Found:
    """Reads the files again only when a choice has changed, and not for each keystroke in the name."""
    benchmark, fields = scope.benchmark(), dict(draft.fields)
    choices = (scope.data_id, fields, draft.grouping)
    if draft.found is None or draft.found[0] != choices:
        tables: list[Preview] = []
        try:
            with view.progress_bar() as progress, st.spinner("Reading"):
                tables = previews(from_uploads(uploads), fields, benchmark)
                found = _Found(
                    *arrivals_of(uploads, fields, draft.grouping, scope.data_id, benchmark, progress), tables
                )
        except InputError as error:
            found = _Found([], [], tables, error)
        draft.found = (choices, found)
    return draft.found[1]


def _regrouping_box(arrivals: list[Arrival], draft: _Draft, key: str) -> None:
    """Offers the other way to see the files: several runs as one, or one run of several tables as several."""
    if draft.grouping is not Grouping.BY_CONTENT:
        other = draft.grouping
    elif len({each.proposal.files for each in arrivals}) > 1:
        other = Grouping.ONE_RUN
    elif len(arrivals) == 1 and sum(bool(each.roles) for each in arrivals[0].proposal.read.readings) > 1:
        other = Grouping.RUN_PER_FILE
    else:
        return

    def switch() -> None:
        draft.grouping = Grouping.BY_CONTENT if draft.grouping is other else other

    label = "These files are one run" if other is Grouping.ONE_RUN else "Each file is a run of its own"
    st.checkbox(label, draft.grouping is other, key=f"grouping-{key}-{other.name}", on_change=switch)


def _keep(scope: Scope, arrivals: list[Arrival], names: dict[str, str]) -> None:
    """After a failure, such as a full disk, the files stay in their boxes for another try."""
    kept: list[str] = []
    try:
        with view.progress_bar() as progress, st.spinner("Keeping"):
            if any(each.is_about_the_data for each in arrivals):
                shared().benchmarks.keep_if_started_with(scope.data_id)
            for arrival in arrivals:
                progress(len(kept) / len(arrivals), f"Keeping {names[arrival.id]}")
                kept.append(arrival.keep(shared().runs, names[arrival.id]))
    except InputError as error:
        before = f" {counted(len(kept), 'run')} of {len(arrivals)} had been kept by then." if kept else ""
        view.notice(explained(error) + before, "error")
        return
    clear_uploads("run")
    url.go({"run": kept[0]}, keep=("data",))
    st.rerun()
