"""Everything that a diagnosis may draw on for one question."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from camebench_core.explore.evidence import Evidence, evidence_of
from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Grade
from camebench_core.model import Question, Trajectory
from camebench_core.runs.notes import Note, notes_by_question, notes_by_turn
from camebench_core.runs.run import Run
from camebench_core.scoring import Item
from camebench_core.text.finding import finder
from camebench_core.text.words import fold, listed


@dataclass(frozen=True, eq=False)
class Case:
    run: Run
    grade: Grade

    @property
    def trajectory(self) -> Trajectory:
        return self.grade.answer.trajectory

    @property
    def question(self) -> Question:
        return self.grade.answer.question

    @property
    def prediction(self) -> Prediction:
        return self.grade.answer.prediction or Prediction()

    @property
    def evidence(self) -> Evidence:
        return evidence_of(self.trajectory, self.question)

    @cached_property
    def retrieved(self) -> list[int]:
        """Positions, best first."""
        position = self.trajectory.position
        return [position[turn_id] for turn_id in self.prediction.turn_ids or () if turn_id in position]

    @property
    def saw_raw_turns(self) -> bool:
        """The harness gives its reader the snippets if there are any, and else the retrieved turns."""
        return not self.prediction.snippets and self.prediction.turn_ids is not None

    @cached_property
    def seen(self) -> tuple[Note, ...] | None:
        """What the reader was given; None if we don't have its text."""
        if self.prediction.snippets:
            return notes_by_question(self.run)[self.grade.answer.key]
        if not self.saw_raw_turns or not self.trajectory.turns:
            return None
        return tuple(Note(turn.text, turn.id) for turn in (self.trajectory.turns[index] for index in self.retrieved))

    @cached_property
    def _seen_texts(self) -> list[tuple[Note, str, str]]:
        return [(note, note.full_text, fold(note.full_text)) for note in self.seen or ()]

    def saw(self, item: Item) -> bool | None:
        return None if self.seen is None else bool(self.seen_with(item))

    def seen_with(self, item: Item) -> list[Note]:
        sought = finder(item.sought)
        return [note for note, text, folded in self._seen_texts if sought.is_in(text, folded)]

    def notes_on(self, positions: Iterable[int]) -> list[Note]:
        """The run's notes on these turns, whichever question they were retrieved for."""
        notes = notes_by_turn(self.run)
        return [note for turn_id in self.ids(positions) for note in notes.get((self.trajectory.id, turn_id), ())]

    def ids(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.trajectory.turn_ids[index] for index in dict.fromkeys(positions))

    def named(self, positions: Iterable[int], most: int = 4) -> str:
        """ "turn 4", or "turns 4 and 161"."""
        labels = [self.trajectory.labels[index] for index in dict.fromkeys(positions)]
        shown = labels if len(labels) <= most else [*labels[: most - 1], f"{len(labels) - most + 1} more"]
        return f"turn{'s' if len(labels) > 1 else ''} {listed(shown)}"
