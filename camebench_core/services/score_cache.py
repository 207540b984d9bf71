"""Every run's scores: from memory, else from disk, else by reading and grading the run.

Kept runs' scores are on disk so that a start needn't read them all. That folder can be deleted at will.
"""

import hashlib
import re
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec
from cachetools import LRUCache

from camebench_core.experiments.run_scores import Questions, RunScores, ScoreRecord, scores_of
from camebench_core.files.output import write_file
from camebench_core.grading.judge.grader import JudgeGrader, answers_id
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Progress, no_progress
from camebench_core.results.alignment import QuestionDigest
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.run import Run
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo

IN_DOUBT = "Its files can be read in several ways."
Read = Callable[[RunInfo, Benchmark], Run]
_RECORD = msgspec.json.Decoder(ScoreRecord)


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


class _Judged(msgspec.Struct, frozen=True):
    """The state of the verdicts from which the scores were made."""

    answers_id: str
    judges: tuple[str, ...]
    revision: int
    is_complete: bool
    """Its judges have nothing left to judge, so later verdicts can't change it."""


@dataclass
class _Entry:
    scores: RunScores | str
    """Or why the run can't be shown with the benchmark."""
    stamp: str
    judged: _Judged | None = None
    checked: int | None = None
    """The revision of the verdicts at which it was last found to be current."""


class _File(msgspec.Struct):
    stamp: str
    judged: _Judged | None
    fault: str = ""
    questions: bytes = b""
    record: bytes = b""


def verdicts_revision(workspace: Workspace) -> int:
    try:
        return workspace.verdicts.revision()
    except WorkspaceError:  # the shell reports it, and the rest of the app still works
        return 0


class ScoreCache:
    def __init__(self, workspace: Workspace, grade: Callable[[Run], dict[str, Evaluation]]) -> None:
        self._workspace, self._grade = workspace, grade
        self._folder = workspace.home / "cache" / "scores"
        self._held: LRUCache[str, dict[str, _Entry]] = LRUCache(3)
        self._lock = threading.RLock()

    def of(
        self, runs: Sequence[RunInfo], benchmark: Benchmark, read: Read, progress: Progress = no_progress
    ) -> dict[str, RunScores | str]:
        """By run id: its scores, or why it can't be shown with this benchmark."""
        revision = verdicts_revision(self._workspace)
        found = {info.id: self._recall(info, benchmark, revision) for info in runs}
        lacking = [info for info in runs if found[info.id] is None]
        for done, info in enumerate(lacking):
            progress(done / len(lacking), f"Scoring run {done + 1} of {len(lacking)}, only this once: {info.name}")
            with self._lock:  # another tab may have done it meanwhile
                found[info.id] = self._recall(info, benchmark, revision) or self._score(info, benchmark, read)
        return {key: entry.scores for key, entry in found.items() if entry}

    def forget(self, run_id: str) -> None:
        with self._lock, suppress(OSError):
            for held in self._held.values():
                held.pop(run_id, None)
            for path in self._folder.glob(f"{run_id}.*"):
                path.unlink()

    def _recall(self, info: RunInfo, benchmark: Benchmark, revision: int) -> _Entry | None:
        stamp = _stamp(info, benchmark)
        with self._lock:
            held = self._held.setdefault(benchmark.fingerprint, {})
            entry = held.get(info.id)
            if entry is None or entry.stamp != stamp:
                entry = _load(self._path(info, benchmark), stamp) if info.kept else None
            if entry is None or not self._is_current(entry, revision):
                return None
            held[info.id], entry.checked = entry, revision
            return entry

    def _score(self, info: RunInfo, benchmark: Benchmark, read: Read) -> _Entry:
        revision, stamp = verdicts_revision(self._workspace), _stamp(info, benchmark)
        try:
            run = read(info, benchmark)
        except WorkspaceError as error:  # says nothing about the run, so it is not remembered
            return _Entry(str(error), stamp)
        except InputError as error:
            entry = _Entry(IN_DOUBT if isinstance(error, Ambiguous) else str(error), stamp)
        else:
            judges = self._judges(answers_id(run), revision)
            evaluations = list(self._grade(run).values())
            finished = sum(isinstance(each.grader, JudgeGrader) and not each.grader.unjudged for each in evaluations)
            judged = _Judged(answers_id(run), judges, revision, finished == len(judges))
            entry = _Entry(scores_of(evaluations), stamp, judged)
        if info.kept:  # read back, it shares its list of questions with the other runs
            _save(path := self._path(info, benchmark), entry)
            entry = _load(path, stamp) or entry
        entry.checked = revision
        self._held.setdefault(benchmark.fingerprint, {})[info.id] = entry
        return entry

    def _is_current(self, entry: _Entry, revision: int) -> bool:
        """Nothing replaces a verdict, so one more matters only to a run that still lacks some."""
        if entry.checked == revision or not (judged := entry.judged):
            return True
        has_stood = revision == judged.revision or (judged.is_complete and revision > judged.revision)
        return has_stood and self._judges(judged.answers_id, revision) == judged.judges

    def _judges(self, answers: str, revision: int) -> tuple[str, ...]:
        return tuple(judge.id for judge in self._workspace.verdicts.judges_of(answers)) if revision else ()

    def _path(self, info: RunInfo, benchmark: Benchmark) -> Path:
        return self._folder / f"{info.id}.{benchmark.fingerprint}"


def _stamp(info: RunInfo, benchmark: Benchmark) -> str:
    """The run's id stands for its files and their mapping, and when it was kept for the workspace and its verdicts."""
    return repr((_CODE_VERSION, replace(info, name=""), benchmark.id, benchmark.name))


def _save(path: Path, entry: _Entry) -> None:
    """Answers quote the benchmark, so the file is compressed and not plain."""
    file = _File(entry.stamp, entry.judged)
    if isinstance(entry.scores, str):
        file.fault = entry.scores
    else:
        file.questions = zlib.compress(msgspec.msgpack.encode(entry.scores.questions.digests))
        file.record = msgspec.json.encode(entry.scores.record)  # a seed can be too long for MessagePack
    with suppress(InputError):  # a cache that can't be written costs only time
        write_file(path, zlib.compress(msgspec.msgpack.encode(file)), is_own=lambda content: True)


def _load(path: Path, stamp: str) -> _Entry | None:
    """A file that is damaged or outdated is as good as none."""
    with suppress(OSError, zlib.error, msgspec.DecodeError):
        file = msgspec.msgpack.decode(zlib.decompress(path.read_bytes()), type=_File)
        if file.stamp == stamp:
            scores = file.fault or RunScores(_questions(file.questions), _RECORD.decode(file.record))
            return _Entry(scores, stamp, file.judged)
    return None


@lru_cache(16)
def _questions(packed: bytes) -> Questions:
    return Questions(msgspec.msgpack.decode(zlib.decompress(packed), type=list[QuestionDigest]))
