"""What a run believed about each turn, held against what is true."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from camebench_core.answers.items import lexicon
from camebench_core.caching import derived
from camebench_core.diagnosis.notes.memory import Memory, memories
from camebench_core.explore.evidence import entities_at, slots_of_entities
from camebench_core.model import Trajectory
from camebench_core.multimap import multimap
from camebench_core.runs.notes import Note
from camebench_core.runs.run import Run
from camebench_core.text.item_search import states
from camebench_core.text.plans import MEALS


@dataclass(frozen=True)
class Belief:
    note: Note
    position: int | None
    """None for a note that is tied to no known turn."""
    true_entities: tuple[str, ...] = ()
    """From the turn or, where it isn't loaded, from the gold of the questions that cite it."""
    filed_under: str = ""
    """The known entity that the note is filed under."""
    wrong_entity: str | None = None
    """That entity, where the turn is about another."""


@dataclass(frozen=True)
class BeliefLanes:
    """The system's own labels on each turn, by their kind: "segment" or "entity". Turns are positions."""

    lanes: Mapping[str, Mapping[int, tuple[str, ...]]]
    disagreeing: Mapping[str, frozenset[int]]


class Beliefs:
    """A run's notes on one trajectory."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    @cached_property
    def listed(self) -> list[Belief]:
        """In turn order, those without a turn last."""
        found = (belief_in(self.memory.trajectory, note) for note in self.memory.notes)
        return sorted(found, key=lambda belief: (belief.position is None, belief.position or 0))

    @cached_property
    def segments(self) -> Mapping[int, tuple[str, ...]]:
        """A turn's own note says its segment, and a summary only where it has none."""
        found = {}
        for position, notes in sorted(self.memory.on_turn.items()):
            named = [note for note in notes if note.segment]
            if own := [note for note in named if len(note.turns) == 1] or named:
                found[position] = tuple(dict.fromkeys(note.segment for note in own))
        return found

    @cached_property
    def partition_meant(self) -> Mapping[str, str]:
        """A system names its segments its own way, so each stands for the partition that most of its turns are in."""
        turns = self.memory.trajectory.turns
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for position, segments in self.segments.items() if turns else ():
            for segment in segments:
                votes[segment].update(turns[position].partitions)
        return {segment: counts.most_common(1)[0][0] for segment, counts in votes.items() if counts}

    def in_wrong_segment(self, position: int | None, segment: str) -> bool:
        if position is None or segment not in self.partition_meant:
            return False
        partitions = self.memory.trajectory.turns[position].partitions
        return bool(partitions) and self.partition_meant[segment] not in partitions

    @cached_property
    def lanes(self) -> BeliefLanes | None:
        tied = [(belief.position, belief) for belief in self.listed if belief.position is not None]
        filed = multimap((at, belief.filed_under or belief.note.entity) for at, belief in tied if belief.note.entity)
        entities = {at: tuple(dict.fromkeys(names)) for at, names in filed.items()}
        misplaced = (at for at, names in self.segments.items() if any(self.in_wrong_segment(at, n) for n in names))
        misfiled = (at for at, belief in tied if belief.wrong_entity)
        lanes = {kind: own for kind, own in (("segment", self.segments), ("entity", entities)) if own}
        return BeliefLanes(lanes, {"segment": frozenset(misplaced), "entity": frozenset(misfiled)}) if lanes else None


@derived
def beliefs(run: Run) -> Mapping[str, Beliefs]:
    """By trajectory. Nothing is worked out until it is asked for."""
    return {name: Beliefs(memory) for name, memory in memories(run).items()}


def belief_lanes(run: Run, trajectory: Trajectory) -> BeliefLanes | None:
    """None where the run has no labels of its own on this very trajectory."""
    own = beliefs(run).get(trajectory.id)
    return own.lanes if own and own.memory.trajectory is trajectory else None


def belief_in(trajectory: Trajectory, note: Note) -> Belief:
    if not note.turns:
        return Belief(note, None)
    position = note.turns[0]
    truth = entities_at(trajectory, position)
    named = [mention.name for mention in lexicon(trajectory).mentions(note.entity, typos=False)] if note.entity else []
    if not named:
        return Belief(note, position, truth)
    turns = [trajectory.turns[index] for index in note.turns] if trajectory.turns else []
    due = {*truth, *(name for turn in turns for name in turn.entities)}
    if not due or any(name in due or any(states(turn.text, name) for turn in turns) for name in named):
        return Belief(note, position, truth, named[0])
    return Belief(note, position, truth if turns else _of_its_kind(trajectory, named[0], truth), named[0], named[0])


def _of_its_kind(trajectory: Trajectory, entity: str, candidates: tuple[str, ...]) -> tuple[str, ...]:
    """A question about a whole day cites turns on all its places, and a note on a hotel should name no restaurant."""

    def kinds(name: str) -> set[str]:
        slots = (slot for _, slot in slots_of_entities(trajectory).get(name, ()))
        return {MEALS[0] if slot in MEALS else slot for slot in slots}

    return tuple(name for name in candidates if kinds(name) & kinds(entity)) or candidates
