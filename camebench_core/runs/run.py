"""A run: what a memory system retrieved and answered for each question."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from camebench_core.caching import CacheOwner
from camebench_core.formats.entries import Prediction, Reading, Setting
from camebench_core.model import Question, Trajectory
from camebench_core.problems import Problem

SAW_EVIDENCE, OTHER_DATA = "saw the evidence", "made on other data"
USES_LABELS = "uses_labels"
"""A setting that marks a ranking made with the benchmark's labels."""


class QuestionKey(NamedTuple):
    trajectory: str
    id: str


@dataclass(frozen=True, eq=False, repr=False)
class Run(CacheOwner):
    name: str
    trajectories: Mapping[str, Trajectory]
    """Those that the run touches: the benchmark's where it has them, else as the run's own files describe them."""
    predictions: Mapping[QuestionKey, Prediction]
    problems: tuple[Problem, ...] = ()
    readings: tuple[Reading, ...] = ()
    """What each file that was read turned out to be."""
    unknown: int = 0
    repeated: int = 0
    untouched: tuple[Trajectory, ...] = ()
    """Those of its benchmark's trajectories that it has no row on."""
    without_types: frozenset[str] = frozenset()
    """The question types that the user left out."""
    k: int | None = None
    rankings: Mapping[QuestionKey, Prediction] = field(default_factory=dict)
    """Where its files rank the whole history: those rankings, of which the first `k` count as retrieved."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """Such as the model or k: fields that are constant in its rows, or that stand beside them."""
    saw_evidence: bool = False
    """Its reader was given the supporting turns, so its score is a ceiling and no system's."""
    store: tuple[str, ...] = ()
    """Every record of the system's whole memory, as JSON, where the run's files hold it."""
    origin_differs: bool = False
    """Its rows were made from another edition of the data, such as LongMemEval's oracle file."""
    stated_depths: tuple[int, ...] = ()
    """Each k at which its files record a measure of retrieval, such as `recall_all@5`."""

    def __repr__(self) -> str:
        return f"<Run {self.name}: {len(self.predictions)} predictions>"

    def questions(self) -> Iterator[tuple[Trajectory, Question, Prediction | None]]:
        for trajectory in self.trajectories.values():
            for question in trajectory.questions:
                if question.type not in self.without_types:
                    yield trajectory, question, self.predictions.get(QuestionKey(trajectory.id, question.id))

    @property
    def mark(self) -> str:
        """Why it is never ranked with other runs, if there is a reason. It stands beside the name everywhere."""
        if self.origin_differs:
            return OTHER_DATA
        return SAW_EVIDENCE if self.saw_evidence else "used labels" if self.settings.get(USES_LABELS) is True else ""

    @property
    def missing(self) -> int:
        return sum(prediction is None for _, _, prediction in self.questions())

    @property
    def has_recorded_scores(self) -> bool:
        return any(prediction.recorded for prediction in self.predictions.values())
