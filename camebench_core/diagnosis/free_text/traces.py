"""What became of one needed detail on its way from its turn, through the run's notes, to the reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.notes.alignment import is_firmly_tied, statements
from camebench_core.diagnosis.outcome import STAGE_OF, Proof, Reason
from camebench_core.diagnosis.terms import terms
from camebench_core.runs.notes import Note
from camebench_core.text.dates import dates_in, without_dates


@dataclass(frozen=True)
class Trace(Proof):
    reason: Reason | None = None
    """None where the notes leave it open."""
    detail: str = ""
    """What was needed, in the turn's words or the gold's."""
    instead: str = ""
    """What the note has in its place."""


Check = Callable[[Sequence[Note]], Trace | None]
"""What these notes did with a detail; None if none of them is about it."""


def follow(case: Case, bare: Trace, turns: Sequence[int], check: Check) -> Trace:
    """Tries the notes that the reader saw, then the rest of the run's memory. `bare` is the detail without a note."""

    def checked(notes: Sequence[Note]) -> Trace | None:
        """A note is blamed for what it did with a turn only if it is surely on that turn."""
        while (trace := check(notes)) and _is_weak_blame(case, trace):
            notes = [note for note in notes if note != trace.note]
        return trace

    if seen := checked(case.seen or ()):
        return replace(seen, given=True)
    if case.prediction.snippets and not set(turns).isdisjoint(case.retrieved):
        return replace(bare, given=True)  # retrieved, by the run's own record
    if case.memory is None or case.basis == "turn_ids":
        return replace(bare, reason="not_retrieved" if case.basis == "turn_ids" else "not_seen")
    noted = case.notes_on(turns)
    stored = checked(noted)
    if stored and stored.reason == "had_enough":
        return replace(stored, reason="not_retrieved")
    if possible := _possible_note(case, turns):
        return replace(bare, note=possible, given=True)
    if not case.memory.is_whole:
        return replace(bare, reason="not_seen")
    if noted:
        return stored if stored and stored.reason else replace(bare, reason="not_retrieved", note=noted[0])
    elsewhere = checked(list(case.memory.notes))
    if elsewhere and elsewhere.reason == "had_enough":
        return replace(elsewhere, reason="not_retrieved")
    return replace(bare, reason="never_stored")


def _is_weak_blame(case: Case, trace: Trace) -> bool:
    if trace.note is None or trace.turn not in trace.note.turns or STAGE_OF[trace.reason] != "memory":
        return False
    if trace.reason == "date_changed" and any(map(case.gives, dates_in(trace.instead))):
        return False  # the answer took its date from this note
    return not is_firmly_tied(trace.note, trace.turn, case.trajectory)


def _possible_note(case: Case, turns: Sequence[int]) -> Note | None:
    """A seen note that may be on these turns: a reply leaves its subject to the turns around it, and ties badly."""
    index, topic = case.index, case.needs.topic & terms(without_dates(case.question.text))
    near = {turn + step for turn in turns for step in range(-2, 3)}
    for note in case.seen or ():
        is_guessed = note.tie == "matched" and not note.verbatim
        may_be_on = not note.turns or (is_guessed and not near.isdisjoint(note.turns))
        if may_be_on and 2 * index.weight(topic & terms(note.text)) > index.weight(topic):
            return note
    return None


def part_on(note: Note, turn: str) -> str:
    """What a note says about one turn: all of it, unless it sums up several."""
    if len(note.turns) < 2:
        return note.full_text
    said = terms(turn)
    own = [part for part in statements(note.text) if 4 * len(terms(part) & said) > len(terms(part))]
    return "\n".join(own) or note.full_text
