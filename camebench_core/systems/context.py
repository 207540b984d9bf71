"""What a reader is given for one question."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from camebench_core.caching import derived
from camebench_core.diagnosis.free_text.facts import needs_of
from camebench_core.diagnosis.notes.splitting import split_text
from camebench_core.explore.evidence import evidence_of
from camebench_core.formats.entries import Prediction
from camebench_core.model import Question, Trajectory, estimate_tokens
from camebench_core.runs.notes import Note, notes_in
from camebench_core.systems.budget import Budget
from camebench_core.text.dates import read_stamp

_BETWEEN = "\n\n"


def evidence_ids(trajectory: Trajectory, question: Question) -> list[str]:
    """The supporting turns and the answer turns, in the trajectory's order."""
    evidence = evidence_of(trajectory, question)
    supporting = evidence.supporting if question.listed_gold else needs_of(trajectory, question).turns
    return [trajectory.turn_ids[position] for position in sorted({*supporting, *evidence.cited})]


@dataclass(frozen=True, eq=False)
class Passage:
    """A turn or a note."""

    text: str
    turn_ids: tuple[str, ...] = ()
    is_turn: bool = False
    words: str = ""
    """What a note says, where `text` adds its fields."""

    @property
    def notes(self) -> tuple["Passage", ...]:
        """What it falls into when not all of it is kept."""
        return (self,)


@dataclass(frozen=True, eq=False, kw_only=True)
class Snippet(Passage):
    """A run's own text. It stays word for word unless one of its notes has to go."""

    trajectory: Trajectory

    @cached_property
    def notes(self) -> tuple[Passage, ...]:
        notes = notes_in(self.text)
        if notes == [Note(self.text)]:
            notes = split_text(self.text, self.trajectory)
        passages = tuple(map(self._passage, notes))
        if len(passages) > 1:
            return passages
        only = passages[0] if passages else Passage("")
        return (replace(only, text=self.text, turn_ids=only.turn_ids or self.turn_ids),)

    def _passage(self, note: Note) -> Passage:
        """Written so that it is read back as the same note."""
        about: dict[str, object] = {"turn_id": note.turn_id, "turn_ids": note.covers, "entity": note.entity}
        about |= dict(note.fields)
        if note.time and not any(read_stamp(value[:80]) for _, value in note.fields):
            about["time"] = f"{note.time:%Y-%m-%d %H:%M}"
        about = {name: value for name, value in about.items() if value}
        text = json.dumps({"text": note.text, **about}, ensure_ascii=False) if about else note.text
        places = (self.trajectory.locate(turn_id) for turn_id in (note.turn_id, *note.covers) if turn_id)
        turn_ids = tuple(self.trajectory.turn_ids[place] for place in places if place is not None)
        return Passage(text, turn_ids, words=note.text)


