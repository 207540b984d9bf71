"""The ways to open a benchmark: by download, by path and by upload."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from camebench_core.formats import hub
from camebench_core.problems import InputError, Progress
from pages.panels.uploads import clear_uploads, upload_boxes
from pages.render import view
from pages.render.remedies import explained
from pages.render.server import is_local
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared


def open_data_panel(scope: Scope) -> None:
    catalog = shared().benchmarks
    opening: Callable[[Progress], str] | None = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_local():
            with st.form("open-path", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                path = st.text_input(
                    "Path on this machine", placeholder="A folder, zip or file: CAME-Bench, LoCoMo or LongMemEval"
                )
                if st.form_submit_button("Open") and path.strip():
                    opening = partial(catalog.add_path, path.strip().strip("\"'"))
        if st.button(
            "Download CAME-Bench",
            type="primary",
            help="Gets the encoded benchmark from Hugging Face, verifies it and opens it.",
        ):
            view.notice(f"Downloading {hub.REPOSITORY} from {hub.hub_host()}.")
            opening = catalog.fetch
    with st.container(horizontal=True):
        uploads = upload_boxes("data", "Or upload its files, or a zip", "Or upload its folder")
    if uploads and st.button("Open the upload", type="primary"):
        opening = partial(catalog.add_uploads, uploads)
    if opening:
        try:
            with view.progress_bar() as progress, st.spinner("Opening"):
                opened = opening(progress)
        except InputError as error:
            view.notice(explained(error), "error")
        else:
            clear_uploads("data")
            url.go({"data": opened}, keep=scope.kept_with_other_data())
            st.rerun()
    if (
        scope.data_id in catalog.names()
        and catalog.can_forget(scope.data_id)
        and st.button("Remove this data from the list", type="tertiary")
    ):
        catalog.forget(scope.data_id)
        url.go({}, keep=())
        st.rerun()
