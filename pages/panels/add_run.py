"""Uploading runs: what was recognised is shown before anything is kept."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from camebench_core.experiments.selection import select_runs
from camebench_core.files.sources import Uploads, from_uploads
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, counted, some_of
from camebench_core.runs.discovery import Grouping
from camebench_core.runs.reading import Preview, is_data, previews
from camebench_core.services.upload import (
    UploadedBenchmark,
    UploadedRun,
    benchmark_among,
    shared_settings,
    uploaded_runs,
)
from camebench_core.workspace.runs import RunInfo
from pages.panels.choose_reading import chosen_reading
from pages.panels.field_roles import field_roles_panel
from pages.panels.uploads import clear_uploads, read_once, refuse_uploads, uploads_key
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.memo import per_tab
from pages.state.scope import Scope
from pages.state.shared import shared


class _Found(NamedTuple):
    uploaded: list[UploadedRun]
    problems: list[Problem]
    tables: list[Preview]
    fault: InputError | None
    dropped: UploadedBenchmark | None


@dataclass
class _Draft:
    """The user's choices about the files in the boxes."""

    fields: dict[str, str] = field(default_factory=dict)
    grouping: Grouping = Grouping.BY_CONTENT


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
    key = uploads_key("run")
    draft = per_tab("run-draft", _Draft, key)
    choices = (scope.data_id, dict(draft.fields), draft.grouping)
    with st.container():
        uploaded, problems, tables, fault, dropped = read_once("run", lambda: _read(uploads, scope, draft), choices)
        keepable = [each for each in uploaded if each.can_be_kept]
        if dropped and dropped.fingerprint != scope.benchmark().fingerprint:
            _offer_benchmark(dropped, has_runs=not (fault and is_data(fault)))
        if fault:
            view.notice(str(fault) if dropped and is_data(fault) else explained(fault), "error")
        unclear = next((each for each in uploaded if each.doubt), None)
        choice = (
            unclear and unclear.doubt and chosen_reading(unclear.doubt, unclear.choices, f"{key}-{len(draft.fields)}")
        )
        if unclear and choice:
            is_alone = len({each.found.files for each in uploaded}) == 1
            draft.fields.update(choice.fields if is_alone else unclear.for_its_files(choice.fields))
            st.rerun()
        if len(uploaded) == 1 and not unclear:
            view.show_template("run_preview", upload=uploaded[0], problems=problems)
        elif len(uploaded) > 1:
            view.show_template("runs_preview", uploaded=uploaded, problems=problems, shared=shared_settings(uploaded))
        earlier = {each.id: info for each in keepable if (info := scope.listed_runs.get(each.id)) and info.kept}
        if changes := [each.change_to(earlier[each.id]) for each in keepable if each.id in earlier]:
            view.notice("\n".join(changes))
    names = {each.id: earlier[each.id].name if each.id in earlier else each.found.name for each in keepable}
    is_single = len(uploaded) == len(keepable) == 1
    with st.container(horizontal=True, vertical_alignment="bottom" if is_single else "center"):
        if is_single:
            ((only, found),) = names.items()
            names[only] = st.text_input("Name", found, key=f"name-{key}-{found}", width=360).strip() or found
        replaced = _namesakes(scope, keepable, names)
        label = "Keep this run" if len(keepable) == 1 else f"Keep these {len(keepable)} runs"
        is_kept = bool(keepable) and st.button(label, type="primary")
        is_replacing = bool(replaced) and st.button(f"Replace the kept run{'s' * (len(replaced) > 1)}")
        st.button("Discard", on_click=clear_uploads, args=("run",))
        _regrouping_box(uploaded, draft, key)
    if replaced:
        listed = some_of([f"“{info.name}”" for info in replaced.values()])
        view.notice(
            f"Already kept under the same name or settings: {listed}. Replacing keeps the reviews of unchanged answers."
        )
    if is_kept or is_replacing:
        _keep(scope, keepable, names, replaced if is_replacing else {})
    field_roles_panel(tables, draft.fields, key, is_needed=not keepable and not unclear)


