"""A pair of upload boxes, for files and for a folder."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import streamlit as st

from camebench_core.files.sources import Uploads, fingerprint
from camebench_core.problems import InputError
from pages.render import view
from pages.render.internals import release_uploads
from pages.render.remedies import explained
from pages.state.memo import Made, per_tab


def _keys(name: str) -> Sequence[str]:
    return [f"upload-{name}-{box}-{st.session_state.get(f'uploads-{name}', 0)}" for box in ("files", "folder")]


def upload_boxes(name: str, files_label: str, folder_label: str) -> Uploads:
    files_key, folder_key = _keys(name)
    files = st.file_uploader(files_label, accept_multiple_files=True, key=files_key)
    folder = st.file_uploader(folder_label, accept_multiple_files="directory", key=folder_key)
    if not files and not folder:
        st.session_state.pop(f"read-{name}", None)
    return [(file.name, file.getvalue()) for file in (*files, *folder)]


def uploads_key(name: str) -> str:
    """Changes whenever the files in the boxes do."""
    return fingerprint(file.file_id for key in _keys(name) for file in st.session_state.get(key) or ())


def has_uploads(name: str) -> bool:
    return any(st.session_state.get(key) for key in _keys(name))


def read_once(name: str, read: Callable[[], Made], *choices: object) -> Made:
    """What was read from the files, for as long as they and the choices stay the same."""
    return per_tab(f"read-{name}", read, uploads_key(name), choices)


def clear_uploads(name: str) -> None:
    """New keys give empty boxes. Streamlit would hold the old boxes' bytes until the tab closes."""
    release_uploads(file for key in _keys(name) for file in st.session_state.get(key) or ())
    st.session_state[f"uploads-{name}"] = st.session_state.get(f"uploads-{name}", 0) + 1


def refuse_uploads(name: str, fault: InputError) -> NoReturn:
    """Files that can't be opened leave the boxes, or they would spoil the next upload too."""
    st.session_state[f"refused-{name}"] = explained(fault)
    clear_uploads(name)
    st.rerun()


def show_refusal(name: str) -> None:
    if reason := st.session_state.pop(f"refused-{name}", ""):
        view.notice(reason, "error")
