"""What a run's memory did wrong with the items of a listed answer."""

from typing import NamedTuple

from camebench_core.answers.items import lexicon
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.items.proofs import holding, names, notes_with, proof, sources_of
from camebench_core.diagnosis.notes.alignment import is_firmly_tied
from camebench_core.diagnosis.outcome import Reason, Stage
from camebench_core.runs.notes import Note
from camebench_core.scoring import Item
from camebench_core.text.item_search import affirms, is_denied, passage, states
from camebench_core.text.words import shorten


class _Fault(NamedTuple):
    reason: Reason
    what: str
    item: Item


def note_fault(case: Case) -> Stage | None:
    found = ((note, _wrong_in_place(case, note) or _misfiled(case, note)) for note in _notes_on_support(case))
    faults = [(note, fault) for note, fault in found if fault]
    if not faults:
        return None
    faults.sort(key=lambda pair: pair[0] not in (case.seen or ()))
    proofs = tuple(proof(case, note.turns[0], note, case.evidence.gold, [fault.item]) for note, fault in faults)
    note, (reason, what, item) = faults[0]
    message = f"The run's note on {case.named(note.turns)} {what}."
    sources = tuple(each.turn for each in proofs if each.given and reason == "detail_changed")
    if not proofs[0].given:
        wrong = [item] if reason == "detail_changed" else case.grade.match.extra[:1]
        sources = sources_of(case, wrong)
        saw = f"; the reader saw {names(wrong)} in the notes on {case.named(sorted(sources))}" if sources else ""
        message += f" That note was not retrieved for this question{saw}."
    turn_ids = case.ids([*(each.turn for each in proofs), *sources])
    return Stage("memory", message, turn_ids, passage(note.full_text, [item.sought]), reason, proofs, sources)


def store_fault(case: Case, items: list[Item]) -> Stage | None:
    """Only the whole store can show that no retrieval would have found what these gold items need."""
    if not case.memory or not case.memory.is_whole:
        return None
    for item in items:
        is_seen, name = case.saw(item), names([item])
        turns = case.evidence.support(item) if is_seen else holding(case, item)
        unnoted = [turn for turn in case.unreached(turns) if not case.notes_on([turn])]
        elsewhere = notes_with(case.memory.notes, item)
        # A value will do from any turn, and a note that is only matched may be on this one after all.
        in_doubt = any(item.value is not None or note.tie != "quoted" for note in elsewhere)
        if unnoted and not in_doubt and (is_seen or unnoted == turns):
            message = f"The support for {name} was never stored: the store has no note on {case.named(unnoted)}."
            proofs = tuple(proof(case, turn, None, [item], ()) for turn in unnoted)
            return Stage("memory", message, case.ids(unnoted), reason="never_stored", proofs=proofs)
        for turn in () if elsewhere else case.evidence.stating(item):
            for note in case.notes_on([turn]):
                if is_firmly_tied(note, turn, case.trajectory):
                    message = f"The run's note on {case.named([turn])} lost {name}, and no other stored note has it."
                    proofs = (proof(case, turn, note, [item], ()),)
                    return Stage("memory", message, case.ids([turn]), shorten(note.text, 220), "detail_lost", proofs)
    return None


def _notes_on_support(case: Case) -> list[Note]:
    """Without summaries, which may have an item from any of their turns, and without weak ties."""
    notes = (note for note in case.notes_on(case.evidence.supporting) if len(note.turns) == 1 and not note.covers)
    return [note for note in notes if is_firmly_tied(note, note.turns[0], case.trajectory)]


def _wrong_in_place(case: Case, note: Note) -> _Fault | None:
    match = case.grade.match
    turn = case.turns[note.turns[0]] if case.turns else None
    due = [item for item in match.gold if turn and item.name in turn.entities] or match.gold
    for item in match.extra:
        if not (item.name or item.value is not None or (item.text[:1].isupper() and len(item.text.split()) <= 6)):
            continue
        if (item.value is not None) != case.evidence.asks_value or not affirms(note.full_text, item.sought):
            continue
        # A note that repeats what its turn says is faithful, however misleading.
        if turn and (item.name in turn.entities or states(turn.text, item.sought)):
            continue
        if not any(states(note.full_text, gold.sought) for gold in due) and not _is_other_fact(case, item):
            same_slot = [gold for gold in due if gold.slot == item.slot] or due
            return _Fault("detail_changed", f"has {shorten(item.sought, 60)} in place of {names(same_slot)}", item)
    return None


def _is_other_fact(case: Case, item: Item) -> bool:
    """A value question may cite the turns about both price and rating; a note with the one has not lost the other."""
    notes = _notes_on_support(case) if item.value is not None else ()
    return any(states(note.full_text, gold.sought) for note in notes for gold in case.grade.match.gold)


def _misfiled(case: Case, note: Note) -> _Fault | None:
    subject = case.evidence.subject
    item = next((item for item in case.grade.match.omitted if states(note.full_text, item.sought)), None)
    if not subject or not item or note.verbatim or states(f"{note.full_text}\n{note.entity}", subject):
        return None
    text = note.entity or note.text
    mentions = lexicon(case.trajectory).mentions(text, typos=False)
    other = next((name for start, _, name in mentions if not is_denied(text, start)), None)
    return _Fault("misfiled", f"files {item.text} under {other}, not {subject}", item) if other else None
