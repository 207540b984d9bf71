"""Kept runs' scores on disk, so that a start needn't read and grade every run. The folder can be deleted at will."""

import hashlib
import re
import sys
import uuid
import zlib
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec

from camebench_core.experiments.run_scores import Questions, RunScores, ScoreRecord
from camebench_core.results.alignment import QuestionDigest


def code_version(package: Path) -> str:
    """Changes with any of its source, with Python, and with any library that it imports: there is nothing to bump."""
    source = b"\0".join(path.read_bytes() for path in sorted(package.rglob("*.py")))
    imported = {name.decode() for name in re.findall(rb"^ *(?:from|import) (\w+)", source, re.M)}
    versions = [sys.version]
    for name in sorted(imported - sys.stdlib_module_names):
        with suppress(PackageNotFoundError):
            versions.append(f"{name} {version(name)}")
    return hashlib.sha256(source + repr(versions).encode()).hexdigest()


# Now and not when first needed, by when an upgrade may have replaced the files of the code that is running.
_CODE_VERSION = code_version(Path(__file__).parents[1])


class Judged(msgspec.Struct, frozen=True):
    """The state of the verdicts from which the scores were made."""

    answers_id: str
    judges: tuple[str, ...]
    revision: int
    is_complete: bool
    """Its judges have nothing left to judge, so later verdicts can't change it."""


class Scored(msgspec.Struct, frozen=True):
    run_scores: RunScores | str
    """Or why the run can't be shown with the benchmark."""
    judged: Judged | None = None


class _Stored(msgspec.Struct):
    stamp: tuple[str, str]
    judged: Judged | None
    fault: str = ""
    questions: bytes = b""
    record: bytes = b""


class ScoreCache:
    """A file for each run and benchmark. Answers quote the benchmark, so the files are compressed and not plain."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "cache" / "scores"

    def find(self, run_id: str, fingerprint: str, stamp: str) -> Scored | None:
        """`stamp` is whatever else the scores depend on. A file that is damaged or outdated is as good as none."""
        with suppress(OSError, zlib.error, msgspec.DecodeError):
            stored = msgspec.msgpack.decode(zlib.decompress(self._path(run_id, fingerprint).read_bytes()), type=_Stored)
            if stored.stamp == (_CODE_VERSION, stamp):
                return Scored(stored.fault or _run_scores(stored), stored.judged)
        return None

    def save(self, run_id: str, fingerprint: str, stamp: str, scored: Scored) -> None:
        """A cache that can't be written costs only time."""
        stored = _Stored((_CODE_VERSION, stamp), scored.judged)
        path = self._path(run_id, fingerprint)
        partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
        with suppress(OSError):
            if isinstance(scored.run_scores, str):
                stored.fault = scored.run_scores
            else:
                stored.questions = zlib.compress(msgspec.msgpack.encode(scored.run_scores.questions.digests))
                stored.record = msgspec.json.encode(scored.run_scores.record)  # a seed can be too long for MessagePack
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(zlib.compress(msgspec.msgpack.encode(stored)))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def forget(self, run_id: str) -> None:
        with suppress(OSError):
            for path in self._folder.glob(f"{run_id}.*"):
                path.unlink()

    def _path(self, run_id: str, fingerprint: str) -> Path:
        return self._folder / f"{run_id}.{fingerprint}"


def _run_scores(stored: _Stored) -> RunScores:
    return RunScores(_questions(stored.questions), msgspec.json.decode(stored.record, type=ScoreRecord))


@lru_cache(16)
def _questions(packed: bytes) -> Questions:
    return Questions(msgspec.msgpack.decode(zlib.decompress(packed), type=list[QuestionDigest]))
