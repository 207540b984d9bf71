"""Finds the benchmark among some files and reads it."""

import hashlib
import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from camebench_core.files.fields import Fields
from camebench_core.files.records import Record, read_records
from camebench_core.files.sources import SourceFile, StrPath, fingerprint, from_paths
from camebench_core.formats import came, codec, harness
from camebench_core.formats.format import TrajectoryPerRecord
from camebench_core.formats.registry import Recognised, recognise
from camebench_core.formats.table.detection import holds_results, predicts
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Need, Problem, Progress, Remedy, WrongKindOfFile, no_progress, some_of
from camebench_core.text.words import natural_key

_PART = re.compile(r"(?:(.*)[_.-])?(turns|questions|meta)(?![a-z]).*", re.I)
_Pair = tuple[PurePosixPath, str]
"""The folder and the name that a trajectory's files share."""
_File = TypeVar("_File", came.TurnFile, came.QuestionFile)


def open_paths(paths: Iterable[StrPath], progress: Progress = no_progress) -> Benchmark:
    """Reads a benchmark from disk. One file of a trajectory brings along its siblings."""
    given = [Path(path).expanduser() for path in paths]
    files = from_paths(given if len(given) > 1 else _with_siblings(given[0]))
    return read_benchmark(files, given[0].resolve().name, progress)


def read_benchmark(files: list[SourceFile], name: str, progress: Progress = no_progress) -> Benchmark:
    reader = _BenchmarkReader(progress)
    files = _the_benchmark_among(files)
    total = sum(file.size for file in files) or 1
    done = 0
    for file in files:
        reader.add(file, done / total, file.size / total)
        done += file.size
    trajectories = reader.finish()
    identity = fingerprint((*sorted(reader.checksums), *trajectories))
    return Benchmark(name, identity, trajectories, tuple(reader.problems))


def _with_siblings(path: Path) -> list[Path]:
    if not path.is_file():
        parent = path.resolve().parent
        return [parent if path.resolve().name == "blobs" and (parent / codec.MANIFEST).is_file() else path]
    if path.name in (codec.MANIFEST, came.BENCHMARK_META):
        return [path.parent]
    part = _PART.fullmatch(path.name)
    if not part:
        return [path]
    others = (
        (other, _PART.fullmatch(other.name))
        for other in sorted(path.parent.iterdir())
        if other.suffix in (path.suffix, ".json", ".jsonl")
    )
    found = [
        path,
        *(other for other, hit in others if hit and hit[1] == part[1] and hit[2] != part[2] and other.is_file()),
    ]
    return found if part[1] else [file.resolve() for file in found]


def _the_benchmark_among(files: list[SourceFile]) -> list[SourceFile]:
    """An encoded benchmark comes before a decoded one, and either before loose files such as `example_data/`."""
    if manifest := codec.find_manifest(files):
        return codec.decoded_files(manifest, files)
    homes = [file.path.parent for file in files if file.path.name == came.BENCHMARK_META]
    homes = [home for home in homes if "example_data" not in home.parts] or homes
    if len(homes) > 1:
        raise InputError(f"Several benchmarks are here: {some_of([str(home) for home in homes])}. Name one.")
    files = [file for file in files if file.path.is_relative_to(homes[0])] if homes else files
    proper = [file for file in files if "example_data" not in file.path.parts]
    return proper if any(file.path.name.startswith("turns.") for file in proper) else files


def _pair_of(file: SourceFile) -> _Pair:
    part = _PART.fullmatch(file.path.name)
    return file.path.parent, (part[1] or "") if part else file.path.name.partition(".")[0]


def _recognise(record: Record) -> Recognised | None:
    return None if predicts(record) else recognise(Fields(record.value))


