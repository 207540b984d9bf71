"""A run: what a memory system retrieved and answered for each question."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from camebench_core.model import Question, Trajectory
from camebench_core.problems import Problem, place


class QuestionKey(NamedTuple):
    trajectory: str
    id: str


@dataclass(frozen=True)
class Score:
    precision: float | None
    recall: float | None
    f1: float
    is_verdict: bool = False
    """Right or wrong as a whole, so that a mean of these is an accuracy."""

    @classmethod
    def verdict(cls, correct: bool) -> "Score":
        return cls(float(correct), float(correct), float(correct), is_verdict=True)

    @classmethod
    def of(cls, precision: float, recall: float) -> "Score":
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0)

    @classmethod
    def of_counts(cls, matched: int, answer_items: int, gold_items: int) -> "Score":
        return cls.of(matched / answer_items, matched / gold_items) if matched else cls.of(0.0, 0.0)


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


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    name: str
    trajectories: Mapping[str, Trajectory]
    """Those that the run touches: the benchmark's where it has them, else as the run's own files describe them."""
    predictions: Mapping[QuestionKey, Prediction]
    problems: tuple[Problem, ...] = ()
    formats: Mapping[str, str] = field(default_factory=dict)
    """What each file that was read turned out to be."""
    unknown: int = 0
    repeated: int = 0

    def __repr__(self) -> str:
        return f"<Run {self.name}: {len(self.predictions)} predictions>"

    def questions(self) -> Iterator[tuple[Trajectory, Question, Prediction | None]]:
        for trajectory in self.trajectories.values():
            for question in trajectory.questions:
                yield trajectory, question, self.predictions.get(QuestionKey(trajectory.id, question.id))

    @property
    def missing(self) -> int:
        return sum(len(trajectory.questions) for trajectory in self.trajectories.values()) - len(self.predictions)

    @property
    def has_recorded_scores(self) -> bool:
        return any(prediction.recorded for prediction in self.predictions.values())
