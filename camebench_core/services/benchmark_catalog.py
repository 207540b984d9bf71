"""The benchmarks that the app can show, each read once and shared by all its tabs."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cachetools import LRUCache

from camebench_core.demo.files import DEMO_NAME, demo_benchmark
from camebench_core.files.sources import Uploads, from_uploads, without_binaries
from camebench_core.formats import hub
from camebench_core.formats.loading import open_paths, read_benchmark
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Need, Progress, Remedy, no_progress
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.benchmarks import KeptBenchmark
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.last_used import LastUsed

DEMO_ID = "demo"
FETCHED_ID = "came-bench"
_FETCHED_NAME = "CAME-Bench"


class OtherData(InputError):
    """What is at a path is sound, but not the data that was expected there."""


class BenchmarkCatalog:
    def __init__(self, workspace: Workspace, start_paths: Sequence[str] = ()) -> None:
        self._workspace = workspace
        self._start_paths = start_paths
        self._started: KeptBenchmark | None = None
        self._open: LRUCache[str, Benchmark] = LRUCache(3)
        self._lock = threading.RLock()
        self.last_used = LastUsed(workspace.home / "last-used.json")
        """Each data's id, with the run that was last shown with it. That may have been deleted since."""

    def default_id(self, progress: Progress = no_progress) -> str:
        """What the app was started with, else the data that was used, downloaded or opened last, else the demo."""
        if self._start_paths and self._started is None:
            with self._lock:
                if self._started is None:  # another tab may have opened it meanwhile
                    benchmark = open_paths(self._start_paths, progress)
                    self._open[benchmark.fingerprint] = benchmark
                    self._started = KeptBenchmark(benchmark.fingerprint, benchmark.name, self._start_paths[0])
        if self._started:
            return self._started.id
        if hub.fetched_at(self._workspace.home) > self.last_used.saved_at:
            return FETCHED_ID
        names = self.names()
        if used := [key for key in self.last_used.ids() if key in names]:
            return used[0]
        return next((kept.id for kept in reversed(self._kept())), next(iter(names)))

    def names(self) -> dict[str, str]:
        names = {FETCHED_ID: _FETCHED_NAME} if hub.fetched(self._workspace.home) else {}
        return names | {kept.id: kept.name for kept in self._kept()} | {DEMO_ID: DEMO_NAME}

    def get(self, benchmark_id: str, progress: Progress = no_progress) -> Benchmark:
        with self._lock:
            if benchmark_id not in self._open:
                self._open[benchmark_id] = replace(self._read(benchmark_id, progress), listed_as=benchmark_id)
            return self._open[benchmark_id]

    def add_path(self, path: str, progress: Progress = no_progress) -> str:
        return self._keep(open_paths([path], progress), _absolute(path))

    def add_uploads(self, uploads: Uploads, progress: Progress = no_progress) -> str:
        name = PurePosixPath(min(name for name, _ in uploads)).parts[0]
        benchmark = read_benchmark(from_uploads(uploads), name, progress)
        if len(uploads) > 1 and len(benchmark.trajectories) == 1:
            benchmark = replace(benchmark, name=next(iter(benchmark.trajectories)))
        return self._keep(benchmark, None, without_binaries(uploads))

    def fetch(self, progress: Progress = no_progress) -> str:
        hub.fetch(self._workspace.home, progress)
        with self._lock:
            self._open.pop(FETCHED_ID, None)
        return FETCHED_ID

    def keep_if_started_with(self, benchmark_id: str) -> None:
        """Lets a run that was kept for the data that the app was started with find it after a start without it."""
        if self._started and self._started.id == benchmark_id and len(self._start_paths) == 1:
            self._workspace.benchmarks.keep(replace(self._started, path=_absolute(self._start_paths[0])))

    def can_forget(self, benchmark_id: str) -> bool:
        return benchmark_id not in (DEMO_ID, FETCHED_ID, self._started and self._started.id)

    def path_of(self, benchmark_id: str) -> str | None:
        """Where data that was opened by its path is looked for."""
        return next((kept.path for kept in self._kept() if kept.id == benchmark_id), None)

    def runs_of(self, benchmark_id: str) -> list[str]:
        """The names of the runs that were kept for this data."""
        return [run.name for run in self._workspace.runs.listed() if run.benchmark_id == benchmark_id]

    def relocate(
        self, benchmark_id: str, path: str, progress: Progress = no_progress, *, even_if_changed: bool = False
    ) -> str:
        """Points data to its new place, and returns its id. Changed data has a new id, which takes over its runs."""
        benchmark = open_paths([path], progress)
        if benchmark.fingerprint != benchmark_id and not even_if_changed:
            raise OtherData("is not the same data: its files, or its trajectories' names, differ", path)
        return self._keep(benchmark, _absolute(path), replacing=benchmark_id)

    def forget(self, benchmark_id: str) -> None:
        """Its runs stay, and find it again if the same files are opened."""
        self._workspace.benchmarks.forget(benchmark_id)
        with self._lock:
            self._open.pop(benchmark_id, None)

    def _keep(self, benchmark: Benchmark, path: str | None, uploads: Uploads = (), replacing: str = "") -> str:
        self._workspace.benchmarks.keep(KeptBenchmark(benchmark.fingerprint, benchmark.name, path), uploads, replacing)
        with self._lock:
            self._open.pop(replacing, None)
            self._open[benchmark.fingerprint] = benchmark
        return benchmark.fingerprint

    def _kept(self) -> list[KeptBenchmark]:
        try:
            kept = self._workspace.benchmarks.listed()
        except WorkspaceError:  # the shell reports it, and the rest of the app still works
            kept = []
        return [*filter(None, [self._started]), *kept]

    def _read(self, benchmark_id: str, progress: Progress) -> Benchmark:
        if benchmark_id == DEMO_ID:
            return demo_benchmark()
        if benchmark_id == FETCHED_ID and (folder := hub.fetched(self._workspace.home)):
            return replace(open_paths([folder], progress), name=_FETCHED_NAME)
        kept = next((kept for kept in self._kept() if kept.id == benchmark_id), None)
        if kept is None:
            fault = f"This link is about the data “{benchmark_id}”, which isn't loaded here"
            if benchmark_id == FETCHED_ID:
                raise InputError(fault, remedy=Remedy(Need.DOWNLOAD_AGAIN))
            raise InputError(fault, advice="Open the same files that its sender had, and the link will work.")
        if kept.path is None:
            return read_benchmark(from_uploads(self._workspace.benchmarks.files(kept.id)), kept.name, progress)
        if not Path(kept.path).expanduser().exists():
            raise InputError(f"{kept.name} is no longer there", kept.path, advice="Open it from where it is now.")
        benchmark = open_paths(self._start_paths if kept is self._started else [kept.path], progress)
        if benchmark.fingerprint != kept.id:
            raise InputError("has changed since it was opened", kept.path, remedy=Remedy(Need.OPEN_AS_DATA))
        return benchmark


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())
