"""What a run's files say, before it is tied to a benchmark."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from camebench_core.model import Question
from camebench_core.problems import place
from camebench_core.scoring import Score

Setting = str | int | float | bool


@dataclass(frozen=True)
class Prediction:
    """Whatever the run's files don't say is None or empty."""

    answer: str | None = None
    reasoning: str = ""
    error: str = ""
    """Why generation failed."""
    turn_ids: tuple[str, ...] | None = None
    """Retrieved turns, best first."""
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

    @property
    def place(self) -> str:
        return place(self.file, self.line)


@dataclass(frozen=True)
class RunFile:
    name: str
    format: str
    entries: tuple[Entry, ...]
    haystack: tuple[str, ...] | None = None
    """Every turn id that the file's questions name. Only the harness's files, which hold whole questions, have it."""
    dataset_name: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The field that had each role."""
