"""Follows the time of an event. "Last Friday" needs its anchor, the day on which it was said."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.traces import Trace, follow, part_on
from camebench_core.diagnosis.notes.alignment import is_firmly_tied, statements
from camebench_core.diagnosis.outcome import Reason
from camebench_core.diagnosis.terms import terms
from camebench_core.runs.notes import Note
from camebench_core.text.dates import (
    Duration,
    Period,
    dates_in,
    day_of,
    durations_in,
    fits,
    periods_meant,
    relative_times_in,
    time_named,
    times_in,
)

_NEAR_IN_DAYS = 62
_BEST_FIRST: tuple[Reason | None, ...] = ("had_enough", None, "date_changed", "date_lost")
_Finding = tuple[Reason | None, str]
"""What a note did with the time, and the words of the note that show it."""


def trace_date(case: Case, turn: int, said: datetime, gold: Period) -> Trace:
    event = _Event(case, turn, said, gold)
    return follow(case, event.bare, [turn], event.check)


def checked_for_dates(case: Case, trace: Trace) -> Trace:
    """Where a question is about time, a note that kept a fact must also have kept when it was."""
    note, turn = trace.note, case.turns[trace.turn]
    counts_time = case.needs.asks_time_span and not any(fact.turns for fact in case.needs.facts)
    if not (note and turn.time and trace.given and (counts_time or dates_in(case.question.text))):
        return trace
    if trace.reason not in ("had_enough", None) or trace.turn not in note.turns:
        return trace
    if not is_firmly_tied(note, trace.turn, case.trajectory):
        return replace(trace, reason=None)
    if not note.verbatim and (wrong := _misdated(part_on(note, turn.text), turn.text, turn.time)):
        return _shown_by(replace(trace, detail=""), note, "date_changed", wrong.words)
    is_dated = _is_plausible(day_of(note.time), turn.text, turn.time) if note.time else case.days_seen
    if not (is_dated or _is_anchored(note, turn.time)) and (counts_time or case.grade.answer.abstained):
        return replace(trace, reason="date_lost", detail="")
    return trace


class _Event:
    """What a turn, which was `said` on some day, tells of as happening at the `gold` time."""

    def __init__(self, case: Case, turn: int, said: datetime, gold: Period) -> None:
        self.case, self.turn, self.said, self.gold = case, turn, said, gold
        self.text = text = case.turns[turn].text
        dating: Period | Duration | None = time_named(text, said, gold)
        if not dating and day_of(said).gap(gold):  # no words date an event that happened as it was told
            dating = next(iter(durations_in(text)), None) or next(iter(relative_times_in(text, said)), None)
        self.bare = Trace(turn, (dating.span,), detail=dating.words) if dating else Trace(turn)

    def check(self, notes: Sequence[Note]) -> Trace | None:
        def order(trace: Trace) -> tuple[int, bool, int]:
            held = terms(trace.note.text) if trace.note else frozenset()
            rank = _BEST_FIRST.index("date_lost" if trace.reason == "detail_lost" else trace.reason)
            return rank, not terms(self.case.reply) <= held, -len(held & self.case.needs.topic)

        traces = (_shown_by(self.bare, note, *finding) for note in notes if (finding := self._finding(note)))
        return min(traces, key=order, default=None)

    def _finding(self, note: Note) -> _Finding | None:
        if self.turn in note.verbatim:
            return self._outcome(note, self.text)
        if self.turn in note.turns:
            part = part_on(note, self.text)
            return self._outcome(note, part) if self._is_told_in(part) else None
        return self._dated_elsewhere(note) or self._misdated_elsewhere(note)

    def _is_told_in(self, part: str) -> bool:
        """Of a turn's several events, the one asked about has the question's words or stands beside its time."""
        topic, time = self.case.needs.topic, self.bare.detail
        dating = next((sentence for sentence in statements(self.text) if time and time in sentence), "")
        beside = terms(part) & terms(dating) - terms(time)
        return bool(terms(part) & topic) or len(beside) > 1 or not terms(self.text) & topic

    def _outcome(self, note: Note, part: str) -> _Finding:
        """Of a note on the event's own turn."""
        case, said, gold, detail = self.case, self.said, self.gold, self.bare.detail
        stated, day, anchored = periods_meant(part, said), day_of(said), _is_anchored(note, said)
        if right := next((period for period in stated if fits(period, gold)), None):
            return "had_enough", right.words
        relative = (period.words for period in relative_times_in(part, said) if abs(period.gap(gold)) <= 7)
        kept = next((words for words in relative if words.lower() != "recently"), "")  # which names no time
        kept = kept or (detail if terms(detail) <= terms(part) else "")
        known = {day, *dates_in(self.text, said)}
        for period in stated:
            if period not in known and period.gap(gold) and (case.gives(period) or not (kept and anchored)):
                return "date_changed", period.words
        if note.time and not anchored:
            stamp = day_of(note.time)
            if not stamp.gap(gold):  # the event's own day
                return "had_enough", kept
            if any(not period.gap(stamp) for period in relative_times_in(self.text, said)):  # true to the turn
                return None, kept
            if case.gives(stamp):
                return "date_changed", str(stamp)
        if not anchored:
            # The day may stand in a heading that we didn't read as this note's.
            heads = note.time is None and day in case.days_seen and not any(seen.time for seen in case.seen or ())
            return None if heads else "date_lost", kept
        if kept or part == self.text:
            return "had_enough", kept
        if not day.gap(gold):  # the day of telling fits the gold, but less surely if the turn said "last week"
            return None if any(period.gap(day) for period in relative_times_in(detail, said)) else "had_enough", ""
        return "detail_lost" if detail else None, ""

    def _dated_elsewhere(self, note: Note) -> _Finding | None:
        """Where a note from another turn gives the gold date for the same event."""
        topic = self.case.needs.topic
        if not topic or 3 * len(terms(note.text) & topic) < 2 * len(topic):
            return None
        # A stamp that is no session's day is the event's own.
        stamps = [day_of(note.time)] if note.time and note.time.date() not in self.case.index.on_day else []
        for part in statements(note.text):
            if 3 * len(terms(part) & topic) >= 2 * len(topic):
                relative = relative_times_in(part, note.time) if note.time else []
                for period in (*periods_meant(part, self.said), *relative, *stamps):
                    if fits(period, self.gold):
                        return "had_enough", period.words or str(period)
        return None

    def _misdated_elsewhere(self, note: Note) -> _Finding | None:
        """Where a note on another turn about the same event made the answer's date up."""
        case, held, topic = self.case, terms(note.text), self.case.needs.topic
        least = 1 / 2 if terms(case.reply) <= held else 2 / 3
        if note.verbatim or len(held & topic) < least * max(len(topic), 1):
            return None
        turns = (case.turns[turn] for turn in note.turns)
        wrong = [_misdated(note.text, turn.text, turn.time) for turn in turns if turn.time]
        return ("date_changed", wrong[0].words) if wrong and wrong[0] and all(wrong) and case.gives(wrong[0]) else None


def _shown_by(trace: Trace, note: Note, reason: Reason | None, words: str) -> Trace:
    start = note.text.find(words) if words else -1
    spans = ((start, start + len(words)),) if start >= 0 else ()
    return replace(trace, note=note, note_spans=spans, reason=reason, instead=words)


def _is_anchored(note: Note, said: datetime) -> bool:
    """Whether a note tells on which day its turn was said."""
    return bool(note.time and note.time.date() == said.date()) or day_of(said) in dates_in(note.full_text, said)


def _misdated(part: str, turn: str, said: datetime) -> Period | None:
    return next((period for period in dates_in(part, said) if not _is_plausible(period, turn, said)), None)


def _is_plausible(period: Period, turn: str, said: datetime) -> bool:
    """Whether a note's date is anywhere near its turn's day or a time that the turn names."""
    reach = max((duration.days for duration in durations_in(turn)), default=0) + _NEAR_IN_DAYS
    return any(abs(period.gap(known)) <= reach for known in (day_of(said), *times_in(turn, said)))
