"""What a run believed about each turn, held against what is true."""

from collections.abc import Mapping
from dataclasses import dataclass

from camebench_core.answers.items import lexicon
from camebench_core.caching import derived
from camebench_core.explore.evidence import entities_at
from camebench_core.model import Trajectory
from camebench_core.runs.notes import Note, pooled_notes
from camebench_core.runs.run import Run
from camebench_core.text.finding import states


@dataclass(frozen=True)
class Belief:
    note: Note
    position: int | None
    """None for a note that is tied to no known turn."""
    question_ids: tuple[str, ...]
    true_entities: tuple[str, ...]
    """From the turn or, where it isn't loaded, from the gold of the questions that cite it."""
    wrong_entity: str | None
    """The known entity that the note is filed under, where the turn is about another."""


@derived
def beliefs(run: Run) -> Mapping[str, list[Belief]]:
    """Each trajectory's notes in turn order, those without a turn last."""
    found = {}
    for name, notes in pooled_notes(run).items():
        trajectory = run.trajectories[name]
        listed = [belief_in(trajectory, note, tuple(key.id for key in keys)) for note, keys in notes.items()]
        found[name] = sorted(listed, key=lambda belief: (belief.position is None, belief.position or 0))
    return found


def belief_in(trajectory: Trajectory, note: Note, question_ids: tuple[str, ...] = ()) -> Belief:
    position = trajectory.locate(note.turn_id) if note.turn_id else None
    if position is None:
        return Belief(note, None, question_ids, (), None)
    turn = trajectory.turns[position] if trajectory.turns else None
    truth = entities_at(trajectory, position)
    named = (
        [mention.name for mention in lexicon(trajectory).mentions(note.entity, typos=False)]
        if truth and note.entity
        else []
    )
    agrees = any(name in truth or (turn and states(turn.text, name)) for name in named)
    return Belief(note, position, question_ids, truth, named[0] if named and not agrees else None)
