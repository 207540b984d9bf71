"""The benchmarks that the app can show, each read once and shared by all its tabs."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cachetools import LRUCache

from camebench_core.demo.files import DEMO_NAME, demo_benchmark
from camebench_core.files.sources import Uploads, from_uploads
from camebench_core.formats import hub
from camebench_core.formats.loading import open_paths, read_benchmark
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Need, Progress, Remedy, no_progress
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.kept_benchmarks import KeptBenchmark
from camebench_core.workspace.store import Workspace

DEMO_ID = "demo"
FETCHED_ID = "came-bench"
_FETCHED_NAME = "CAME-Bench"


class BenchmarkCatalog:
    def __init__(self, workspace: Workspace, start_paths: Sequence[str] = ()) -> None:
        self._workspace = workspace
        self._start_paths = start_paths
        self._started: KeptBenchmark | None = None
        self._open: LRUCache[str, Benchmark] = LRUCache(3)
        self._lock = threading.RLock()

    def default_id(self, progress: Progress = no_progress) -> str:
        """What the app was started with, else the downloaded benchmark, else the demo."""
        if self._start_paths and self._started is None:
            with self._lock:
                self._started = self._started or self._open_start_paths(progress)
        return self._started.id if self._started else FETCHED_ID if hub.fetched(self._workspace.home) else DEMO_ID

    def names(self) -> dict[str, str]:
        names = {FETCHED_ID: _FETCHED_NAME} if hub.fetched(self._workspace.home) else {}
        return names | {kept.id: kept.name for kept in self._kept()} | {DEMO_ID: DEMO_NAME}

    def get(self, benchmark_id: str, progress: Progress = no_progress) -> Benchmark:
        with self._lock:
            if benchmark_id not in self._open:
                self._open[benchmark_id] = self._read(benchmark_id, progress)
            return self._open[benchmark_id]

    def add_path(self, path: str, progress: Progress = no_progress) -> str:
        benchmark = open_paths([path], progress)
        return self._keep(benchmark, str(Path(path).expanduser().resolve()))

    def add_uploads(self, uploads: Uploads, progress: Progress = no_progress) -> str:
        name = PurePosixPath(min(name for name, _ in uploads)).parts[0]
        benchmark = read_benchmark(from_uploads(uploads), name, progress)
        if len(uploads) > 1 and len(benchmark.trajectories) == 1:
            benchmark = replace(benchmark, name=next(iter(benchmark.trajectories)))
        return self._keep(benchmark, None, uploads)

    def fetch(self, progress: Progress = no_progress) -> str:
        hub.fetch(self._workspace.home, progress)
        with self._lock:
            self._open.pop(FETCHED_ID, None)
        return FETCHED_ID

    def keep_if_started_with(self, benchmark_id: str) -> None:
        """Lets a run that was kept for the data of `--data` find it again after a start without that option."""
        if self._started and self._started.id == benchmark_id and len(self._start_paths) == 1:
            path = Path(self._start_paths[0]).expanduser().resolve()
            self._workspace.benchmarks.keep(replace(self._started, path=str(path)))

    def can_forget(self, benchmark_id: str) -> bool:
        return benchmark_id not in (DEMO_ID, FETCHED_ID, self._started and self._started.id)

    def forget(self, benchmark_id: str) -> None:
        self._workspace.benchmarks.forget(benchmark_id)
        with self._lock:
            self._open.pop(benchmark_id, None)

    def _keep(self, benchmark: Benchmark, path: str | None, uploads: Uploads = ()) -> str:
        self._workspace.benchmarks.keep(KeptBenchmark(benchmark.fingerprint, benchmark.name, path), uploads)
        with self._lock:
            self._open[benchmark.fingerprint] = benchmark
        return benchmark.fingerprint

    def _open_start_paths(self, progress: Progress) -> KeptBenchmark:
        benchmark = open_paths(self._start_paths, progress)
        self._open[benchmark.fingerprint] = benchmark
        return KeptBenchmark(benchmark.fingerprint, benchmark.name, self._start_paths[0])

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
            raise InputError(
                f"This link is about the data “{benchmark_id}”, which isn't loaded here",
                advice=""
                if benchmark_id == FETCHED_ID
                else "Open the same files that its sender had, and the link will work.",
                remedy=Remedy(Need.DOWNLOAD_AGAIN) if benchmark_id == FETCHED_ID else None,
            )
        if kept.path is None:
            return read_benchmark(from_uploads(self._workspace.benchmarks.files(kept.id)), kept.name, progress)
        benchmark = open_paths(self._start_paths if kept is self._started else [kept.path], progress)
        if benchmark.fingerprint != kept.id:
            raise InputError("has changed since it was opened", kept.path, remedy=Remedy(Need.OPEN_AS_DATA))
        return benchmark
