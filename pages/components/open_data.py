"""The ways to open a benchmark: by download, by path and by upload."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from camebench_core.benchmark import hub
from camebench_core.problems import InputError, Progress
from pages.components import url, view
from pages.components.scope import Scope
from pages.components.server import is_local
from pages.components.shelves import shelves
from pages.components.uploads import clear_uploads, upload_boxes


def open_data_panel(scope: Scope) -> None:
    shelf = shelves().benchmarks
    opening: Callable[[Progress], str] | None = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_local():
            with st.form("open-path", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                path = st.text_input(
                    "Path on this machine", placeholder="A folder, zip or file: CAME-Bench, LoCoMo or LongMemEval"
                )
                if st.form_submit_button("Open") and path.strip():
                    opening = partial(shelf.add_path, path.strip().strip("\"'"))
        if st.button(
            "Download CAME-Bench",
            type="primary",
            help="Gets the encoded benchmark from Hugging Face, verifies it and opens it.",
        ):
            view.notice(f"Downloading {hub.REPOSITORY} from {hub.hub_host()}.")
            opening = shelf.fetch
    with st.container(horizontal=True):
        uploads = upload_boxes("data", "Or upload its files, or a zip", "Or upload its folder")
    if uploads and st.button("Open the upload", type="primary"):
        opening = partial(shelf.add_uploads, uploads)
    if opening:
        try:
            with view.progress_bar() as progress, st.spinner("Opening"):
                opened = opening(progress)
        except InputError as error:
            view.notice(str(error), "error")
        else:
            clear_uploads("data")
            url.go({"data": opened}, keep=scope.kept_with_other_data())
            st.rerun()
    if (
        scope.data_id in shelf.names()
        and shelf.can_forget(scope.data_id)
        and st.button("Remove this data from the list", type="tertiary")
    ):
        shelf.forget(scope.data_id)
        url.go({}, keep=())
        st.rerun()
