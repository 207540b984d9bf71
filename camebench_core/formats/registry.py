"""Every format that we know. A file is recognised by its first record: names and extensions are not trusted."""

from typing import NamedTuple

from camebench_core.files.fields import Fields
from camebench_core.formats import came, harness, locomo, longmemeval
from camebench_core.formats.format import BenchmarkFormat, Format
from camebench_core.model import Trajectory

FORMATS: tuple[Format, ...] = (
    harness.FORMAT,
    longmemeval.FORMAT,
    locomo.FORMAT,
    came.FORMAT,
)
BENCHMARKS = tuple(each for each in FORMATS if isinstance(each, BenchmarkFormat))


class Recognised(NamedTuple):
    format: Format
    holds: str


def recognise(record: Fields) -> Recognised | None:
    return next((Recognised(each, holds) for each in FORMATS if (holds := each.recognise(record))), None)


def benchmark_of(trajectory: Trajectory) -> BenchmarkFormat:
    return next((each for each in BENCHMARKS if each.domain == trajectory.domain), came.FORMAT)
