"""From paths or uploads to the runs that they hold, each with a name of its own and its settings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from camebench_core.files.sources import SourceFile, StrPath, from_paths
from camebench_core.formats.entries import Setting
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, Progress, WrongKindOfFile, no_progress
from camebench_core.runs.grouping import Member, group, label_of
from camebench_core.runs.join import join
from camebench_core.runs.named_settings import merged, settings_from_names
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.run import Run


class Grouping(Enum):
    BY_CONTENT = auto()
    ONE_RUN = auto()
    RUN_PER_FILE = auto()


@dataclass(frozen=True)
class Proposal:
    name: str
    files: tuple[SourceFile, ...]
    fields: Mapping[str, str]
    """With these, `read_run` finds this run in its files again."""
    read: RunFiles
    settings: Mapping[str, Setting]
    """Those that its names state."""

    def joined(self, benchmark: Benchmark | None) -> Run:
        """The run under its proposed name, with the settings of its names and of its rows."""
        run = join(self.read, benchmark)
        return replace(run, name=self.name, settings=merged(self.settings, run.settings))


class Proposals(NamedTuple):
    runs: list[Proposal]
    problems: list[Problem]
    """About the files that belong to none of them."""


def propose_from_paths(
    paths: Iterable[StrPath], fields: Mapping[str, str], progress: Progress = no_progress
) -> Proposals:
    """Each path holds one run or several. Two paths never make one run."""
    given = list(paths)
    runs: list[Proposal] = []
    problems: list[Problem] = []
    for done, path in enumerate(given):
        progress(done / len(given), f"Reading {path}")
        found = _find(from_paths([path]), fields, Grouping.BY_CONTENT, progress if len(given) == 1 else no_progress)
        runs += found.runs
        problems += found.problems
    return Proposals(_named(runs), problems)


def propose(
    files: list[SourceFile],
    fields: Mapping[str, str],
    grouping: Grouping = Grouping.BY_CONTENT,
    progress: Progress = no_progress,
) -> Proposals:
    """At least one run, or an `InputError` that says why there is none."""
    runs, problems = _find(files, fields, grouping, progress)
    return Proposals(_named(runs), problems)


def _find(files: list[SourceFile], fields: Mapping[str, str], grouping: Grouping, progress: Progress) -> Proposals:
    def proposal(own: Sequence[SourceFile], read: RunFiles | None = None) -> Proposal:
        read = read or read_run(list(own), fields)
        return Proposal(read.name, tuple(own), fields, read, {})

    if len(files) == 1 or grouping is Grouping.ONE_RUN:
        return Proposals([proposal(files)], [])
    alone: dict[str, RunFiles] = {}
    skipped: dict[str, Problem] = {}
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.path.name}")
        try:
            alone[file.name] = read_run([file], fields)
        except InputError as error:
            skipped[file.name] = _as_skipped(error, file)
    members = [Member.of(file.name, alone[file.name].files if file.name in alone else ()) for file in files]
    groups = [[member] for member in members] if grouping is Grouping.RUN_PER_FILE and alone else group(members)
    by_name = {file.name: file for file in files}
    runs, problems = [], []
    for names in ([member.name for member in each] for each in groups):
        if len(groups) == 1:
            runs.append(proposal(files))
        elif alone.keys().isdisjoint(names):
            problems += [skipped[name] for name in names]
        else:
            runs.append(proposal([by_name[name] for name in names], alone[names[0]] if len(names) == 1 else None))
    return Proposals(runs, problems)


def _as_skipped(error: InputError, file: SourceFile) -> Problem:
    if isinstance(error, WrongKindOfFile):
        return error.as_skipped()
    return replace(error.problem, level="warning", file=file.name, message=f"skipped: {error.problem.message}")


def _named(runs: list[Proposal]) -> list[Proposal]:
    """Names runs by what tells their paths apart, where their own names don't."""
    if not runs:
        return []
    labels = [label_of(list(dict.fromkeys(file.name for file in run.read.files))) or [run.name] for run in runs]
    above = _common_start([label[:-1] for label in labels])
    own = [label[len(above) :] for label in labels]
    settings = settings_from_names(own, above[-1] if above else "")
    names = [run.name for run in runs]
    if len(set(names)) < len(names) or any(len(label) > 1 for label in own):
        ending = _common_start([label[:0:-1] for label in own])
        names = ["/".join(label[: len(label) - len(ending)]) for label in own]
    seen: Counter[str] = Counter()
    named = []
    for run, name, stated in zip(runs, names, settings, strict=True):
        seen[name] += 1
        named.append(replace(run, name=f"{name} ({seen[name]})" if seen[name] > 1 else name, settings=stated))
    return named


def _common_start(labels: Sequence[Sequence[str]]) -> list[str]:
    return [level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*labels, strict=False))]
