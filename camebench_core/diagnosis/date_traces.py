"""Follows the time of an event. "Last Friday" needs its anchor, the day on which it was said."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from camebench_core.diagnosis.alignment import statements
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.outcome import Proof, Reason
from camebench_core.diagnosis.terms import terms
from camebench_core.diagnosis.traces import Trace, follow, part_on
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

_BEST_FIRST: tuple[Reason | None, ...] = ("had_enough", None, "date_changed", "date_lost", "detail_lost")


def trace_date(case: Case, turn: int, said: datetime, gold: Period) -> Trace:
    text = case.trajectory.turns[turn].text
    spans = _time_spans(text, said, gold)
    detail = text[slice(*spans[0])] if spans else ""
    return follow(case, partial(_check_date, case, Proof(turn, spans), said, gold, detail), [turn], detail, spans)


def is_anchored(note: Note, said: datetime) -> bool:
    """Whether a note tells on which day its turn was said."""
    day = day_of(said)
    stamped = note.time is not None and day_of(note.time) == day
    return stamped or any(dated.period == day for dated in dates_in(note.full_text, said))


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
            if bare.turn not in note.verbatim and not _is_about(part, text, topic):
                continue
            reason, marked = _what_became(case, note, part, text, said, gold, detail)
        elif marked := _dated_elsewhere(note, topic, said, gold):
            reason = "had_enough"
        else:
            continue
        start = note.text.find(marked) if marked else -1
        spans = ((start, start + len(marked)),) if start >= 0 else ()
        traces.append(Trace(reason, replace(bare, note=note, note_spans=spans), detail, marked))
    return min(traces, key=lambda trace: _BEST_FIRST.index(trace.reason), default=None)


def _is_about(part: str, turn: str, topic: frozenset[str]) -> bool:
    """A turn can tell of several events."""
    return bool(terms(part) & topic) or not terms(turn) & topic


def _what_became(
    case: Case, note: Note, part: str, turn: str, said: datetime, gold: Period, detail: str
) -> tuple[Reason | None, str]:
    """With the words of the note that show it."""
    stated = periods_meant(part, said)
    if right := next((dated for dated in stated if fits(dated.period, gold)), None):
        return "had_enough", _words(part, right)
    anchored = is_anchored(note, said)
    known = {day_of(said), *(dated.period for dated in dates_in(turn, said))}
    if wrong := next((d for d in stated if d.period not in known and d.period.gap(gold)), None):
        return "date_changed", _words(part, wrong)
    relative = time_named(part, said, gold)
    kept = _words(part, relative) if relative else detail if terms(detail) <= terms(part) else ""
    if note.time and not anchored and not day_of(note.time).gap(gold):  # stamped with the event's own day
        return "had_enough", kept
    if not anchored:
        # The day may stand in a heading that we didn't read as this note's.
        heads = note.time is None and day_of(said) in case.days_seen and not any(n.time for n in case.seen or ())
        return None if heads else "date_lost", kept
    if kept or not day_of(said).gap(gold):
        return "had_enough", kept
    return "detail_lost" if detail else None, ""


def _dated_elsewhere(note: Note, topic: frozenset[str], said: datetime, gold: Period) -> str:
    """The gold date, where a note from another turn gives it for the same event."""
    if not topic or 3 * len(terms(note.text) & topic) < 2 * len(topic):
        return ""
    for part in statements(note.text):
        if 3 * len(terms(part) & topic) >= 2 * len(topic):
            relative = relative_times_in(part, note.time) if note.time else []
            for dated in (*periods_meant(part, said), *relative):
                if fits(dated.period, gold):
                    return _words(part, dated)
    return ""


def _words(text: str, dated: Dated) -> str:
    return text[dated.start : dated.end]
