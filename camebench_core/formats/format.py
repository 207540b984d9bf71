"""What a benchmark's module offers. Each lists its `FORMAT` in `registry.py`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from camebench_core.files.fields import Fields
from camebench_core.files.records import Record
from camebench_core.files.sources import fingerprint
from camebench_core.formats.question_index import LoadedQuestion
from camebench_core.model import Question, Rules, Trajectory
from camebench_core.problems import Problem


def id_from_content(text: str, question_type: str, occurrence: int) -> str:
    """For questions without ids, so that runs agree on them even without their benchmark."""
    content = fingerprint((" ".join(text.split()), question_type))
    return f"q-{content[:8]}" + (f"-{occurrence}" if occurrence > 1 else "")


class TableTraits(NamedTuple):
    """What a table of results shows of its benchmark, when that isn't loaded."""

    fields: Fields
    type_field: str
    types: Collection[str]
    names: Collection[str]
    """Of its questions, trajectories and turns."""
    has_text: bool


class Reference(NamedTuple):
    """What a retrieved id means. One that names a whole session has no turn."""

    turn: str | None = None
    partition: str | None = None


class BenchmarkFormat(ABC):
    domain: str | None = None
    rules: Rules
    question_types: Mapping[str, str]
    """A sentence on what each type asks for."""
    has_editions = False
    """Whether its files ask the same questions, under the same ids, of different histories."""
    history_fields: tuple[str, ...] = ()
    """Where its records hold the dialogue. Runs that copy a record bring these along, and they are never results."""

    @abstractmethod
    def recognise(self, record: Fields) -> str | None:
        """What a file that opens with this record holds, such as "the LoCoMo benchmark". None if it is another's."""

    def recognises_table(self, traits: TableTraits) -> bool:
        """Whether a table with these traits answers this benchmark."""
        return any(self.type_named(spelling) in self.question_types for spelling in traits.types)

    def type_named(self, spelling: str) -> str:
        name = "-".join(spelling.lower().replace("_", " ").split())
        return name if name in self.question_types else spelling

    def own_question(self, question: Question) -> Question:
        """A question as a run's row gives it, with what this benchmark's conventions add."""
        return question

    def resolve(self, name: str, trajectory: Trajectory | None) -> Reference:
        """What a run means by an id that it retrieved or cites. Without the turns, as far as its spelling tells."""
        return Reference(name if trajectory and name in trajectory.position else None)

    def partition_of(self, name: str) -> str:
        """The session that an id names or lies in, by its spelling alone."""
        return self.resolve(name, None).partition or name

    def numbered(self, question_id: str, trajectories: Sequence[Trajectory]) -> LoadedQuestion | None:
        """The question that a run means by an id that it made up from the question's place."""
        return None


class TrajectoryPerRecord(BenchmarkFormat):
    @abstractmethod
    def read(self, name: str, record: Record, position: int, problems: list[Problem]) -> Trajectory: ...
