"""Every benchmark that we know. A file is recognised by its first record: names and extensions are not trusted."""

from typing import NamedTuple

from camebench_core.files.fields import Fields
from camebench_core.formats import came, locomo, longmemeval
from camebench_core.formats.format import BenchmarkFormat
from camebench_core.model import Trajectory

BENCHMARKS: tuple[BenchmarkFormat, ...] = (longmemeval.FORMAT, locomo.FORMAT, came.FORMAT)


class Recognised(NamedTuple):
    format: BenchmarkFormat
    holds: str


def recognise(record: Fields) -> Recognised | None:
    return next((Recognised(each, holds) for each in BENCHMARKS if (holds := each.recognise(record))), None)


def benchmark_of(trajectory: Trajectory) -> BenchmarkFormat:
    return next((each for each in BENCHMARKS if each.domain == trajectory.domain), came.FORMAT)
