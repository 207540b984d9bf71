"""From paths or uploads to the runs that they hold, each with a name of its own and its settings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from camebench_core.files.sources import SourceFile, StrPath, from_paths
from camebench_core.formats.entries import Setting
from camebench_core.formats.table.columns import Table
from camebench_core.formats.table.reading import read_alone
from camebench_core.formats.table.roles import ONLY, ROLES, FieldMapping, mapping_key
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, Progress, WrongKindOfFile, no_progress
from camebench_core.runs.grouping import FileSummary, group
from camebench_core.runs.join import provisional_join, unambiguous
from camebench_core.runs.matching import NoQuestionMatches
from camebench_core.runs.named_settings import merged, settings_from_names, stated_in
from camebench_core.runs.paths import common_start, folder_of, label_of, without_step
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.run import Run


class Grouping(Enum):
    BY_CONTENT = auto()
    ONE_RUN = auto()
    RUN_PER_FILE = auto()


@dataclass(frozen=True)
class FoundRun:
    name: str
    files: tuple[SourceFile, ...]
    fields: FieldMapping
    """With these, `read_run` finds this run in its files again."""
    read: RunFiles
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """Those that its names state."""
    part: str = ""
    """Which one it is, where its file holds several runs."""
    is_trial: bool = False
    tried: tuple[Benchmark | None, Run] | None = None
    """A join that it took to tell it from the other files, kept so that it isn't done twice."""

    def with_fields(self, more: FieldMapping) -> "FoundRun":
        return (
            replace(self, fields={**self.fields, **more}, read=self.read.with_fields(more), tried=None)
            if more
            else self
        )

    def joined(self, benchmark: Benchmark | None) -> Run:
        """The run under the name found for it, with the settings of its names and of its rows."""
        run = self.tried[1] if self.tried and self.tried[0] is benchmark else provisional_join(self.read, benchmark)
        run = unambiguous(run, self.read, benchmark)
        return replace(run, name=self.name, settings=merged(self.settings, run.settings))


class FoundRuns(NamedTuple):
    runs: list[FoundRun]
    problems: list[Problem]
    """About the files that belong to none of them."""


def find_runs_at(
    paths: Iterable[StrPath],
    fields: FieldMapping,
    progress: Progress = no_progress,
    *,
    benchmark: Benchmark | None = None,
) -> FoundRuns:
    """Each path holds one run or several. Two paths never make one run, and none is found twice.

    One mapping serves them all, so a path that it doesn't fit is read without it, as long as it fits another.
    """
    given = list(paths)
    runs: list[FoundRun] = []
    problems: list[Problem] = []
    refusals: list[InputError] = []
    outer: list[int] = []
    seen: set[object] = set()
    for done, path in enumerate(given):
        progress(done / len(given), f"Reading {path}")
        files, own_progress = from_paths([path]), progress if len(given) == 1 else no_progress
        try:
            found = _find(files, fields, benchmark, own_progress)
        except InputError as error:
            refusals.append(error)
            if not fields or len(refusals) == len(given):
                raise refusals[0] from None
            found = _find(files, {}, benchmark, own_progress)
            problems.append(Problem("warning", str(path), None, f"was read without the named fields: it {error.fault}"))
        new = [run for run in found.runs if _identity(run) not in seen]
        seen.update(map(_identity, new))
        runs += new
        problems += found.problems
        outer += [len(label_of([Path(path).expanduser().as_posix()])) - 1] * len(new)
    return FoundRuns(_named(runs, outer), problems)


def find_runs(
    files: list[SourceFile],
    fields: FieldMapping,
    progress: Progress = no_progress,
    *,
    benchmark: Benchmark | None = None,
    grouping: Grouping = Grouping.BY_CONTENT,
) -> FoundRuns:
    """At least one run, or an `InputError` that says why there is none. The benchmark helps to tell runs apart."""
    if grouping is Grouping.ONE_RUN:
        return FoundRuns(_named([_one_run(files, fields)]), [])
    runs, problems = _find(files, fields, benchmark, progress, per_file=grouping is Grouping.RUN_PER_FILE)
    return FoundRuns(_named(runs), problems)


def _find(
    files: list[SourceFile],
    fields: FieldMapping,
    benchmark: Benchmark | None,
    progress: Progress,
    *,
    per_file: bool = False,
) -> FoundRuns:
    if len(files) == 1:
        return FoundRuns(_runs_in(files, fields), [])
    alone, skipped = _each_alone(files, fields, benchmark, progress)
    members = [_member(file.name, alone.get(file.name, [])) for file in files]
    groups = [[member] for member in members] if per_file and alone else group(members)
    runs, problems = [], []
    for names in ({member.name for member in each} for each in groups):
        if len(groups) > 1 and names.isdisjoint(alone):
            problems += [skipped[name] for name in sorted(names)]
        elif len(names) == 1:
            runs += alone[names.pop()]
        else:
            together = [file for file in files if file.name in names]
            runs += _runs_in(together, _own_fields(fields, together, files))
    return FoundRuns(runs, problems)


