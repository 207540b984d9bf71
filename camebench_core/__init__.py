"""CAME-Bench Explorer's core. The names here are its public API; the submodules are not."""

from camebench_core.api import Benchmark, Comparison, Grades, Run, compare, grade, load_benchmark, load_run
from camebench_core.problems import InputError

__all__ = ["Benchmark", "Comparison", "Grades", "InputError", "Run", "compare", "grade", "load_benchmark", "load_run"]
