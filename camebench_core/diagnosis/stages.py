"""At which stage an answer went wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from camebench_core.answers.items import lexicon
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.outcome import LOOK_ALIKE, Proof, Reason, Stage
from camebench_core.diagnosis.text_stages import text_stage
from camebench_core.runs.notes import Note
from camebench_core.scoring import Item, WholeMatch
from camebench_core.text.finding import affirms, finder, is_denied, passage, states
from camebench_core.text.words import Span, listed, shorten

_MOST_SOURCED = 12


class _Fault(NamedTuple):
    reason: Reason
    what: str
    item: Item


def find_stage(case: Case) -> Stage:
    match = case.grade.match
    if case.grade.status == "error":
        return Stage("unknown", "Generation failed, so there is no answer to trace.")
    if isinstance(match, WholeMatch):
        return text_stage(case)
    if not match.gold:
        return Stage("unknown", "The gold answer is not known. Open the benchmark that this run answers.")
    if case.grade.answer.text is None:
        return Stage("unknown", "The run records a score but no answer.")
    if not match.omitted and not match.extra:
        return Stage("unknown", "Every item matches the gold, so the fault may be the judge's.")
    stage = _memory(case) or _retrieval(case) or _reader(case)
    return stage if stage.sources else replace(stage, sources=_sources(case, match.extra))


def _sources(case: Case, wrong: list[Item]) -> tuple[int, ...]:
    """The first turns from which the reader had each wrong item."""
    notes = [(item, note) for item in wrong[:_MOST_SOURCED] for note in case.seen_with(item)[:3]]
    return tuple(dict.fromkeys(turn for item, note in notes for turn in _turns_with(case, note, item)))


def _turns_with(case: Case, note: Note, item: Item) -> Sequence[int]:
    if len(note.turns) < 2 or not case.trajectory.turns:
        return note.turns[:1] if not note.covers else ()
    return [turn for turn in note.turns if states(case.trajectory.turns[turn].text, item.sought)][:1]


def _proof(case: Case, turn: int, note: Note | None, due: Sequence[Item], marked: Sequence[Item]) -> Proof:
    def spans(text: str, items: Sequence[Item]) -> tuple[Span, ...]:
        return tuple(sorted({span for item in items[:_MOST_SOURCED] for span in finder(item.sought).spans(text)}))

    turns = case.trajectory.turns
    given = note in (case.seen or ()) if note else turn in case.reached
    return Proof(
        turn, spans(turns[turn].text, due) if turns else (), note, spans(note.text, marked) if note else (), given
    )


def _notes_on_support(case: Case) -> list[Note]:
    """Without summaries, which may have an item from any of their turns."""
    return [note for note in case.notes_on(case.evidence.supporting) if len(note.turns) == 1 and not note.covers]


def _memory(case: Case) -> Stage | None:
    found = ((note, _wrong_in_place(case, note) or _misfiled(case, note)) for note in _notes_on_support(case))
    faults = [(note, fault) for note, fault in found if fault]
    if not faults:
        return None
    faults.sort(key=lambda pair: pair[0] not in (case.seen or ()))
    proofs = tuple(_proof(case, note.turns[0], note, case.evidence.gold, [fault.item]) for note, fault in faults)
    note, (reason, what, item) = faults[0]
    message = f"The run's note on {case.named(note.turns)} {what}."
    sources = tuple(proof.turn for proof in proofs if proof.given and reason == "detail_changed")
    if not proofs[0].given:
        wrong = [item] if reason == "detail_changed" else case.grade.match.extra[:1]
        sources = _sources(case, wrong)
        saw = f"; the reader saw {_names(wrong)} in the notes on {case.named(sorted(sources))}" if sources else ""
        message += f" That note was not retrieved for this question{saw}."
    turn_ids = case.ids([*(proof.turn for proof in proofs), *sources])
    return Stage("memory", message, turn_ids, passage(note.full_text, [item.sought]), reason, proofs, sources)


def _wrong_in_place(case: Case, note: Note) -> _Fault | None:
    match = case.grade.match
    turn = case.trajectory.turns[note.turns[0]] if case.trajectory.turns else None
    due = [item for item in match.gold if turn and item.name in turn.entities] or match.gold
    for item in match.extra:
        if not (item.name or item.value is not None or (item.text[:1].isupper() and len(item.text.split()) <= 6)):
            continue
        if (item.value is not None) != case.evidence.asks_value or not affirms(note.full_text, item.sought):
            continue
        # A note that repeats what its turn says is faithful, however misleading.
        if turn and (item.name in turn.entities or states(turn.text, item.sought)):
            continue
        if not any(states(note.full_text, gold.sought) for gold in due) and not _is_other_fact(case, note, item):
            same_slot = [gold for gold in due if gold.slot == item.slot] or due
            return _Fault(
                "detail_changed", f"has {shorten(item.sought, 60)} in place of {_names(list(same_slot))}", item
            )
    return None


def _is_other_fact(case: Case, note: Note, item: Item) -> bool:
    """A value question may cite the turns about both price and rating; a note with the one has not lost the other."""
    if item.value is None:
        return False
    return any(
        states(other.full_text, gold.sought) for other in _notes_on_support(case) for gold in case.grade.match.gold
    )


def _misfiled(case: Case, note: Note) -> _Fault | None:
    subject = case.evidence.subject
    item = next((item for item in case.grade.match.omitted if states(note.full_text, item.sought)), None)
    if not subject or not item or note.verbatim or states(f"{note.full_text}\n{note.entity}", subject):
        return None
    text = note.entity or note.text
    others = [
        other for other in lexicon(case.trajectory).mentions(text, typos=False) if not is_denied(text, other.start)
    ]
    return _Fault("misfiled", f"files {item.text} under {others[0].name}, not {subject}", item) if others else None


def _retrieval(case: Case) -> Stage | None:
    evidence, omitted = case.evidence, case.grade.match.omitted
    unseen = [item for item in omitted if case.saw(item) is False]
    # An item that no turn states can't have been retrieved: the gold is at fault, or has to be inferred.
    unstated = {check.item for check in evidence.gold_checks if not check.stated_in}
    unseen = [item for item in unseen if item not in unstated]
    if unseen:
        return _not_stored(case, unseen) or _unseen(case, unseen)
    if not case.saw_raw_turns or (
        evidence.asks_value and all(_value_reached_reader(case, item) for item in evidence.gold)
    ):
        return None
    needed = [index for item in omitted for index in evidence.support(item)] or evidence.supporting
    missed = [index for index in needed if index not in case.reached] or [
        index for index in evidence.supporting if index not in case.reached
    ]
    if not missed:
        return None
    message = f"The reader was not given supporting {case.named(missed)}."
    if evidence.subject and case.trajectory.turns:
        gold = _names(list(evidence.gold))
        message = f"No retrieved turn gives {gold} for {evidence.subject}; {case.named(missed)} does."
    proofs = tuple(_proof(case, turn, None, evidence.gold, ()) for turn in missed)
    reason: Reason = "saw_nothing" if case.saw_nothing else "not_retrieved"
    return Stage("retrieval", message, case.ids(missed), reason=reason, proofs=proofs)


def _not_stored(case: Case, unseen: list[Item]) -> Stage | None:
    """Only the whole store can show that no retrieval would have found an item."""
    if not case.memory or not case.memory.is_whole:
        return None
    for item in unseen:
        turns = _holding(case, item)
        notes = case.notes_on(turns)
        if not turns or _notes_with(notes or case.memory.notes, item):
            continue
        if not notes:
            message = f"{_names([item])} was never stored: the run's store has no note on {case.named(turns)}."
            proofs = tuple(_proof(case, turn, None, [item], ()) for turn in turns)
            return Stage("memory", message, case.ids(turns), reason="never_stored", proofs=proofs)
        if case.evidence.stating(item) and not _notes_with(case.memory.notes, item):
            turn = next(turn for turn in turns if turn in notes[0].turns)
            message = f"The run's note on {case.named([turn])} lost {_names([item])}, and no other stored note has it."
            proofs = (_proof(case, turn, notes[0], [item], ()),)
            return Stage("memory", message, case.ids([turn]), shorten(notes[0].text, 220), "detail_lost", proofs)
    return None


def _notes_with(notes: Iterable[Note], item: Item) -> list[Note]:
    return [note for note in notes if states(f"{note.full_text}\n{note.entity}", item.sought)]


def _unseen(case: Case, unseen: list[Item]) -> Stage:
    holding = {turn: item for item in unseen for turn in _holding(case, item)}
    missed = sorted(holding.keys() - set(case.reached))
    stored = {turn: _notes_with(case.notes_on([turn]), holding[turn]) for turn in missed or sorted(holding)}
    message = f"{_names(unseen)} {'is' if len(unseen) == 1 else 'are'} not in what the reader saw"
    reason: Reason = "not_retrieved"
    if case.saw_nothing:
        message, reason = "Nothing was retrieved.", "saw_nothing"
    elif not missed:
        message, reason = f"{message}.", "not_seen"
    elif case.saw_raw_turns:
        message += f": {case.named(missed)} {'was' if len(missed) == 1 else 'were'} not retrieved."
    elif noted := [turn for turn in missed if stored[turn] or (case.memory and case.memory.is_whole)]:
        message += f": what the run noted on {case.named(noted)} was stored, but not retrieved."
    else:
        message, reason = f"{message}, which has no note on {case.named(missed)}. {LOOK_ALIKE}", "not_seen"
    proofs = tuple(
        _proof(case, turn, next(iter(notes or case.notes_on([turn])), None), [holding[turn]], [holding[turn]])
        for turn, notes in stored.items()
    )
    return Stage("retrieval", message, case.ids(missed), reason=reason, proofs=proofs)


def _holding(case: Case, item: Item) -> list[int]:
    """The supporting turns that state an item. Without the turns, the run's own notes on them can tell which."""
    support = case.evidence.support(item)
    noted = (index for index in support if any(states(note.full_text, item.sought) for note in case.notes_on([index])))
    return case.evidence.stating(item) or list(noted) or support


