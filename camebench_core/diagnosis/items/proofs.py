"""Where the gold and the wrong items of a listed answer stand, in turns and in notes."""

from collections.abc import Iterable, Sequence

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.outcome import Proof
from camebench_core.runs.notes import Note
from camebench_core.scoring import Item
from camebench_core.text.item_search import finder, states
from camebench_core.text.words import Span, listed, shorten

_MOST_ITEMS_TRACED = 12


def holding(case: Case, item: Item) -> list[int]:
    """The supporting turns that state an item. Without the turns, the run's own notes on them can tell which."""
    support = case.evidence.support(item)
    return case.evidence.stating(item) or noted_with(case, support, item) or support


def noted_with(case: Case, turns: Iterable[int], item: Item) -> list[int]:
    """Those of the turns on which a note states the item."""
    return [turn for turn in turns if any(states(note.full_text, item.sought) for note in case.notes_on([turn]))]


def notes_with(notes: Iterable[Note], item: Item) -> list[Note]:
    return [note for note in notes if states(f"{note.full_text}\n{note.entity}", item.sought)]


def sources_of(case: Case, wrong: list[Item]) -> tuple[int, ...]:
    """The first turns from which the reader had each wrong item."""
    notes = [(item, note) for item in wrong[:_MOST_ITEMS_TRACED] for note in case.seen_with(item)[:3]]
    return tuple(dict.fromkeys(turn for item, note in notes for turn in _turns_with(case, note, item)))


def _turns_with(case: Case, note: Note, item: Item) -> Sequence[int]:
    if len(note.turns) < 2 or not case.turns:
        return note.turns[:1] if not note.covers else ()
    return [turn for turn in note.turns if states(case.turns[turn].text, item.sought)][:1]


def proof(case: Case, turn: int, note: Note | None, due: Sequence[Item], marked: Sequence[Item]) -> Proof:
    """Of a fault. `due` is marked in the turn, and `marked` in the note."""
    in_turn = _spans(case.turns[turn].text, due) if case.turns else ()
    if note is None:
        return Proof(turn, in_turn, given=turn in case.reached, falls_short=True)
    return Proof(turn, in_turn, note, _spans(note.text, marked), note in (case.seen or ()), falls_short=True)


def _spans(text: str, items: Sequence[Item]) -> tuple[Span, ...]:
    """A name mostly stands as it is spelt, which spares the building of its pattern."""
    found: set[Span] = set()
    for item in items[:_MOST_ITEMS_TRACED]:
        start = text.find(item.name) if item.name else -1
        found.update([(start, start + len(item.sought))] if start >= 0 else finder(item.sought).spans(text))
    return tuple(sorted(found))


def names(items: Iterable[Item]) -> str:
    return listed(list(dict.fromkeys(shorten(item.text, 60) for item in items)), 3, "more gold items")
