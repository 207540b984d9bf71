"""Follows the time of an event. "Last Friday" needs its anchor, the day on which it was said."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.traces import Trace, follow, part_on
from camebench_core.diagnosis.notes.alignment import is_firmly_tied, statements
from camebench_core.diagnosis.notes.turn_index import turn_index
from camebench_core.diagnosis.outcome import Proof, Reason
from camebench_core.diagnosis.terms import terms
from camebench_core.runs.notes import Note
from camebench_core.text.dates import (
    Dated,
    Period,
    dates_in,
    day_of,
    durations_in,
    fits,
    periods_meant,
    relative_times_in,
    time_named,
)
from camebench_core.text.words import Span

_NEAR_IN_DAYS = 62
_BEST_FIRST: tuple[Reason | None, ...] = ("had_enough", None, "date_changed", "date_lost")


def trace_date(case: Case, turn: int, said: datetime, gold: Period) -> Trace:
    text = case.trajectory.turns[turn].text
    spans = _time_spans(text, said, gold)
    detail = text[slice(*spans[0])] if spans else ""
    return follow(case, partial(_check_date, case, Proof(turn, spans), said, gold, detail), [turn], detail, spans)


def _is_anchored(note: Note, said: datetime) -> bool:
    """Whether a note tells on which day its turn was said."""
    day = day_of(said)
    stamped = note.time is not None and day_of(note.time) == day
    return stamped or any(dated.period == day for dated in dates_in(note.full_text, said))


def checked_for_dates(case: Case, trace: Trace) -> Trace:
    """Where a question is about time, a note that kept a fact must also have kept when it was."""
    note, turn = trace.proof.note, case.trajectory.turns[trace.proof.turn]
    counts_time = case.needs.asks_time_span and not any(fact.turns for fact in case.needs.facts)
    if not (note and turn.time and trace.proof.given and (counts_time or dates_in(case.question.text))):
        return trace
    if trace.reason not in ("had_enough", None) or trace.proof.turn not in note.turns:
        return trace
    if not is_firmly_tied(note, trace.proof.turn, case.trajectory):
        return trace._replace(reason=None)
    part = part_on(note, turn.text)
    if not note.verbatim and (wrong := _misdated(part, turn.text, turn.time)):
        return Trace("date_changed", _marked(trace.proof, note, _words(part, wrong)), instead=_words(part, wrong))
    is_dated = _is_plausible(day_of(note.time), turn.text, turn.time) if note.time else case.days_seen
    if not (is_dated or _is_anchored(note, turn.time)) and (counts_time or case.grade.answer.abstained):
        return Trace("date_lost", trace.proof)
    return trace


def _misdated(part: str, turn: str, said: datetime) -> Dated | None:
    return next((dated for dated in dates_in(part, said) if not _is_plausible(dated.period, turn, said)), None)


def _is_plausible(period: Period, turn: str, said: datetime) -> bool:
    """Whether a note's date is anywhere near its turn's day or a time that the turn names."""
    named = [day_of(said), *(dated.period for dated in (*relative_times_in(turn, said), *dates_in(turn, said)))]
    reach = max((span.days for span in durations_in(turn)), default=0) + _NEAR_IN_DAYS
    return any(abs(period.gap(known)) <= reach for known in named)


def _marked(proof: Proof, note: Note, words: str) -> Proof:
    start = note.text.find(words) if words else -1
    return replace(proof, note=note, note_spans=((start, start + len(words)),) if start >= 0 else ())


def _time_spans(text: str, said: datetime, gold: Period) -> tuple[Span, ...]:
    """The words with which a turn dates the event. None do where it happened as it was told."""
    if named := time_named(text, said, gold):
        return ((named.start, named.end),)
    if day_of(said).gap(gold):
        return tuple((start, end) for _, start, end in (durations_in(text) or relative_times_in(text, said))[:1])
    return ()


def _check_date(
    case: Case, bare: Proof, said: datetime, gold: Period, detail: str, notes: Sequence[Note]
) -> Trace | None:
    text, topic = case.trajectory.turns[bare.turn].text, case.needs.topic
    traces = []
    for note in notes:
        if bare.turn in note.turns:
            part = text if bare.turn in note.verbatim else part_on(note, text)
            if bare.turn not in note.verbatim and not _is_about(part, text, topic, detail):
                continue
            reason, marked = _date_outcome(case, note, part, text, said, gold, detail)
        elif marked := _dated_elsewhere(case, note, said, gold):
            reason = "had_enough"
        elif marked := _misdated_elsewhere(case, note):
            reason = "date_changed"
        else:
            continue
        traces.append(Trace(reason, _marked(bare, note, marked), detail, marked))

    def order(trace: Trace) -> tuple[int, bool, int]:
        held = terms(trace.proof.note.text) if trace.proof.note else frozenset()
        rank = _BEST_FIRST.index("date_lost" if trace.reason == "detail_lost" else trace.reason)
        return rank, not terms(case.reply) <= held, -len(held & topic)

    return min(traces, key=order, default=None)


def _is_about(part: str, turn: str, topic: frozenset[str], time: str) -> bool:
    """A turn can tell of several events: the one asked about has the question's words, or stands beside its time."""
    dating = next((terms(sentence) - terms(time) for sentence in statements(turn) if time and time in sentence), None)
    return bool(terms(part) & topic or len(terms(part) & (dating or set())) > 1) or not terms(turn) & topic


