"""A free-text answer's stage as a sentence."""

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.traces import Trace
from camebench_core.diagnosis.outcome import NO_STORE_CAVEAT, quoted
from camebench_core.text.dates import day_of
from camebench_core.text.words import fold, listed


def sentence(case: Case, traces: list[Trace]) -> str:
    """For traces with one reason."""
    first = traces[0]
    turns, turn = case.named(trace.turn for trace in traces), case.named([first.turn])
    details, are_said = _details(case, traces[:3])
    needed = f"The reader needed {turns}"
    if details:
        needed = f"The reader needed {details} from {turns}" if are_said else f"{needed} for {details}"
    is_raw = first.note is not None and first.turn in first.note.verbatim
    note = f"The run's {'copy of' if is_raw else 'note on'} {turn}"
    if is_elsewhere := first.note and first.turn not in first.note.turns:
        note = f"A note on the same matter as {turn}"
    day = day_of(said) if (said := case.turns[first.turn].time) else None
    unseen = "" if first.given else " That note was not retrieved either."
    match first.reason:
        case "had_enough" if is_elsewhere:
            repeated = "the date" if case.needs.when else details
            return f"The reader was given what it needed: what it saw repeats {repeated} from {turns}."
        case "had_enough":
            return f"The reader was given what it needed, {'in' if is_raw else 'in its notes on'} {turns}."
        case "not_retrieved":
            return f"{needed}. That was {'stored, but ' if first.note else ''}not retrieved."
        case "not_seen":
            return f"{needed}, and saw no note with that. {NO_STORE_CAVEAT}"
        case "never_stored":
            return f"{needed}. That was never stored: the run's store has no note on it."
        case "detail_lost":
            return f"{note} lost {_details(case, traces[:1])[0]}.{unseen}"
        case "detail_changed":
            return f"{note} has {quoted(first.instead)} in place of {_details(case, traces[:1])[0]}.{unseen}"
        case "date_changed":
            truth = f"the gold is {quoted(case.needs.gold)}" if case.needs.when else f"it was told on {day}"
            return f"{note} dates the event {quoted(first.instead)}, but {truth}.{unseen}"
        case "date_lost":
            anchor = f", without which {quoted(first.detail)} names no date" if first.detail else ""
            return f"{note} doesn't tell that it was said on {day}{anchor}.{unseen}"
    if is_elsewhere:
        return f"{needed}, and saw a note on the same matter, which may or may not have been enough."
    return f"The reader saw notes on {turns}, and either they or the reader may be at fault."


def _details(case: Case, traces: list[Trace]) -> tuple[str, bool]:
    """What was needed, and whether those are the turns' own words. Any others are named as the gold's."""
    turn_of = {trace.detail: case.turns[trace.turn] for trace in traces if trace.detail}
    are_said = all(fold(detail.strip(" .")) in fold(turn.text) for detail, turn in turn_of.items())
    details = listed([quoted(detail) for detail in turn_of])
    return details if are_said else f"the gold's {details}", are_said