def _read(uploads: Uploads, scope: Scope, draft: _Draft) -> _Found:
    benchmark, fields = scope.benchmark(), dict(draft.fields)
    tables: list[Preview] = []
    with view.progress_bar() as progress, st.spinner("Reading"):
        try:
            files = from_uploads(uploads)
        except InputError as error:
            st.session_state["adding-runs"] = True
            refuse_uploads("run", error)
        try:
            tables = previews(files, fields, benchmark)
            uploaded, problems = uploaded_runs(uploads, fields, draft.grouping, benchmark, progress)
        except InputError as error:
            return _Found([], [], tables, error, benchmark_among(uploads, [], progress))
        return _Found(uploaded, problems, tables, None, benchmark_among(uploads, uploaded, progress))


def _offer_benchmark(dropped: UploadedBenchmark, *, has_runs: bool) -> None:
    """The files stay in their boxes, so that the preview continues with the new data."""
    with st.container(horizontal=True, vertical_alignment="center"):
        is_wanted = st.button("Open the benchmark in these files", type="primary")
        view.notice("These files hold a benchmark that isn't open.")
    if is_wanted:
        with view.showing_errors():
            with view.progress_bar() as progress, st.spinner("Opening"):
                opened = shared().benchmarks.add_uploads(dropped.uploads(), progress)
            if not has_runs:
                clear_uploads("run")
            url.go({"data": opened}, keep=())


def _regrouping_box(uploaded: list[UploadedRun], draft: _Draft, key: str) -> None:
    """Offers the other way to see the files: several runs as one, or one run of several tables as several."""
    if draft.grouping is not Grouping.BY_CONTENT:
        other = draft.grouping
    elif len({each.found.files for each in uploaded}) > 1:
        other = Grouping.ONE_RUN
    elif len(uploaded) == 1 and sum(bool(each.roles) for each in uploaded[0].found.read.readings) > 1:
        other = Grouping.RUN_PER_FILE
    else:
        return

    def switch() -> None:
        draft.grouping = Grouping.BY_CONTENT if draft.grouping is other else other

    label = "These files are one run" if other is Grouping.ONE_RUN else "Each file is a run of its own"
    st.checkbox(label, draft.grouping is other, key=f"grouping-{key}-{other.name}", on_change=switch)


def _namesakes(scope: Scope, uploaded: list[UploadedRun], names: dict[str, str]) -> dict[str, RunInfo]:
    """By upload. A run that is being uploaded again is no other's to replace."""
    kept = [info for info in scope.listed_runs.values() if info.id not in names]
    settings = shared().runs.given_settings()
    return {each.id: info for each in uploaded if (info := each.namesake_among(kept, settings, names[each.id]))}


def _keep(scope: Scope, uploaded: list[UploadedRun], names: dict[str, str], replaced: dict[str, RunInfo]) -> None:
    """After a failure, such as a full disk, the files stay in their boxes for another try."""
    kept: list[str] = []
    try:
        with view.progress_bar() as progress, st.spinner("Keeping"):
            if any(each.is_about_the_data for each in uploaded):
                shared().benchmarks.keep_if_started_with(scope.data_id)
            for upload in uploaded:
                progress(len(kept) / len(uploaded), f"Keeping {names[upload.id]}")
                kept.append(upload.keep(shared().runs, names[upload.id]))
                if upload.id in replaced:  # only now, so that its reviews have a run that holds their answers
                    shared().runs.delete(replaced[upload.id].id)
    except InputError as error:
        before = f" {counted(len(kept), 'run')} of {len(uploaded)} had been kept by then." if kept else ""
        view.notice(explained(error) + before, "error")
        return
    clear_uploads("run")
    selection = select_runs([each for each in scope.scored_runs() if each.id in kept]) if len(kept) > 1 else None
    if selection and len(selection.grid.runs) > 1:
        view.go_to(url.href("experiments", {"data": [scope.data_id], "run": [selection.grid.runs[0].id]}))
    url.go({"run": kept[0]}, keep=("data",))
