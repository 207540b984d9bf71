"""Everything that a diagnosis may draw on for one question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from camebench_core.diagnosis.free_text.facts import Needs, needs_of
from camebench_core.diagnosis.notes.alignment import cut_from
from camebench_core.diagnosis.notes.memory import Memory, memories, usual_tie
from camebench_core.diagnosis.notes.turn_index import TurnIndex, turn_index
from camebench_core.diagnosis.outcome import Basis
from camebench_core.diagnosis.terms import terms
from camebench_core.explore.evidence import Evidence, evidence_of
from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Grade
from camebench_core.model import Question, Trajectory, Turn
from camebench_core.runs.notes import Note
from camebench_core.runs.run import Run
from camebench_core.scoring import Item
from camebench_core.text.dates import Period, dates_in, periods_meant
from camebench_core.text.item_search import finder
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
    def turns(self) -> Sequence[Turn]:
        """Empty for a run that was opened without its benchmark."""
        return self.trajectory.turns

    @property
    def index(self) -> TurnIndex:
        return turn_index(self.trajectory)

    @property
    def evidence(self) -> Evidence:
        return evidence_of(self.trajectory, self.question)

    @cached_property
    def retrieved(self) -> list[int]:
        """Positions, best first."""
        position = self.trajectory.position
        return [position[turn_id] for turn_id in self.prediction.turn_ids or () if turn_id in position]

    @cached_property
    def needs(self) -> Needs:
        """What a free-text question needs."""
        return needs_of(self.trajectory, self.question)

    @property
    def needed(self) -> list[int]:
        """The turns without which the question can't be answered."""
        return self.evidence.supporting if self.question.listed_gold else self.needs.turns

    @cached_property
    def reply(self) -> str:
        """The part of the answer that is graded."""
        return self.grade.answer.graded_text

    @cached_property
    def lacking(self) -> list[str]:
        """The parts of a free-text gold of which the answer has under half."""
        said = terms(self.reply)
        return [text for text, own in self.needs.parts.items() if 2 * len(own & said) < len(own)]

    @cached_property
    def dates_given(self) -> list[Period]:
        """The distinct dates in the answer, without those that it repeats from the question."""
        asked, near = periods_meant(self.question.text), self.needs.when.first if self.needs.when else None
        return [period for period in dict.fromkeys(periods_meant(self.reply, near)) if period not in asked]

    def gives(self, period: Period) -> bool:
        """Whether a date in the answer overlaps this period."""
        return any(not given.gap(period) for given in self.dates_given)

    @property
    def saw_nothing(self) -> bool:
        return self._given_turns == [] and not self.prediction.turn_ids and not self.prediction.sessions

    @cached_property
    def days_seen(self) -> set[Period]:
        """The dates anywhere in the reader's snippets."""
        return {period for snippet in self.prediction.snippets for period in dates_in(snippet)}

    @property
    def memory(self) -> Memory | None:
        return memories(self.run).get(self.trajectory.id)

    @cached_property
    def _given_turns(self) -> list[int] | None:
        """The harness gives its reader the snippets if there are any, and else the retrieved turns."""
        if self.prediction.snippets:
            return None
        if self.prediction.turn_ids is not None:
            return self.retrieved
        if self.prediction.sessions is None:
            return [] if self.prediction.saw_nothing else None
        return [
            at for name in self.prediction.sessions for at, turn in enumerate(self.turns) if name in turn.partitions
        ]

    @cached_property
    def seen(self) -> tuple[Note, ...] | None:
        """What the reader was given, in rank order; None if we don't have its text."""
        if self.prediction.snippets and self.memory:
            return self.memory.seen(self.question.id)
        if self._given_turns is None or not self.turns:
            return None
        turns = ((index, self.turns[index]) for index in self._given_turns)
        return tuple(
            Note(turn.text, turn.id, time=turn.time, speaker=turn.role, turns=(index,), tie="quoted", verbatim=(index,))
            for index, turn in turns
        )

    @cached_property
    def reached(self) -> list[int]:
        """The turns that the reader got, themselves or through a note, best first."""
        if self._given_turns is not None:
            return self._given_turns
        return list(dict.fromkeys(index for note in self.seen or () for index in note.turns)) or self.retrieved

    def unreached(self, positions: Iterable[int]) -> list[int]:
        return [index for index in positions if index not in self.reached]

    @cached_property
    def saw_raw_turns(self) -> bool:
        """By their ids or as text."""
        if self._given_turns is not None:
            return True
        tied = [note for note in self.seen or () if note.turns]
        return bool(tied) and all(note.verbatim for note in tied)

    @cached_property
    def basis(self) -> Basis | None:
        """What the stage rests on. None where the run doesn't say what its reader saw, or none of that can be tied."""
        if self.prediction.saw_nothing and self.prediction.turn_ids is None and self.memory:
            return usual_tie(self.memory.sample)
        if self._given_turns is not None:
            return "turn_ids"
        can_be_tied = self.turns or any(note.tie for note in self.seen or ())
        return usual_tie(self.seen) if self.seen is not None and can_be_tied else None

    @cached_property
    def estimated_recall(self) -> float | None:
        """The share of the answer turns to which a note that the reader saw is tied. None where recall is recorded."""
        cited = self.evidence.cited
        if self.prediction.turn_ids is not None or self.basis in (None, "turn_ids") or not cited:
            return None
        return sum(map(self._chance_reached, cited)) / len(cited)

    def _chance_reached(self, turn: int) -> float:
        """An opening that several turns share is a copy of only one of them, and nothing tells which."""
        notes = [note for note in self.seen or () if turn in note.turns]
        if not notes or any(note.verbatim or note.covers or not cut_from(note.text, self.trajectory) for note in notes):
            return float(turn in self.reached)
        return min(1.0, sum(1 / len(note.turns) for note in notes))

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
        on_turn = self.memory.on_turn if self.memory else {}
        return list(dict.fromkeys(note for position in positions for note in on_turn.get(position, ())))

    def ids(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.trajectory.turn_ids[index] for index in dict.fromkeys(positions))

    def named(self, positions: Iterable[int]) -> str:
        """ "turn 4", or "turns 4 and 161"."""
        labels = [self.trajectory.labels[index] for index in dict.fromkeys(positions)]
        return f"turn{'s' if len(labels) > 1 else ''} {listed(labels, 4)}"