def _date_outcome(
    case: Case, note: Note, part: str, turn: str, said: datetime, gold: Period, detail: str
) -> tuple[Reason | None, str]:
    """With the words of the note that show it."""
    stated = periods_meant(part, said)
    if right := next((dated for dated in stated if fits(dated.period, gold)), None):
        return "had_enough", _words(part, right)
    anchored = _is_anchored(note, said)
    known = {day_of(said), *(dated.period for dated in dates_in(turn, said))}
    relative = (_words(part, dated) for dated in relative_times_in(part, said) if abs(dated.period.gap(gold)) <= 7)
    kept = next((words for words in relative if words.lower() != "recently"), "")  # which names no time
    kept = kept or (detail if terms(detail) <= terms(part) else "")
    for dated in stated:
        is_wrong = dated.period not in known and dated.period.gap(gold)
        if is_wrong and (case.gives(dated.period) or not (kept and anchored)):
            return "date_changed", _words(part, dated)
    if note.time and not anchored:
        stamp = day_of(note.time)
        if not stamp.gap(gold):  # the event's own day
            return "had_enough", kept
        if any(not dated.period.gap(stamp) for dated in relative_times_in(turn, said)):  # true to the turn
            return None, kept
        if case.gives(stamp):
            return "date_changed", str(stamp)
    if not anchored:
        # The day may stand in a heading that we didn't read as this note's.
        heads = note.time is None and day_of(said) in case.days_seen and not any(n.time for n in case.seen or ())
        return None if heads else "date_lost", kept
    if kept or part == turn:
        return "had_enough", kept
    if not day_of(said).gap(gold):  # the day of telling fits the gold, but less surely if the turn said "last week"
        is_another_day = any(dated.period.gap(day_of(said)) for dated in relative_times_in(detail, said))
        return None if is_another_day else "had_enough", ""
    return "detail_lost" if detail else None, ""


def _dated_elsewhere(case: Case, note: Note, said: datetime, gold: Period) -> str:
    """The gold date, where a note from another turn gives it for the same event."""
    topic = case.needs.topic
    if not topic or 3 * len(terms(note.text) & topic) < 2 * len(topic):
        return ""
    for part in statements(note.text):
        if 3 * len(terms(part) & topic) >= 2 * len(topic):
            relative = relative_times_in(part, note.time) if note.time else []
            for dated in (*periods_meant(part, said), *relative):
                if fits(dated.period, gold):
                    return _words(part, dated)
            # A stamp that is no session's day is the event's own.
            if (
                note.time
                and note.time.date() not in turn_index(case.trajectory).on_day
                and fits(day_of(note.time), gold)
            ):
                return str(day_of(note.time))
    return ""


def _misdated_elsewhere(case: Case, note: Note) -> str:
    """The answer's date, where a note on another turn about the same event made it up."""
    topic, turns = case.needs.topic, case.trajectory.turns
    held = terms(note.text)
    least = 1 / 2 if terms(case.reply) <= held else 2 / 3
    if note.verbatim or not note.turns or len(held & topic) < least * max(len(topic), 1):
        return ""
    wrong = [_misdated(note.text, turns[turn].text, said) for turn in note.turns if (said := turns[turn].time)]
    return _words(note.text, wrong[0]) if wrong and wrong[0] and all(wrong) and case.gives(wrong[0].period) else ""


def _words(text: str, dated: Dated) -> str:
    return text[dated.start : dated.end]
