"""What the names of a run's files and folders say."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from camebench_core.formats import harness

_EXTENSIONS = re.compile(r"(?:\.(?:jsonl?|ndjson|csv|tsv|txt|gz|zip|xls[xmb]?|ods))+$", re.I)


def own_name(file_name: str) -> str:
    return _EXTENSIONS.sub("", PurePosixPath(file_name).name)


def folder_name(file_names: Sequence[str]) -> str:
    """The name of the folder that holds all these files, looking past the harness's own subfolders."""
    levels = zip(*(PurePosixPath(name).parent.parts for name in file_names), strict=False)
    common = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    named = [part for part in common if part not in (*harness.FOLDERS, "/", "..")]
    return own_name(named[-1]) if named else ""
