"""What the names of a run's files and folders say."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from camebench_core.formats import harness
from camebench_core.runs.grouping import EXTENSIONS, common_start, is_generic, is_part


def own_name(file_name: str) -> str:
    return re.sub(f"(?i){EXTENSIONS}$", "", PurePosixPath(file_name).name)


def telling_name(file_name: str) -> str:
    """The file's own, unless it is generic and its folder's is not: `mem0/traj-0/answers.jsonl` is `mem0`."""
    path = PurePosixPath(file_name)
    folder = folder_name([PurePosixPath(*(part for part in path.parent.parts if not is_part(part)), "_").as_posix()])
    return folder if is_generic(own_name(file_name)) and not is_generic(folder) else own_name(file_name)


def folder_name(file_names: Sequence[str]) -> str:
    """The name of the folder that holds all these files, looking past the harness's own subfolders."""
    common = common_start(PurePosixPath(name).parent.parts for name in file_names)
    named = [part for part in common if part not in (*harness.FOLDERS, "/", "..")]
    return own_name(named[-1]) if named else ""
