"""What a format's module offers. Each lists its `FORMAT` in `registry.py`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from camebench_core.files.fields import Fields
from camebench_core.files.records import Record
from camebench_core.formats.entries import RunFile
from camebench_core.model import Rules, Trajectory
from camebench_core.problems import Problem


class Format(ABC):
    @abstractmethod
    def recognise(self, record: Fields) -> str | None:
        """What a file that opens with this record holds, such as "the LoCoMo benchmark". None if it is another's."""


class RunFormat(Format):
    """For a run that is more than a table of rows. Tables need no module, whatever their names and nesting."""

    @abstractmethod
    def read(self, name: str, records: Iterable[Record], problems: list[Problem]) -> list[RunFile]: ...


class BenchmarkFormat(Format):
    domain: str | None = None
    rules: Rules
    question_types: Mapping[str, str]
    """A sentence on what each type asks for."""


class TrajectoryPerRecord(BenchmarkFormat):
    @abstractmethod
    def read(self, name: str, record: Record, position: int, problems: list[Problem]) -> Trajectory: ...
