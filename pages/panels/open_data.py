"""The ways to open a benchmark: by download, by path and by upload. Also finding moved data, and removing it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from camebench_core.export.tables import escape_markdown
from camebench_core.formats import hub
from camebench_core.problems import InputError, Progress, counted, some_of
from camebench_core.services.benchmark_catalog import OtherData
from pages.panels.uploads import clear_uploads, refuse_uploads, show_refusal, upload_boxes
from pages.render import view
from pages.render.remedies import explained
from pages.render.server import is_local
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared

_Opening = Callable[[Progress], str]
"""Opens some data and returns its id."""


def open_data_panel(scope: Scope) -> None:
    catalog = shared().benchmarks
    if scope.loaded is None and is_local() and catalog.can_forget(scope.data_id) and catalog.path_of(scope.data_id):
        _find_moved(scope)
    st.html('<div class="cb"><h2>Open other data</h2></div>')
    opening: _Opening | None = None
    doing = "Opening"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_local():
            hint = "A folder, zip or file: CAME-Bench, LoCoMo or LongMemEval"
            if path := _path_form("open-path", "Path on this machine", hint, "Open"):
                opening = partial(catalog.add_path, path)
        about = "Gets the encoded benchmark from Hugging Face, verifies it and opens it."
        if st.button("Download CAME-Bench", type="primary", help=about):
            opening, doing = catalog.fetch, escape_markdown(f"Downloading {hub.REPOSITORY} from {hub.hub_host()}")
    with st.container(horizontal=True):
        uploads = upload_boxes("data", "Or upload its files, or a zip", "Or upload its folder")
    if uploads and st.button("Open the upload", type="primary"):
        refuse_uploads("data", _open(partial(catalog.add_uploads, uploads), scope.kept_with_other_data()))
    show_refusal("data")
    if opening:
        _open(opening, scope.kept_with_other_data(), doing)
    can_remove = catalog.can_forget(scope.data_id) and scope.data_id in catalog.names()
    if can_remove and st.button("Remove this data from the list", type="tertiary"):
        _confirm_removal(scope.data_id)


def _path_form(key: str, label: str, hint: str, action: str) -> str:
    """The path that has just been submitted, without the quotes that a file manager copies along."""
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        path = st.text_input(label, placeholder=hint)
        return path.strip().strip("\"'") if st.form_submit_button(action) else ""


def _open(opening: _Opening, keep: tuple[str, ...], doing: str = "Opening") -> InputError:
    """Goes to the opened data. It returns only if that fails, with the fault that it has shown."""
    try:
        with view.progress_bar() as progress, st.spinner(doing):
            opened = opening(progress)
    except InputError as error:
        view.notice(explained(error), "error")
        return error
    else:
        clear_uploads("data")
        url.go({"data": opened}, keep=keep)


def _find_moved(scope: Scope) -> None:
    catalog, differing = shared().benchmarks, f"differing-path-{scope.data_id}"
    relocate = partial(catalog.relocate, scope.data_id)
    if path := _path_form("moved-path", "Where it is now", "Its runs and their reviews come along", "Use this place"):
        fault = _open(partial(relocate, path), ("run",))
        st.session_state[differing] = path if isinstance(fault, OtherData) else ""
    if st.session_state.get(differing) and st.button("Use it anyway, for the same runs"):
        _open(partial(relocate, st.session_state[differing], even_if_changed=True), ("run",))


@st.dialog("Remove this data?")
def _confirm_removal(data_id: str) -> None:
    catalog = shared().benchmarks
    name, path, runs = catalog.names().get(data_id), catalog.path_of(data_id), catalog.runs_of(data_id)
    files = f"Its files stay at {path}." if path else "Its uploaded files are deleted from the workspace."
    view.notice(f"“{name}” leaves the list. {files}")
    if runs:
        view.notice(
            f"It is the data of {counted(len(runs), 'run')}: {some_of(runs, 8)}. Runs, reviews and verdicts stay, "
            "and wait until the same data is opened again.",
            "warning",
        )
    with st.container(horizontal=True):
        if st.button("Remove it", type="primary"):
            with view.showing_errors():
                catalog.forget(data_id)
                url.go({}, keep=())
        if st.button("Keep it"):
            st.rerun()