def _each_alone(
    files: list[SourceFile], fields: FieldMapping, benchmark: Benchmark | None, progress: Progress
) -> tuple[dict[str, list[FoundRun]], dict[str, Problem]]:
    """By file: the runs that it makes on its own, or why it makes none."""
    alone, skipped = {}, {}
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.path.name}")
        try:
            first, *others = _runs_in([file], _own_fields(fields, [file], files))
            run = _tried(first.read, benchmark)
        except InputError as error:
            skipped[file.name] = replace(error.as_skipped(), file=file.name)
        else:
            alone[file.name] = [replace(first, tried=(benchmark, run) if run else None), *others]
    tables = {name: _tables(runs[0]) for name, runs in alone.items()}
    harness_folders = {folder_of(name) for name, own in tables.items() if not own} - {()}
    for name, own in tables.items():
        is_inside = any(folder_of(name)[: len(folder)] == folder for folder in harness_folders)
        if is_inside and own and not read_alone(own[0]).has_own_results:
            del alone[name]
            skipped[name] = Problem("info", name, None, "skipped: is a log among the harness's files")
    return alone, skipped


def _member(name: str, runs: list[FoundRun]) -> FileSummary:
    if runs and runs[0].tried:
        run = runs[0].tried[1]
        return FileSummary.of(name, run.readings, run, run.settings)
    settings = {name: value for file in (runs[0].read.files if runs else ()) for name, value in file.settings.items()}
    return FileSummary.of(name, runs[0].read.readings if runs else (), None, settings)


def _runs_in(files: list[SourceFile], fields: FieldMapping) -> list[FoundRun]:
    """One, unless the files hold several systems."""

    whole = _one_run(files, fields)
    readings = (read_alone(table) for table in _tables(whole))
    systems = {each.name: each for reading in readings for each in reading.chosen}
    return [
        replace(whole.with_fields({ONLY: name}), part=name, settings=system.settings, is_trial=system.series != name)
        for name, system in (systems.items() if len(systems) > 1 else ())
    ] or [whole]


def _one_run(files: list[SourceFile], fields: FieldMapping) -> FoundRun:
    read = read_run(files, fields)
    return FoundRun(read.name, tuple(files), fields, read)


def _identity(found: FoundRun) -> object:
    """The same however the path to its files was spelt."""
    return frozenset(Path(source.name).resolve() for source in found.read.sources), found.part


def _tables(found: FoundRun) -> list[Table]:
    return [source for source in found.read.sources if isinstance(source, Table)]


def _tried(read: RunFiles, benchmark: Benchmark | None) -> Run | None:
    """Nothing for a run that needs other data. What may be a log or a configuration has to prove itself."""
    try:
        return provisional_join(read, benchmark)
    except NoQuestionMatches as error:
        if read.is_sure:
            return None
        raise WrongKindOfFile(error.fault, error.problem.file) from error


def _own_fields(fields: FieldMapping, own: list[SourceFile], files: list[SourceFile]) -> FieldMapping:
    """Without what was chosen for other files, which would change this run's id."""
    if not fields:
        return fields
    others = {file.name for file in files} - {file.name for file in own}
    foreign = {mapping_key(name, role) for name in others for role in ROLES}
    return {key: column for key, column in fields.items() if key not in foreign}


def _named(runs: list[FoundRun], outer: Sequence[int] = ()) -> list[FoundRun]:
    """Names runs by what tells their paths apart. `outer` counts the folders above the path that gave each one."""
    if not runs:
        return []
    labels = [label_of(list(dict.fromkeys(source.name for source in run.read.sources))) or [run.name] for run in runs]
    if len({tuple(short) for short in map(without_step, labels)}) == len(set(map(tuple, labels))) > 1:
        labels = list(map(without_step, labels))
    above = common_start([label[:-1] for label in labels])
    own = [tuple(label[len(above) :]) for label in labels]
    if outer:
        own = _without_idle_folders(own, [count - len(above) for count in outer])
    distinct = list(dict.fromkeys(own))
    settings = dict(zip(distinct, settings_from_names(distinct, above[-1] if above else ""), strict=True))
    names = [label[-1] if len(distinct) > 1 else run.name for run, label in zip(runs, own, strict=True)]
    if len(distinct) > 1 and (len(set(names)) < len(distinct) or any(len(label) > 1 for label in own)):
        ending = common_start([label[:0:-1] for label in own])
        names = ["/".join(label[: len(label) - len(ending)]) for label in own]
    seen: Counter[str] = Counter()
    named = []
    for run, label, name in zip(runs, own, names, strict=True):
        # Repeats are grouped by a setting that they share.
        shared: dict[str, Setting] = {"system": name} if run.is_trial and len(run.settings) == 1 else {}
        if run.part:
            name = run.part if len(distinct) == 1 and not shared else f"{name}: {run.part}"
        seen[name] += 1
        numbered = f"{name} ({seen[name]})" if seen[name] > 1 else name
        named.append(replace(run, name=numbered, settings=merged({**shared, **settings[label]}, run.settings)))
    return named


def _without_idle_folders(labels: list[tuple[str, ...]], outer: list[int]) -> list[tuple[str, ...]]:
    """Of the folders above the given paths, only those that tell runs apart, name a system or state a setting."""
    for kept in range(max(outer)):
        starts = [max(min(count - kept, len(label) - 1), 0) for label, count in zip(labels, outer, strict=True)]
        short = [label[start:] for label, start in zip(labels, starts, strict=True)]
        next_up = [label[start - 1] for label, start in zip(labels, starts, strict=True) if start]
        are_named = all(stated_in(label)[1] for label in short) or kept > 1
        if len(set(short)) == len(set(labels)) and are_named and not stated_in(next_up)[0]:
            return short
    return labels
