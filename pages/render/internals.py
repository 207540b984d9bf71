"""All that leans on what Streamlit doesn't promise, with `static/internals.css` and `static/internals.js`.

A new minor version can break these without a word: run the browser tests before widening the requirement.
"""

from collections.abc import Iterable

from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def release_uploads(files: Iterable[UploadedFile]) -> None:
    """Streamlit would hold their bytes until the tab closes."""
    context, manager = get_script_run_ctx(), Runtime.instance().uploaded_file_mgr
    if context and isinstance(manager, MemoryUploadedFileManager):
        for file in files:
            manager.remove_file(context.session_id, file.file_id)
