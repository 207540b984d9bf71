"""Uploading a run: what was recognised is shown before anything is kept."""

import json
from dataclasses import replace

import streamlit as st

from camebench_core.files.fields import as_text
from camebench_core.files.sources import SourceFile, Uploads, from_uploads
from camebench_core.formats.table.roles import ROLES, guess_roles
from camebench_core.grading.offline import offline_grader
from camebench_core.model import Benchmark
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import first_table, read_run
from camebench_core.workspace.kept_runs import run_id
from pages.panels.uploads import clear_uploads
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared

_NO_FIELD = "(none)"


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
    benchmark, upload_id = scope.benchmark(), run_id(uploads, {})
    summary, actions = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    try:
        files = from_uploads(uploads)
        fields = _field_mapping(files, upload_id)
        with st.spinner("Reading the run"):
            run = join(read_run(files, fields), benchmark)
    except InputError as error:
        with summary:
            view.notice(explained(error), "error")
    else:
        with summary, st.spinner("Grading"):
            view.show_template("run_preview", run=run, evaluation=Evaluation(run, offline_grader("auto", run)))
        if (earlier := scope.listed_runs.get(run_id(uploads, fields))) and earlier.kept:
            with summary:
                view.notice(
                    f"These files are already kept as “{earlier.name}”. Keeping them again changes only the name."
                )
        name = actions.text_input("Name", earlier.name if earlier else run.name, key=f"name-{upload_id}", width=360)
        if actions.button("Keep this run", type="primary"):
            kept = shared().runs.keep(
                uploads, fields, replace(run, name=name.strip() or run.name), scope.data_id, benchmark
            )
            shared().benchmarks.keep_if_started_with(scope.data_id)
            clear_uploads("run")
            url.go({"run": kept}, keep=("data",))
            st.rerun()
    actions.button("Discard", on_click=clear_uploads, args=("run",))


def _field_mapping(files: list[SourceFile], upload_id: str) -> dict[str, str]:
    """The roles that the user gave differently from our guess."""
    if (table := first_table(files)) is None:
        return {}
    name, rows = table
    names = list(dict.fromkeys(field for row in rows for field in row.cells))[:200]
    guessed = guess_roles(names, {})
    recognised = not guessed.keys().isdisjoint(("question_id", "question")) and not guessed.keys().isdisjoint(
        ("prediction", "turn_ids", "memory_snippets")
    )
    with st.expander("Which field is which", expanded=not recognised):
        chosen = {}
        with st.container(horizontal=True):
            for role in ROLES:
                options = [_NO_FIELD, *names]
                label = role.replace("_", " ").capitalize()
                chosen[role] = st.selectbox(
                    label,
                    options,
                    options.index(guessed.get(role, _NO_FIELD)),
                    key=f"role-{role}-{upload_id}",
                    width=142,
                )
        used = {role: field for role, field in chosen.items() if field != _NO_FIELD}
        cells = [[as_text(row.cells.get(field)) for field in names[:12]] for row in rows[:4]]
        view.show_template(
            "field_preview",
            file=name,
            names=names[:12],
            roles={field: role for role, field in used.items()},
            rows=cells,
        )
    return {role: used.get(role, "") for role in ROLES if used.get(role) != guessed.get(role)}
