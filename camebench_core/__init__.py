"""CAME-Bench Explorer's core. The names here are its public API; the submodules are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from camebench_core.problems import InputError

if TYPE_CHECKING:
    from camebench_core.api.calls import advise, compare, grade, load_benchmark, load_run, run, table
    from camebench_core.api.results import Advice, Benchmark, Comparison, Grades, Run, Table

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


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the app starts without waiting for it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("camebench_core.api.calls"), name)


def __dir__() -> list[str]:
    return __all__
