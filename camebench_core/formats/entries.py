"""What a run's files say, before it is tied to a benchmark."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from camebench_core.files.records import Record
from camebench_core.formats.format import BenchmarkFormat, Format
from camebench_core.formats.table.roles import role_label
from camebench_core.model import Question
from camebench_core.problems import Problem, place, some_of
from camebench_core.scoring import Score

Setting = str | int | float | bool


@dataclass(frozen=True)
class Prediction:
    """Whatever the run's files don't say is None or empty."""

    answer: str | None = None
    reasoning: str = ""
    error: str = ""
    """Why generation failed."""
    retrieval_error: str = ""
    """Why retrieval failed, in a file that only retrieves."""
    turn_ids: tuple[str, ...] | None = None
    """Retrieved turns, best first."""
    cut_turn_ids: tuple[str, ...] = ()
    """Those that were found too, and that a budget kept from the reader."""
    snippets: tuple[str, ...] = ()
    recorded: Score | None = None
    judge_reasoning: str = ""
    judge_error: str = ""
    votes: tuple[bool, ...] = ()
    """Each vote, where the run's judge was asked several times."""
    recorded_overlap: float | None = None
    """A token F1 that the run records beside its judge's verdict."""
    sessions: tuple[str, ...] | None = None
    """Retrieved partitions, best first, where retrieval is given as session ids."""
    saw_nothing: bool = False
    """The run records its reader's context, and here it was empty."""
    context_tokens: int | None = None
    latency: float | None = None
    """In seconds."""

    @property
    def is_empty(self) -> bool:
        told = (self.error, self.snippets, self.recorded, self.judge_error, self.saw_nothing)
        return self.answer is None and self.turn_ids is None and self.sessions is None and not any(told)


@dataclass(frozen=True)
class Entry:
    """What one row of one file says, before it is tied to a trajectory."""

    file: str
    line: int | None
    question: Question
    """As much of the question as the row gives; its id or its text may be empty."""
    prediction: Prediction
    trajectory: str = ""
    conversation: int | None = None
    """The trajectory's place in the benchmark, in formats that count and don't name."""
    type_in_id: str | None = None
    """What stands for the type in an id that is made from the question's content, where it isn't the type itself."""
    origin: str = ""
    """In the rows that we write, the digest of the data that they were made from."""

    @property
    def place(self) -> str:
        return place(self.file, self.line)


class Role(NamedTuple):
    label: str
    fields: tuple[str, ...]
    is_guess: bool


@dataclass(frozen=True)
class Reading:
    """What a file turned out to be."""

    file: str
    format: str
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields that had each role, in a table."""
    guessed: frozenset[str] = frozenset()
    """The roles that rest on the look of the values alone."""
    unused: tuple[str, ...] = ()
    """Fields that could have had a role."""

    @property
    def answers(self) -> bool:
        return "prediction" in self.roles

    @property
    def scores(self) -> bool:
        return not self.roles.keys().isdisjoint(("verdict", "f1", "recall"))

    @property
    def retrieves(self) -> bool:
        return not self.roles.keys().isdisjoint(("turn_ids", "sessions", "memory_snippets"))

    def described(self) -> list[Role]:
        return [Role(role_label(role), fields, role in self.guessed) for role, fields in self.roles.items()]

    @staticmethod
    def merged(readings: Sequence["Reading"]) -> list["Reading"]:
        """One for all the files that were read alike."""
        alike: dict[tuple[object, ...], list[Reading]] = {}
        for each in readings:
            alike.setdefault((each.format, *each.described(), each.unused), []).append(each)
        return [replace(same[0], file=some_of([each.file for each in same], 1)) for same in alike.values()]


class Total(NamedTuple):
    """A figure that a file states for itself."""

    field: str
    value: float
    is_count: bool = False
    """Of correct answers. Any other is a mean, perhaps in percent."""
    is_f1: bool = False

    def __str__(self) -> str:
        return f"{self.value:g} as “{self.field}”"

    def agrees(self, scores: Sequence[float]) -> bool:
        """To the digits that it gives, which are at least those of a whole percent."""
        is_the_count = bool(scores) and self.value in (scores.count(1), sum(scores))
        if self.is_count or not scores or (is_the_count and self.value > 1):
            return is_the_count
        decimals = len(f"{self.value:.6f}".rstrip("0").partition(".")[2])
        scale, least = (100, 0) if self.value > 1 else (1, 2)
        return abs(self.value - scale * fmean(scores)) <= max(0.51 * 10 ** -max(decimals, least), 1e-4 * scale)


@dataclass(frozen=True, eq=False)
class RunFile:
    reading: Reading
    entries: tuple[Entry, ...]
    haystack: tuple[str, ...] | None = None
    """Every turn id that the file's questions name. Only the harness's files, which hold whole questions, have it."""
    dataset_name: str = ""
    benchmark: BenchmarkFormat | None = None
    """The one that its rows show."""
    totals: tuple[Total, ...] = ()
    settings: Mapping[str, Setting] = field(default_factory=dict)
    saw_evidence: bool = False
    stated_depths: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.reading.file

    @property
    def roles(self) -> Mapping[str, str]:
        """The first field of each role that holds a result."""
        results = ("prediction", "verdict", "f1", "turn_ids", "sessions", "memory_snippets")
        return {role: fields[0] for role, fields in self.reading.roles.items() if role in results}


class RunFormat(Format):
    """For a run that is more than a table of rows. Tables need no module, whatever their names and nesting."""

    @abstractmethod
    def read(self, name: str, records: Iterable[Record], problems: list[Problem]) -> list[RunFile]: ...
