"""Follows a fact that a turn states in words, and the turns behind a gold that none states."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.facts import Fact
from camebench_core.diagnosis.free_text.traces import Trace, follow, part_on
from camebench_core.diagnosis.notes.alignment import speaker_of, statements
from camebench_core.diagnosis.outcome import Reason
from camebench_core.diagnosis.terms import spans_of, terms
from camebench_core.runs.notes import Note
from camebench_core.text.dates import dates_in

_LEAST_SHARE_KEPT = 0.7
_RARE_WEIGHT = 0.6
_MOST_SHARE_LOST = 0.3
_STATED_ELSEWHERE = 0.75


def trace_fact(case: Case, fact: Fact) -> Trace:
    bare = Trace(fact.turns[0], spans_of(fact.detail, case.turns[fact.turns[0]].text), detail=fact.text)
    return follow(case, bare, fact.turns, partial(_check_fact, case, fact))


def trace_turn(case: Case, turn: int) -> Trace:
    """For a turn that is needed as a whole. Of a rewritten note, no rule can tell that it kept enough."""

    def check(notes: Sequence[Note]) -> Trace | None:
        if whole := next((note for note in notes if turn in note.verbatim), None):
            return Trace(turn, note=whole, reason="had_enough")
        return next((Trace(turn, note=note) for note in notes if turn in note.turns), None)

    return follow(case, Trace(turn), [turn], check)


def _check_fact(case: Case, fact: Fact, notes: Sequence[Note]) -> Trace | None:
    index, turns = case.index, case.turns
    detail = fact.detail - terms(case.reply) or fact.detail

    def kept(text: str) -> float:
        return max(index.weight(sought & terms(text)) / index.weight(sought) for sought in (detail, fact.terms))

    def trace(reason: Reason | None, turn: int, note: Note, marked: frozenset[str] = fact.terms) -> Trace:
        in_turn, in_note = spans_of(detail, turns[turn].text), spans_of(marked, note.text)
        return Trace(turn, in_turn, note, in_note, reason=reason, detail=fact.text)

    parts = {
        (turn, note): part_on(note, turns[turn].text) for note in notes for turn in fact.turns if turn in note.turns
    }
    own = sorted(parts, key=lambda pair: (-kept(parts[pair]), len(pair[1].turns)))
    if own and kept(parts[own[0]]) >= _LEAST_SHARE_KEPT:
        return trace("had_enough", *own[0])
    elsewhere = list(_stating(case, fact, notes))
    if clear := next((note for is_clear, note in elsewhere if is_clear), None):
        return trace("had_enough", fact.turns[0], clear)
    for turn, note in own:
        if _is_about(case, fact, turn, note):
            # Part of a detail may be all of it in other words, and a graph spreads one over several notes.
            if kept("\n".join(parts.values())) > _MOST_SHARE_LOST:
                return trace(None, turn, note)
            lost = trace("detail_lost", turn, note, _changed(case, detail, turn, note))
            instead = ", ".join(dict.fromkeys(note.text[start:end] for start, end in lost.note_spans))
            return replace(lost, reason="detail_changed", instead=instead) if instead else lost
    return trace(None, fact.turns[0], elsewhere[0][1]) if elsewhere else None


def _stating(case: Case, fact: Fact, notes: Sequence[Note]) -> Iterator[tuple[bool, Note]]:
    """Notes from other turns that have the fact's words, and whether they clearly say them of the same matter."""
    index, turns, topic, asked_about = case.index, case.turns, case.needs.topic, case.needs.subjects
    least = _STATED_ELSEWHERE * index.weight(fact.terms)
    is_rare = max(index.weight([term]) for term in fact.terms) >= _RARE_WEIGHT * index.rarest
    asks_of_a_time = dates_in(case.question.text, turns[fact.turns[0]].time)
    near = {turn + step for turn in fact.turns for step in (-2, -1, 1, 2)}
    for note in notes:
        if index.weight(fact.terms & terms(note.full_text)) < least:
            continue
        quoted = [(turns[turn].role, turns[turn].text) for turn in note.verbatim]
        for speaker, part in quoted or [(note.speaker, part) for part in statements(note.text)]:
            held, subject = terms(f"{part} {note.entity}"), terms(speaker_of(part, speaker, case.trajectory) or "")
            is_of_another = asked_about and subject and not asked_about & (subject | (held if quoted else set()))
            if index.weight(fact.terms & held) < least or is_of_another:
                continue
            shared = len(topic & held)
            is_near = not near.isdisjoint(note.turns)
            decisive = 2 * shared >= len(topic) or (is_rare and len(case.needs.facts) == 1)
            if shared and (is_near or (decisive and not asks_of_a_time)):
                yield True, note
            elif is_rare:
                yield False, note


def _is_about(case: Case, fact: Fact, turn: int, note: Note) -> bool:
    """A turn can say several things, and a note on one of them hasn't lost another."""
    if turn in note.verbatim or note.turn_id:
        return True
    text = case.turns[turn].text
    held = terms(part_on(note, text))
    around = [terms(sentence) for sentence in statements(text) if terms(sentence) & fact.detail]
    return bool(held & case.needs.topic) or any(len(held & sentence) >= 2 for sentence in around)


def _changed(case: Case, detail: frozenset[str], turn: int, note: Note) -> frozenset[str]:
    """What the note has that its turn lacks, where the answer took it over or one number stands for another."""
    index = case.index
    added = terms(part_on(note, case.turns[turn].text)) - index.terms_at(turn) - index.names
    taken = added & terms(case.reply) - case.needs.topic
    if case.grade.answer.abstained or 2 * len(taken) < len(terms(case.reply) - index.names - case.needs.topic):
        taken = frozenset()
    numbers = frozenset(term for term in added if term[0].isdigit())
    return taken or (numbers if len(numbers) == 1 and any(term[0].isdigit() for term in detail) else frozenset())
