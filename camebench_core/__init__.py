"""CAME-Bench Explorer's core. The names here are its public API; the submodules are not."""

from camebench_core.api import (
    Advice,
    Benchmark,
    Comparison,
    Grades,
    Run,
    advise,
    compare,
    grade,
    load_benchmark,
    load_run,
    run,
)
from camebench_core.problems import InputError

__all__ = [
    "Advice",
    "Benchmark",
    "Comparison",
    "Grades",
    "InputError",
    "Run",
    "advise",
    "compare",
    "grade",
    "load_benchmark",
    "load_run",
    "run",
]
