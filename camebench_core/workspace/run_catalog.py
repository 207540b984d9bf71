"""The runs that the app can show, joined with a benchmark and graded on demand."""

import gc
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache

from camebench_core.caching import derived
from camebench_core.demo.baselines import BASELINES
from camebench_core.demo.files import baseline_run
from camebench_core.files.sources import SourceFile, Uploads, from_paths, from_uploads
from camebench_core.grading.grades import Status
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore, llm_grader
from camebench_core.grading.offline import offline_grader, offline_graders
from camebench_core.model import Benchmark
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Evaluation, Summary
from camebench_core.runs.attach import turn_prefix
from camebench_core.runs.join import NoQuestionMatches, join
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import shorten
from camebench_core.workspace.benchmark_catalog import DEMO_ID
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.kept_runs import RunInfo, run_id
from camebench_core.workspace.store import Workspace

_DEMO_RUNS = {f"demo-{name}": name for name in reversed(BASELINES)}


@dataclass(frozen=True)
class RunOverview:
    """What lists need of a run, small enough to hold for every run in the workspace."""

    grader: str
    measure: str
    summary: Summary
    has_turns: bool
    questions: frozenset[str]
    """The fingerprints of those that it holds."""
    answers: Mapping[QuestionKey, tuple[str, Status, str]]
    """Each question's fingerprint, status and shortened answer."""

    def can_compare_with(self, other: "RunOverview | str") -> bool:
        return isinstance(other, RunOverview) and not self.questions.isdisjoint(other.questions)