@dataclass(frozen=True, eq=False)
class Context:
    trajectory: Trajectory
    passages: tuple[Passage, ...]
    """Best first."""
    turn_ids: tuple[str, ...] | None
    """The turns that the passages come from, best first, where that is known."""
    cut_turn_ids: tuple[str, ...] = ()
    """Those that a budget dropped."""

    @classmethod
    def of_turns(cls, trajectory: Trajectory, turn_ids: Iterable[str]) -> "Context":
        known = tuple(turn_id for turn_id in dict.fromkeys(turn_ids) if turn_id in trajectory.position)
        return cls(trajectory, tuple(map(_turn_passages(trajectory), known)), known)

    @classmethod
    def of_texts(cls, trajectory: Trajectory, texts: Iterable[str]) -> "Context":
        return cls(trajectory, tuple(map(Passage, texts)), None)

    @classmethod
    def retrieved(cls, trajectory: Trajectory, prediction: Prediction) -> "Context":
        """A run's snippets if it has any, else its turns, else the whole of its sessions."""
        ids, snippets = prediction.turn_ids, prediction.snippets
        if snippets:
            paired = [(turn_id,) for turn_id in ids] if ids and len(ids) == len(snippets) else [()] * len(snippets)
            passages = (Snippet(*pair, trajectory=trajectory) for pair in zip(snippets, paired, strict=True))
            return cls(trajectory, tuple(passages), ids)
        if ids is None and prediction.sessions is None:
            return cls.of_texts(trajectory, ())
        in_sessions = (t.id for name in prediction.sessions or () for t in trajectory.turns if name in t.partitions)
        return cls.of_turns(trajectory, ids or in_sessions)

    @property
    def is_raw_turns(self) -> bool:
        return self.turn_ids is not None and all(passage.is_turn for passage in self.passages)

    @property
    def notes(self) -> list[Passage]:
        """The smallest parts that can be left out."""
        return [note for passage in self.passages for note in passage.notes]

    @property
    def text(self) -> str:
        """Turns are told in the order they were said, since questions ask what came first or last."""
        passages: Sequence[Passage] = self.passages
        if self.is_raw_turns:
            passages = sorted(passages, key=lambda passage: self.trajectory.position[passage.turn_ids[0]])
        return _BETWEEN.join(passage.text for passage in passages)

    @property
    def tokens(self) -> int:
        return estimate_tokens(sum(len(passage.text) for passage in self.passages))

    def with_evidence(self, question: Question) -> "Context":
        """It ranks first, so that a budget cuts it last."""
        added = Context.of_turns(self.trajectory, evidence_ids(self.trajectory, question))
        if not added.passages:
            return self
        ids = tuple(dict.fromkeys((*(added.turn_ids or ()), *(self.turn_ids or ()))))
        return Context(self.trajectory, tuple(dict.fromkeys((*added.passages, *self.passages))), ids)

    def without(self, note: Passage) -> "Context":
        parts = (each.notes if note in each.notes else (each,) for each in self.passages)
        return self._reduced([part for group in parts for part in group if part is not note])

    def within(self, budget: Budget | None) -> "Context":
        """Whole passages, then whole notes, by rank. Text is only cut where not even the first would fit."""
        if budget is None or budget.allows(sum(budget.length(passage.text) for passage in self.passages)):
            return self
        kept: list[Passage] = []
        length = 0
        waiting = list(reversed(self.passages))
        while waiting:
            passage = waiting.pop()
            if budget.allows(longer := length + budget.length(passage.text)):
                kept.append(passage)
                length = longer
            elif passage.notes != (passage,):
                waiting += reversed(passage.notes)
            else:
                kept = kept or [Passage(budget.cut(passage.text), passage.turn_ids)]
                break
        reduced = self._reduced(kept)
        seen = set((self.turn_ids if reduced.turn_ids is None else reduced.turn_ids) or ())
        return replace(reduced, cut_turn_ids=tuple(each for each in self.turn_ids or () if each not in seen))

    def _reduced(self, kept: Sequence[Passage]) -> "Context":
        """Turn ids that no passage accounts for may belong to what was dropped, so then none is claimed."""
        if self.turn_ids is None:
            return replace(self, passages=tuple(kept))
        before, after = (
            {turn_id for passage in some for note in passage.notes for turn_id in note.turn_ids}
            for some in (self.passages, kept)
        )
        ids = tuple(each for each in self.turn_ids if each in after) if before.issuperset(self.turn_ids) else None
        return replace(self, passages=tuple(kept), turn_ids=ids)


@derived
def _turn_passages(trajectory: Trajectory) -> Callable[[str], Passage]:
    @cache
    def passage(turn_id: str) -> Passage:
        turn = trajectory.turns[trajectory.position[turn_id]]
        when = f" ({turn.time:%a %Y-%m-%d %H:%M})" if turn.time else ""
        return Passage(f"{turn.role or 'speaker'}{when}: {turn.text}", (turn_id,), is_turn=True)

    return passage
