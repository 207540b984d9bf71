"""What became of one needed detail on its way from its turn, through the run's notes, to the reader."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.notes.alignment import is_firmly_tied, statements
from camebench_core.diagnosis.notes.turn_index import turn_index
from camebench_core.diagnosis.outcome import STAGE_OF, Proof, Reason
from camebench_core.diagnosis.terms import terms
from camebench_core.runs.notes import Note
from camebench_core.text.dates import dates_in, without_dates
from camebench_core.text.words import Span


class Trace(NamedTuple):
    reason: Reason | None
    """None where the notes leave it open."""
    proof: Proof
    detail: str = ""
    """What was needed, in the turn's words or the gold's."""
    instead: str = ""
    """What the note has in its place."""


Check = Callable[[Sequence[Note]], Trace | None]
"""What these notes did with a detail; None if none of them is about it."""


def follow(case: Case, check: Check, turns: Sequence[int], detail: str = "", spans: tuple[Span, ...] = ()) -> Trace:
    """Tries the notes that the reader saw, then the rest of the run's memory. `spans` are in the first turn."""
    check = partial(_without_weak_ties, case, check)
    if seen := check(case.seen or ()):
        return seen._replace(proof=replace(seen.proof, given=True))
    bare, memory = Proof(turns[0], spans), case.memory
    if case.prediction.snippets and not set(turns).isdisjoint(case.retrieved):
        return Trace(None, replace(bare, given=True), detail)  # retrieved, by the run's own record
    if memory is None or case.basis == "turn_ids":
        return Trace("not_retrieved" if case.basis == "turn_ids" else "not_seen", bare, detail)
    stored = check(case.notes_on(turns))
    if stored and stored.reason == "had_enough":
        return stored._replace(reason="not_retrieved")
    if possible := _possible_note(case, turns):
        return Trace(None, replace(bare, note=possible, given=True), detail)
    if not memory.is_whole:
        return Trace("not_seen", bare, detail)
    if stored and stored.reason:
        return stored
    if noted := case.notes_on(turns):
        return Trace("not_retrieved", replace(bare, note=noted[0]), detail)
    elsewhere = check(list(memory.notes))
    if elsewhere and elsewhere.reason == "had_enough":
        return elsewhere._replace(reason="not_retrieved")
    return Trace("never_stored", bare, detail)


def _without_weak_ties(case: Case, check: Check, notes: Sequence[Note]) -> Trace | None:
    """A note is blamed for what it did with a turn only if it is surely on that turn."""
    while (trace := check(notes)) and _is_weak_blame(case, trace):
        notes = [note for note in notes if note != trace.proof.note]
    return trace


def _is_weak_blame(case: Case, trace: Trace) -> bool:
    note, turn = trace.proof.note, trace.proof.turn
    if note is None or turn not in note.turns or not trace.reason or STAGE_OF[trace.reason] != "memory":
        return False
    if trace.reason == "date_changed" and any(case.gives(dated.period) for dated in dates_in(trace.instead)):
        return False  # the answer took its date from this note
    return not is_firmly_tied(note, turn, case.trajectory)


def _possible_note(case: Case, turns: Sequence[int]) -> Note | None:
    """A seen note that may be on these turns: a reply leaves its subject to the turns around it, and ties badly."""
    index, topic = turn_index(case.trajectory), case.needs.topic & terms(without_dates(case.question.text))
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