class _BenchmarkReader:
    """Takes files one at a time, so that only one file's bytes are in memory."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.problems: list[Problem] = []
        self.checksums: list[str] = []
        self.refused: list[WrongKindOfFile] = []
        self.turns: dict[_Pair, came.TurnFile] = {}
        self.questions: dict[_Pair, came.QuestionFile] = {}
        self.meta: dict[_Pair, dict[str, Any]] = {}
        self.listed: dict[str, dict[str, Any]] = {}
        self.trajectories: dict[str, Trajectory] = {}

    def add(self, file: SourceFile, start: float, share: float) -> None:
        self.progress(start, f"Reading {file.path.name}")
        found: list[Problem] = []
        try:
            content = file.read()
            self._read(file, read_records(file.name, content, found), found, start, share)
        except WrongKindOfFile as error:
            part = _PART.fullmatch(file.path.name)
            if part and part[2].lower() != "meta" and ".json" in file.path.name:
                raise
            self.refused.append(error)
            return
        self.checksums.append(file.sha256 or hashlib.sha256(content).hexdigest())
        self.problems += found

    def _read(
        self, file: SourceFile, records: Iterable[Record], found: list[Problem], start: float, share: float
    ) -> None:
        rest = iter(records)
        opening = list(islice(rest, 2))
        if not opening:
            raise WrongKindOfFile("holds no records", file.name)
        first = Fields(opening[0].value)
        kind = next(filter(None, map(_recognise, opening)), None)
        records = chain(opening, rest)
        part = _PART.fullmatch(file.path.name)
        role = part[2].lower() if part else ""
        if kind:
            holds: str | None = kind.holds
        elif harness.recognise(first):
            holds = "a run of the harness"
        else:
            holds = "a run's predictions" if holds_results(opening[0]) else came.part_named(first, role)
        if file.path.name == came.BENCHMARK_META:
            self.listed.update((Fields(record.value).id("id"), record.value) for record in records)
        elif holds == came.TURNS:
            _keep(self.turns, _pair_of(file), came.read_turns(file.name, records, found))
        elif holds == came.QUESTIONS:
            _keep(self.questions, _pair_of(file), came.read_questions(file.name, records, found))
        elif kind and isinstance(kind.format, TrajectoryPerRecord):
            for position, record in enumerate(records):
                if _recognise(record) != kind:
                    found.append(Problem("warning", file.name, record.line, f"is not part of {holds} and was left out"))
                    continue
                trajectory = kind.format.read(file.name, record, position, found)
                if trajectory.id in self.trajectories:
                    self._warn(file.name, f"{trajectory.id} is repeated; the last one is used", record.line)
                self.trajectories[trajectory.id] = trajectory
                self.progress(start + share * record.share, f"Reading {file.path.name}")
        elif role == "meta":
            # The paths in it point at its author's disk.
            self.meta[_pair_of(file)] = {
                key: value for key, value in opening[0].value.items() if not key.endswith("_file")
            }
        elif holds is None:
            raise WrongKindOfFile("holds neither turns nor questions", file.name)
        else:
            raise WrongKindOfFile(f"holds {holds}, not a benchmark", file.name, remedy=Remedy(Need.ADD_AS_RUN))

    def _warn(self, file: str, message: str, line: int | None = None) -> None:
        self.problems.append(Problem("warning", file, line, message))

    def finish(self) -> dict[str, Trajectory]:
        if len(self.turns) == len(self.questions) == 1:
            (own,), (other,) = self.turns, self.questions
            if own[0] == other[0]:  # two files in one folder belong together, whatever their names
                self.questions = {own: self.questions[other]}
        pairs = sorted(self.turns.keys() | self.questions.keys(), key=lambda pair: natural_key(f"{pair[0]}/{pair[1]}"))
        for pair in pairs:
            turns, questions = self.turns.pop(pair, None), self.questions.get(pair)
            file = turns.name if turns else questions.name if questions else ""
            trajectory_id = pair[1] or pair[0].name or "trajectory"
            if trajectory_id in self.trajectories:
                raise InputError(f"is a second trajectory named {trajectory_id}. Open one folder at a time.", file)
            if not turns or not questions:
                self._warn(file, f"{trajectory_id} has no file of {'questions' if turns else 'turns'}")
            meta = {**self.meta.get(pair, {}), **self.listed.get(trajectory_id, {})}
            self.trajectories[trajectory_id] = came.build_trajectory(
                trajectory_id, turns, questions, meta, self.problems
            )
        if not self.trajectories:
            raise self._nothing_found()
        if absent := [name for name in self.listed if name and name not in self.trajectories]:
            self._warn(came.BENCHMARK_META, f"lists trajectories that have no files: {some_of(absent)}")
        self.problems += [error.as_skipped() for error in self.refused]
        return self.trajectories

    def _nothing_found(self) -> InputError:
        if len(self.refused) == 1:
            return self.refused[0]
        telling = map(str, sorted(self.refused, key=lambda error: error.problem.remedy is None)[:3])
        wanted = "an encoded or decoded CAME-Bench folder, a trajectory's turns and questions, LoCoMo or LongMemEval"
        return InputError("\n".join([f"No benchmark is here. Expected {wanted}.", *telling]))


def _keep(files: dict[_Pair, _File], pair: _Pair, file: _File) -> None:
    if pair in files:
        raise InputError(f"belongs to the same trajectory as {files[pair].name}. Remove one of the two.", file.name)
    files[pair] = file
