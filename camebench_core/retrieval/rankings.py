"""What a run retrieved for a question, best first, and at which rank each needed thing came."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.memory import memories
from camebench_core.explore.evidence import evidence_of
from camebench_core.explore.search import turns_stating
from camebench_core.formats.entries import Prediction
from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.model import Question, Trajectory
from camebench_core.multimap import multimap
from camebench_core.runs.notes import Note
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.item_search import finder
from camebench_core.text.words import fold

EVERYTHING = "returned everything"
Unit = Literal["turn", "note", "session"]
Ranks = tuple[int, ...]
"""For each thing that a question needs, its rank from 1, or 0 if it never came. Empty where nothing can be measured."""


@dataclass(frozen=True, eq=False)
class Ranking:
    trajectory: Trajectory
    question: Question
    unit: Unit
    turn_ids: Sequence[Sequence[str]]
    """The turns at each rank: one, or those of a note or of a session."""
    session_names: Sequence[str] = ()
    read_notes: Callable[[], Sequence[Note]] | None = None
    """Where the reader saw notes, and not the turns. Reading them takes time that recorded turn ids don't need."""

    @classmethod
    def of_turns(cls, trajectory: Trajectory, question: Question, turn_ids: Iterable[str]) -> "Ranking":
        return cls(trajectory, question, "turn", [(each,) for each in turn_ids])

    @classmethod
    def of_sessions(cls, trajectory: Trajectory, question: Question, names: Sequence[str]) -> "Ranking":
        return cls(trajectory, question, "session", [sessions_of(trajectory).get(name, ()) for name in names], names)

    @property
    def notes(self) -> Sequence[Note] | None:
        return self.read_notes() if self.read_notes else None

    @cached_property
    def rank_of(self) -> Mapping[str, int]:
        ranks: dict[str, int] = {}
        for rank, turn_ids in enumerate(self.turn_ids, 1):
            for turn_id in turn_ids:
                ranks.setdefault(turn_id, rank)
        return ranks

    def hits(self, k: int | None) -> list[int]:
        """The positions of the turns among the first `k`, best first."""
        position = self.trajectory.position
        return [position[each] for each, rank in self.rank_of.items() if each in position and rank <= (k or rank)]

    @cached_property
    def estimated(self) -> bool:
        """Whether a note is tied to its turns by its words, and not by their ids."""
        return self.unit == "note" and not all(note.turn_id or note.covers for note in self.notes or ())

    @property
    def by_session(self) -> bool:
        return self.unit == "session"

    @cached_property
    def sizes(self) -> list[int]:
        """The characters at each rank, as far as we have the text."""
        if self.unit == "note":
            return [len(note.full_text) for note in self.notes or ()]
        lengths = turn_lengths(self.trajectory)
        return [sum(lengths.get(turn_id, 0) for turn_id in turn_ids) for turn_ids in self.turn_ids]

    @property
    def _has_evidence(self) -> bool:
        """LongMemEval leaves out its abstention questions, whose sessions hold no answer. LoCoMo's cite the trap."""
        return not self.question.expects_abstention or self.question.type == ADVERSARIAL

    def _ranks(self, turn_ids: Iterable[str]) -> Ranks:
        return tuple(self.rank_of.get(each, 0) for each in dict.fromkeys(turn_ids)) if self._has_evidence else ()

    def _first(self, turn_ids: Iterable[str]) -> int:
        return min(filter(None, map(self.rank_of.get, turn_ids)), default=0)

    @cached_property
    def cited(self) -> Ranks:
        return self._ranks(self.question.answer_turn_ids)

    @cached_property
    def supporting(self) -> Ranks:
        ids = self.trajectory.turn_ids
        return self._ranks(ids[position] for position in evidence_of(self.trajectory, self.question).supporting)

    @cached_property
    def sessions(self) -> Ranks:
        """Of those that the benchmark names, else those of the answer turns."""
        turns = evidence_of(self.trajectory, self.question).turns
        needed = dict.fromkeys(self.question.answer_partitions or (name for turn in turns for name in turn.partitions))
        named = {name: rank for rank, name in enumerate(self.session_names, 1)}
        ranks = (self._first(sessions_of(self.trajectory).get(name, ())) or named.get(name, 0) for name in needed)
        return tuple(ranks) if self._has_evidence else ()

    @cached_property
    def gold(self) -> Ranks:
        """Of each gold item. A free-text gold counts only where some turn has it word for word."""
        trajectory, question = self.trajectory, self.question
        items = [item.sought for item in evidence_of(trajectory, question).gold]
        if not items and question.gold and trajectory.turns and turns_stating(trajectory, question.gold):
            items = [question.gold]
        if self.notes is not None:
            texts = [(text, fold(text)) for note in self.notes for text in [note.full_text]] if items else []
            return tuple(
                next((rank for rank, each in enumerate(texts, 1) if finder(item).is_in(*each)), 0) for item in items
            )
        if not trajectory.turns:
            return ()
        return tuple(self._first(trajectory.turn_ids[at] for at in turns_stating(trajectory, item)) for item in items)


@derived
def sessions_of(trajectory: Trajectory) -> Mapping[str, list[str]]:
    """The ids of each partition's turns."""
    return multimap((name, turn.id) for turn in trajectory.turns for name in turn.partitions)


@derived
def turn_lengths(trajectory: Trajectory) -> Mapping[str, int]:
    return {turn.id: len(turn.text) for turn in trajectory.turns}


def unit_of(prediction: Prediction) -> Unit | None:
    """None where the run doesn't say what it retrieved."""
    if prediction.turn_ids is not None:
        return "turn"
    if prediction.sessions is not None:
        return "session"
    return "note" if prediction.snippets or prediction.saw_nothing else None


@derived
def returns_everything(run: Run) -> bool:
    """For most questions it has every turn, or every session, so that its recall says nothing."""
    whole = [
        0 < len(trajectory.turns) <= len(prediction.turn_ids or ())
        or (prediction.turn_ids is None and 1 < len(trajectory.partitions) <= len(prediction.sessions or ()))
        for trajectory, _, prediction in run.questions()
        if prediction
    ]
    return 2 * sum(whole) > len(whole)


@derived
def ranking_of(run: Run, key: QuestionKey) -> Ranking | None:
    """None where the run doesn't say what it retrieved, or none of that can be tied to a turn."""
    prediction = run.rankings.get(key) or run.predictions.get(key)
    if prediction is None or (unit := unit_of(prediction)) is None:
        return None
    trajectory = run.trajectories[key.trajectory]
    question = trajectory.question[key.id]
    if unit == "session":
        return Ranking.of_sessions(trajectory, question, prediction.sessions or ())
    memory = memories(run).get(trajectory.id) if prediction.snippets and key not in run.rankings else None
    notes = partial(memory.seen, key.id) if memory else None
    if unit == "turn":
        turn_ids = [(each,) for each in prediction.turn_ids or ()]
        return Ranking(trajectory, question, unit, turn_ids, prediction.sessions or (), notes)
    seen = notes() if notes else ()
    if seen and not trajectory.turns and not any(note.tie for note in seen):
        return None
    tied = [[trajectory.turn_ids[position] for position in note.turns] for note in seen]
    return Ranking(trajectory, question, unit, tied, read_notes=lambda: seen)
