"""What the names of a run's files and folders say."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import PurePosixPath

from camebench_core.formats import harness

_EXTENSION = r"(?:\.(?:jsonl?|ndjson|csv|tsv|txt|gz|zip|xls[xmb]?|ods|eval))+"
_EXTENSIONS = re.compile(rf"{_EXTENSION}(?=$|\.| \(file)", re.I)
PART = re.compile(r"(?<![a-z])(?:traj(?:ectory)?|conv(?:ersation)?|user|part|shard)[_ -]?\d+", re.I)
_STEP = re.compile(
    r"answers?|generat(?:ion|ed)s?|pred(?:iction)?s?|responses?|outputs?|results?|eval(?:uation|uated)?s?|scores?"
    r"|judge[ds]?|grade[ds]?|metrics|retriev(?:al|ed)|search|contexts?|store|notes|memor(?:y|ies)|transformed"
)


def own_name(file_name: str) -> str:
    return re.sub(f"(?i){_EXTENSION}$", "", PurePosixPath(file_name).name)


def telling_name(file_name: str) -> str:
    """The file's own, unless it is generic and its folder's is not: `mem0/traj-0/answers.jsonl` is `mem0`."""
    path = PurePosixPath(file_name)
    folder = folder_name(
        [PurePosixPath(*(part for part in path.parent.parts if not PART.fullmatch(part)), "_").as_posix()]
    )
    return folder if _is_generic(own_name(file_name)) and not _is_generic(folder) else own_name(file_name)


def folder_name(file_names: Sequence[str]) -> str:
    """The name of the folder that holds all these files, looking past the harness's own subfolders."""
    common = common_start(PurePosixPath(name).parent.parts for name in file_names)
    named = [part for part in common if part not in (*harness.FOLDERS, "/", "..")]
    return own_name(named[-1]) if named else ""


def folder_of(name: str) -> tuple[str, ...]:
    """The words of a file's folder, which are the same for the subfolders of a run's steps and parts."""
    return run_words(name.rpartition("/")[0])


def _is_generic(name: str) -> bool:
    """Such as `answers`, `eval_results` or `traj-0`, which any run could be called."""
    return set(run_words(name)) <= {"run", "runs", "out", "final", "all"}


def label_of(names: Sequence[str]) -> list[str]:
    """The folder and file names that the files of one run share, without extensions."""
    paths = [[_EXTENSIONS.sub("", part) for part in PurePosixPath(name).parts if part != "/"] for name in names]
    if len(paths) == 1:
        return paths[0]
    shared = (_shared_name(level) for level in zip(*paths, strict=False))
    return [name for name in shared if name]


def without_step(label: list[str]) -> list[str]:
    """`mem0/predictions` is known as `mem0`."""
    return label[:-1] if len(label) > 1 and _STEP.fullmatch(label[-1].lower()) else label


def common_start(paths: Iterable[Sequence[str]]) -> list[str]:
    return [level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))]


def _shared_name(names: Sequence[str]) -> str:
    if len(set(names)) == 1:
        return names[0]
    everywhere = set.intersection(*(set(re.split(r"[_ -]+", PART.sub("", name))) for name in names))
    words = re.findall(r"([_ -]*)([^_ -]+)", PART.sub("", min(names, key=len)))
    kept = (gap + word for gap, word in words if word in everywhere and not _STEP.fullmatch(word.lower()))
    return "".join(kept).strip("_ -")


@lru_cache(maxsize=4096)
def run_words(name: str) -> tuple[str, ...]:
    """The words of a path that name its run, and not a step or a part of it."""
    words = re.findall(r"[^\W_]+", PART.sub("", "/".join(label_of([name]))).lower())
    return tuple(word for word in words if not _STEP.fullmatch(word))
