"""Opens what `--data` names."""

from collections.abc import Iterable
from pathlib import Path

from camebench_core.cli.terminal import note_problems, progress_line
from camebench_core.formats.loading import open_paths
from camebench_core.model import Benchmark


def open_data(paths: Iterable[Path], *, with_notes: bool = True) -> Benchmark:
    with progress_line(after=1) as progress:
        benchmark = open_paths(paths, progress)
    note_problems(problem for problem in benchmark.problems if with_notes or problem.level != "info")
    return benchmark
