"""A pair of upload boxes, for files and for a folder."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from camebench_core.files.sources import Uploads, fingerprint, from_uploads
from camebench_core.problems import InputError
from pages.render.internals import release_uploads

_Held = TypeVar("_Held")


def _keys(name: str) -> Sequence[str]:
    return [f"upload-{name}-{box}-{st.session_state.get(f'uploads-{name}', 0)}" for box in ("files", "folder")]


def upload_boxes(name: str, files_label: str, folder_label: str) -> Uploads:
    files_key, folder_key = _keys(name)
    files = st.file_uploader(files_label, accept_multiple_files=True, key=files_key)
    folder = st.file_uploader(folder_label, accept_multiple_files="directory", key=folder_key)
    if not files and not folder:
        st.session_state.pop(f"held-{name}", None)
    # A damaged zip stays in its box. Once its error has been shown, it must not stand in the way of the next file.
    damaged: dict[str, str] = st.session_state.setdefault(f"damaged-{name}", {})
    checked: set[str] = st.session_state.setdefault(f"checked-{name}", set())
    given, key = [*files, *folder], uploads_key(name)
    for file in files:
        if file.file_id not in checked:
            try:
                from_uploads([(file.name, file.getvalue())])
            except InputError:
                damaged[file.file_id] = key
            checked.add(file.file_id)
    usable = [file for file in given if damaged.get(file.file_id, key) == key]
    return [(file.name, file.getvalue()) for file in usable or given]


def uploads_key(name: str) -> str:
    """Changes whenever the files in the boxes do."""
    return fingerprint(file.file_id for key in _keys(name) for file in st.session_state.get(key) or ())


def has_uploads(name: str) -> bool:
    return any(st.session_state.get(key) for key in _keys(name))


def held_with_uploads(name: str, make: Callable[[], _Held]) -> _Held:
    """One object for as long as the boxes hold the same files."""
    if st.session_state.get(f"held-{name}", ("",))[0] != uploads_key(name):
        st.session_state[f"held-{name}"] = (uploads_key(name), make())
    held: _Held = st.session_state[f"held-{name}"][1]
    return held


def clear_uploads(name: str) -> None:
    """New keys give empty boxes. Streamlit would hold the old boxes' bytes until the tab closes."""
    release_uploads(file for key in _keys(name) for file in st.session_state.get(key) or ())
    st.session_state[f"uploads-{name}"] = st.session_state.get(f"uploads-{name}", 0) + 1