class _Gradings:
    """One run's evaluations. A judge's is made anew when that judge has given more verdicts."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._offline = {grader.id: Evaluation(run, grader) for grader in offline_graders(run)}
        self._judged: dict[Judge, tuple[int, Evaluation | None]] = {}

    def current(self, judges: Mapping[Judge, int], store: VerdictStore) -> dict[str, Evaluation]:
        for judge, revision in judges.items():
            if judge not in self._judged or self._judged[judge][0] != revision:
                grader = llm_grader(self._run, judge, store)
                self._judged[judge] = (revision, Evaluation(self._run, grader) if grader.verdicts else None)
        return self._offline | {judge.id: each for judge, (_, each) in self._judged.items() if each}


_gradings = derived(_Gradings)


class RunCatalog:
    def __init__(self, workspace: Workspace, start_paths: Sequence[str] = ()) -> None:
        self._workspace = workspace
        self._start_paths = start_paths
        self._open: LRUCache[tuple[str, str], tuple[Benchmark, Run]] = LRUCache(3)
        self._overviews: LRUCache[tuple[str, str], RunOverview | str] = LRUCache(200)
        self._lock = threading.RLock()

    @cached_property
    def _started(self) -> dict[str, tuple[RunInfo, list[SourceFile]]]:
        """The runs named on the command line. They are shown, not kept."""
        started = {}
        for path in self._start_paths:
            files = from_paths([path])
            inner = [(file.name.removeprefix(Path(path).parent.as_posix()), file.load()) for file in files]
            info = RunInfo(run_id(inner, {}), read_run(files, {}).name)
            started[info.id] = (info, files)
        return started

    def listed(self, benchmark_id: str) -> dict[str, RunInfo]:
        try:
            kept = self._workspace.runs.listed()
        except WorkspaceError:  # the shell reports it, and the rest of the app still works
            kept = []
        demo = [
            RunInfo(key, f"{name} (demo)", benchmark_id=DEMO_ID)
            for key, name in _DEMO_RUNS.items()
            if benchmark_id == DEMO_ID
        ]
        return {info.id: info for info in (*(info for info, _ in self._started.values()), *kept, *demo)}

    def default_id(self, benchmark_id: str, benchmark: Benchmark, beside: RunInfo | None = None) -> str | None:
        """The first run about this benchmark, else one that stands alone; as a baseline, the first comparable one."""
        alone = None
        for info in self.listed(benchmark_id).values():
            if info == beside or info.benchmark_id not in (None, benchmark_id):
                continue
            overview = self.overview(info, benchmark_id, benchmark)
            if not isinstance(overview, RunOverview):
                continue
            if beside:
                if overview.can_compare_with(self.overview(beside, benchmark_id, benchmark)):
                    return info.id
            elif overview.has_turns or benchmark_id == DEMO_ID:  # the user's own run comes before the demo's
                return info.id
            else:
                alone = alone or info.id
        return alone

    def get(self, info: RunInfo, benchmark_id: str, benchmark: Benchmark) -> Run:
        with self._lock:
            key = (benchmark.fingerprint, info.id)
            known = self._open.get(key)
            if known is None or known[0] is not benchmark or known[1].name != info.name:
                was_full = len(self._open) == self._open.maxsize
                self._open[key] = (benchmark, join(self._read(info, benchmark_id, benchmark), benchmark))
                if was_full:  # a run and its results refer to each other, so only the collector frees them
                    gc.collect()
            return self._open[key][1]

    def keep(
        self, uploads: Uploads, fields: Mapping[str, str], run: Run, benchmark_id: str, benchmark: Benchmark
    ) -> str:
        attached = any(benchmark.trajectories.get(name) is trajectory for name, trajectory in run.trajectories.items())
        info = RunInfo(run_id(uploads, fields), run.name, fields, kept=True)
        self._workspace.runs.keep(
            replace(info, benchmark_id=benchmark_id, benchmark_name=benchmark.name) if attached else info, uploads
        )
        with self._lock:
            self._overviews.pop((benchmark.fingerprint, info.id), None)
        return info.id

    def evaluations(self, run: Run) -> dict[str, Evaluation]:
        """The run under each grader that has scores for it, the default first."""
        try:
            judges = self._workspace.verdicts.judges()
        except WorkspaceError:
            judges = {}
        with self._lock:
            return _gradings(run).current(judges, self._workspace.verdicts)

    def overview(self, info: RunInfo, benchmark_id: str, benchmark: Benchmark) -> RunOverview | str:
        """The run under its default grader, or why it can't be shown with this benchmark."""
        with self._lock:
            key = (benchmark.fingerprint, info.id)
            if key not in self._overviews:
                try:
                    run = self.get(info, benchmark_id, benchmark)
                    self._overviews[key] = _overview(self.evaluations(run)[offline_grader("auto", run).id])
                except InputError as error:
                    self._overviews[key] = str(error)
            return self._overviews[key]

    def _read(self, info: RunInfo, benchmark_id: str, benchmark: Benchmark) -> RunFiles:
        if info.id in _DEMO_RUNS:
            return read_run(
                [SourceFile.of(f"{info.id}.jsonl", baseline_run(benchmark, _DEMO_RUNS[info.id]))], {}, info.name
            )
        files = from_uploads(self._workspace.runs.files(info.id)) if info.kept else self._started[info.id][1]
        read = read_run(files, info.fields, info.name)
        if info.benchmark_id not in (None, benchmark_id, benchmark.fingerprint) and not _can_be_checked(read):
            raise NoQuestionMatches(
                f"This run was uploaded for {info.benchmark_name}, "
                f"and nothing in it shows that it also fits {benchmark.name}."
            )
        return read


def _can_be_checked(read: RunFiles) -> bool:
    """Question ids alone prove nothing, since they repeat between data sets."""
    entries = (entry for file in read.files for entry in file.entries)
    return any(
        entry.question.text
        or entry.question.rules.ids_are_unique
        or any(map(turn_prefix, entry.prediction.turn_ids or ()))
        for entry in entries
    )


def _overview(evaluation: Evaluation) -> RunOverview:
    answers = {
        result.key: (result.question.fingerprint, result.status, shorten(result.prediction.answer, 600))
        for result in evaluation.results
        if result.prediction.answer is not None
    }
    has_turns = any(trajectory.turns for trajectory in evaluation.run.trajectories.values())
    held = frozenset(result.question.fingerprint for result in evaluation.results if result.status != "missing")
    return RunOverview(evaluation.grader.label, evaluation.measure, evaluation.summary, has_turns, held, answers)
