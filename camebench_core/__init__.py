"""CAME-Bench Explorer's core. The names here are its public API; the submodules are not."""

from camebench_core.api import (
    Advice,
    Benchmark,
    Comparison,
    Grades,
    Run,
    Table,
    advise,
    compare,
    grade,
    load_benchmark,
    load_run,
    run,
    table,
)
from camebench_core.problems import InputError

__all__ = [
    "Advice",
    "Benchmark",
    "Comparison",
    "Grades",
    "InputError",
    "Run",
    "Table",
    "advise",
    "compare",
    "grade",
    "load_benchmark",
    "load_run",
    "run",
    "table",
]
