"""What a run's files say, before it is tied to a benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from camebench_core.formats.format import BenchmarkFormat
from camebench_core.formats.table.roles import FieldMapping, role_label
from camebench_core.model import Question
from camebench_core.problems import Problem, place, some_of
from camebench_core.scoring import Score
from camebench_core.text.words import shorten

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
    recorded_as: str = ""
    """What that score is called, where it is neither a verdict nor an F1."""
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
    ingestion_seconds: float | None = None
    """For its whole trajectory."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """As the reader's server counted them."""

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
    def name(self) -> str:
        """Its question's, in messages."""
        return self.question.id or repr(shorten(self.question.text, 60))

    @property
    def place(self) -> str:
        return place(self.file, self.line)

    @property
    def share(self) -> float | None:
        """As the recorded grader has it: a failed generation scores 0."""
        given = self.prediction
        return 0.0 if given.error and not given.judge_error else given.recorded.f1 if given.recorded else None

    def warning(self, message: str) -> Problem:
        return Problem("warning", self.file, self.line, message)

    def counted_as(self, share: float | None) -> "Entry":
        """None leaves it ungraded."""
        if share == self.share:
            return self
        given = self.prediction
        is_verdict = given.recorded.is_verdict if given.recorded else not given.recorded_as
        score = None if share is None else as_score(share, is_verdict=is_verdict)
        return replace(self, prediction=replace(given, recorded=score, judge_error="" if score else given.error))


def as_score(share: float, *, is_verdict: bool) -> Score:
    return Score(share, share, share, is_verdict=True) if is_verdict else Score(None, None, share)


class Doubt(NamedTuple):
    question: str
    options: tuple[FieldMapping, ...]
    unless_scored: bool = False
    """It doesn't matter where another of the run's files has the scores."""


@dataclass(frozen=True)
class Reading:
    """What a file turned out to be."""

    file: str
    format: str
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields that had each role, in a table."""
    doubt: Doubt | None = None
    trials: int = 1
    """Above 1, each recorded score is the mean of so many trials, and each answer is that of the worst."""
    rival_answers: tuple[str, ...] = ()
    """Fields that hold different answers, in a file whose recorded scores don't depend on the choice."""

    @property
    def answers(self) -> bool:
        return "prediction" in self.roles

    @property
    def scores(self) -> bool:
        return not self.roles.keys().isdisjoint(("verdict", "f1", "recall"))

    @property
    def retrieves(self) -> bool:
        return not self.roles.keys().isdisjoint(("turn_ids", "sessions", "memory_snippets"))

    @property
    def labelled(self) -> list[tuple[str, tuple[str, ...]]]:
        return [(role_label(role), fields) for role, fields in self.roles.items()]

    @staticmethod
    def merged(readings: Sequence["Reading"]) -> list["Reading"]:
        """One for all the files that were read alike."""
        alike: dict[tuple[object, ...], list[Reading]] = {}
        for each in readings:
            alike.setdefault((each.format, *each.roles.items()), []).append(each)
        return [replace(same[0], file=some_of(list({each.file: 0 for each in same}), 1)) for same in alike.values()]


@dataclass(frozen=True, eq=False)
class RunFile:
    reading: Reading
    entries: tuple[Entry, ...]
    haystack: tuple[str, ...] | None = None
    """Every turn id that the file's questions name. Only the harness's files, which hold whole questions, have it."""
    dataset_name: str = ""
    benchmark: BenchmarkFormat | None = None
    """The one that its rows show."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    saw_evidence: bool = False
    stated_depths: tuple[int, ...] = ()
    store: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.reading.file

    @cached_property
    def has_retries(self) -> bool:
        """A benchmark asks a few of its questions twice. More repeats than that are retries."""
        asked = {
            (each.trajectory, each.conversation, each.question.id, each.question.text, each.question.gold)
            for each in self.entries
        }
        return len(self.entries) - len(asked) > min(2 + len(self.entries) / 20, 15)

    @property
    def roles(self) -> Mapping[str, str]:
        """The first field of each role that holds a result."""
        results = ("prediction", "verdict", "f1", "turn_ids", "sessions", "memory_snippets")
        return {role: fields[0] for role, fields in self.reading.roles.items() if role in results}