def _value_reached_reader(case: Case, item: Item) -> bool:
    turns, subject = case.trajectory.turns, case.evidence.subject
    if not turns:
        return False
    about = [index for index in case.reached if index in case.evidence.supporting or subject in turns[index].entities]
    return any(states(turns[index].text, item.sought) for index in about)


def _reader(case: Case) -> Stage:
    evidence = case.evidence
    if case.prediction.snippets and not case.saw_raw_turns:
        return _with_notes(case)
    if not case.saw_raw_turns:
        return Stage(
            "unknown", "The run doesn't record what it retrieved. Add turn_ids or memory_snippets to find the stage."
        )
    if not evidence.supporting:
        return Stage(
            "unknown", "The question cites no known turn, so there is no telling whether its evidence was retrieved."
        )
    if unstated := [item for item in case.grade.match.omitted if case.saw(item) is False]:
        return Stage("unknown", f"No turn states {_names(unstated)}: the gold may be wrong, or has to be inferred.")
    given = [index for index in evidence.supporting if index in case.reached]
    given = given or [
        index
        for index in case.reached
        if any(states(case.trajectory.turns[index].text, item.sought) for item in evidence.gold)
    ]
    quote = next(
        (passage(note.text, [item.sought]) for item in case.grade.match.omitted for note in case.seen_with(item)), ""
    )
    proofs = tuple(_proof(case, turn, None, evidence.gold, ()) for turn in given)
    message = f"The reader was given the support it needed, in {case.named(given)}."
    return Stage("reader", message, case.ids(given), quote, "had_enough", proofs)


def _with_notes(case: Case) -> Stage:
    """Notes that name an item may still say the wrong thing about it, and no rule can read that."""
    seen = {
        "the gold": any(map(case.saw, case.grade.match.gold)),
        "the wrong item": any(map(case.saw, case.grade.match.extra)),
    }
    mentioned = " and ".join(name for name, there in seen.items() if there) or "neither the gold nor the wrong item"
    missed = [index for index in case.evidence.supporting if index not in case.reached] if case.reached else []
    if missed:
        message = (
            f"The reader's notes mention {mentioned}, but none is on supporting {case.named(missed)}: "
            "retrieval may be at fault."
        )
        return Stage("unknown", message, case.ids(missed))
    return Stage("unknown", f"The reader's notes mention {mentioned}, so either they or the reader may be at fault.")


def _names(items: list[Item]) -> str:
    names = list(dict.fromkeys(shorten(item.text, 60) for item in items))
    return listed(names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} more gold items"])
