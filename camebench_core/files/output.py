"""The one rule for what commands write: they replace only what the same command wrote, and otherwise write nothing."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from camebench_core.problems import InputError

_ADVICE = "Nothing was written. Choose another place, or move it away."


def check_file(path: Path, is_own: Callable[[bytes], bool]) -> None:
    """Call it before slow or paid work. `is_own` tells by an existing file's content that this command wrote it."""
    with writing(path):
        if path.is_dir():
            raise InputError("is a folder", str(path), advice="Name a file.")
        if path.is_file() and (content := path.read_bytes()).strip() and not is_own(content):
            raise InputError("already exists, and this command didn't write it", str(path), advice=_ADVICE)


def write_file(path: Path, content: bytes, is_own: Callable[[bytes], bool]) -> None:
    """A failure leaves the old file whole."""
    check_file(path, is_own)
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(content)
            return
        target = path.resolve()
        with _staging(target.parent) as staging:
            (staging / target.name).write_bytes(content)
            _move(staging, target.parent, [target.name])


def write_folder(
    folder: Path, files: Iterable[tuple[str, bytes]], *, command: str = "", own: Collection[str] = ()
) -> None:
    """Writes all files or none, and removes what is left of the command's earlier output.

    That output is the files in `own`, or the unchanged ones in the hidden list that is kept for a named `command`.
    Any other file is refused, since it would be overwritten or be read as one of them. Only a named command that writes
    into subfolders alone shares the rest of `folder`.
    """
    with writing(folder), _staging(target := folder.resolve()) as staging:
        digests = {}
        for name, content in files:
            _check_destination(target, name)
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)
            digests[name] = _digest(content)
        record = f".camebench-{command}.json"
        recorded = _recorded(target / record) if command else {}
        roots = {name.partition("/")[0] if command and "/" in name else "" for name in digests}
        found = _files_in(target, digests, roots)
        if all(name in found and _digest(found[name].read_bytes()) == digest for name, digest in digests.items()):
            found = {name: path for name, path in found.items() if name in (*digests, *recorded, *own)}  # no new mix
        for name, path in found.items():
            known = {digests.get(name), recorded.get(name)} - {None}
            if name not in own and not (known and _digest(path.read_bytes()) in known):
                raise InputError("is in the way, and this command didn't write it", str(folder / name), advice=_ADVICE)
        if command:
            (staging / record).write_text(json.dumps(digests, indent=1), encoding="utf-8")
        _move(staging, target, [*digests, record] if command else digests)
        for name in found.keys() - digests.keys():
            (target / name).unlink()
            with suppress(OSError):  # as far as they are empty
                os.removedirs((target / name).parent)


def _files_in(target: Path, names: Iterable[str], roots: Iterable[str]) -> dict[str, Path]:
    """The files with these names, and the other visible ones under these roots."""
    paths = (path.relative_to(target) for root in roots for path in (target / root).rglob("*"))
    visible = (path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))
    return {name: target / name for name in sorted({*names, *visible}) if (target / name).is_file()}


def _recorded(path: Path) -> dict[str, str]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _check_destination(target: Path, name: str) -> None:
    path = target / name
    if not path.parent.resolve().is_relative_to(target):
        raise InputError("a link there leads out of the folder, so nothing was written", str(path))
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise InputError("a file or folder of that name is in the way, so nothing was written", str(path))


def _move(staging: Path, target: Path, names: Iterable[str]) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staging / name, target / name)


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """On the target's file system, so that files move in by renaming."""
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    with tempfile.TemporaryDirectory(prefix=".camebench-", dir=nearest) as staging:
        yield Path(staging)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", str(path)) from error
