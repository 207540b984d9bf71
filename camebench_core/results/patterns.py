"""What many of a run's failures have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from camebench_core.diagnosis.outcome import Reason
from camebench_core.results.evaluation import Result, RetrievalResult
from camebench_core.text.dates import dates_in, day_of

_YEAR = 365


@dataclass(frozen=True)
class Pattern:
    name: str
    sentence: str
    """With `{}` for the number of failures, which is never under three."""
    holds: Callable[[Result], bool]
    is_sharp: bool = False
    """It points at one fault with one fix, so it is worth more than a broad one of the same cost."""
    blames_reader: bool = False
    """It goes by the answer alone, and is only a symptom where the reader lacked the evidence."""
    unless: str = ""
    """An earlier pattern that says the same more exactly, and takes its failures out of this one."""
    part_of: str = ""
    """A wider pattern that has all of this one's failures. Only one of the two is a finding."""


def _reason(*reasons: Reason) -> Callable[[Result], bool]:
    return lambda result: result.stage is not None and result.stage.reason in reasons


def _cause(*kinds: str) -> Callable[[Result], bool]:
    return lambda result: bool(result.causes) and result.causes[0].kind in kinds


def _abstains_with_enough(result: Result) -> bool:
    return result.status == "abstained" and _reason("had_enough")(result)


def _blamed_note_is_years_ahead(result: Result) -> bool:
    """A system that resolves "yesterday" against the day that it ran, and not the day of the session."""
    trajectory, stage = result.trajectory, result.stage
    if not (stage and stage.reason == "date_changed" and trajectory.period and (note := stage.proofs[0].note)):
        return False
    end = day_of(trajectory.period[1])

    def is_late(text: str) -> bool:
        return any(end.gap(period) > _YEAR for period in dates_in(text))

    stamped_late = note.time is not None and end.gap(day_of(note.time)) > _YEAR
    is_noted = is_late(note.text) or (stamped_late and not stage.proofs[0].note_spans)
    return is_noted and not is_late(trajectory.turns[stage.proofs[0].turn].text)


def _abstains_for_no_known_reason(result: Result) -> bool:
    return result.status == "abstained" and result.stage is not None and result.stage.reason is None


PATTERNS: Mapping[str, Pattern] = {
    "error": Pattern(
        "Generation failed",
        "Generation failed on {} questions.",
        lambda result: result.status == "error",
        is_sharp=True,
    ),
    "saw_nothing": Pattern(
        "Retrieved nothing",
        "{} failures retrieved nothing.",
        _reason("saw_nothing"),
        is_sharp=True,
    ),
    "late_dates": Pattern(
        "Notes dated years ahead",
        "In {} failures, its notes date events years after the conversation, as if said on the day of the run.",
        _blamed_note_is_years_ahead,
        is_sharp=True,
    ),
    "session_date": Pattern(
        "The conversation's day for the event's",
        "{} answers give the day of the conversation for the day of the event.",
        _cause("session_date"),
        is_sharp=True,
        blames_reader=True,
    ),
    "unresolved_date": Pattern(
        "A relative time with no anchor",
        "{} answers give a relative time, such as “last week”, and no date.",
        _cause("unresolved_date"),
        is_sharp=True,
        blames_reader=True,
    ),
    "date_lost": Pattern(
        "Notes without the date",
        "In {} failures, the note on the event has lost its date.",
        _reason("date_lost"),
        is_sharp=True,
    ),
    "wrong_note": Pattern(
        "Wrong notes",
        "In {} failures, its own note on the needed turn is wrong.",
        _reason("detail_changed", "date_changed", "misfiled"),
        is_sharp=True,
        unless="late_dates",
    ),
    "never_stored": Pattern(
        "Never stored",
        "In {} failures, the needed turn was never stored.",
        _reason("never_stored"),
        is_sharp=True,
    ),
    "too_cautious": Pattern(
        "Abstained with the evidence",
        "{} answers abstain although the reader had the evidence.",
        _abstains_with_enough,
        is_sharp=True,
    ),
    "did_not_abstain": Pattern(
        "Answered where it should abstain",
        "{} questions that the conversation doesn't answer got an answer.",
        _cause("did_not_abstain"),
        is_sharp=True,
    ),
    "unresolved_reference": Pattern(
        "A pointer in place of a name",
        "{} answers point at something, as in “the second one”, and don't name it.",
        _cause("unresolved_reference"),
        is_sharp=True,
        blames_reader=True,
    ),
    "superseded": Pattern(
        "A decision that was later changed",
        "{} answers give a decision that was later changed.",
        _cause("superseded"),
        is_sharp=True,
        blames_reader=True,
    ),
    "abstained": Pattern(
        "Abstained",
        "{} answers abstain for no known reason.",
        _abstains_for_no_known_reason,
    ),
    "not_decided": Pattern(
        "Discussed but not chosen",
        "{} answers name what was discussed and never chosen.",
        _cause("not_decided"),
        blames_reader=True,
    ),
    "other_context": Pattern(
        "From another context",
        "{} answers take an item from another day, slot, side or action.",
        _cause("other_partition", "other_slot", "other_side", "other_action"),
        blames_reader=True,
    ),
    "other_entity": Pattern(
        "Another entity's value",
        "{} answers give a value that belongs to something else.",
        _cause("other_entity"),
        blames_reader=True,
    ),
    "detail_lost": Pattern(
        "Notes that lost the detail",
        "In {} failures, the note on the needed turn leaves out the detail.",
        _reason("detail_lost"),
    ),
    "not_retrieved": Pattern(
        "Not retrieved",
        "In {} failures, the evidence was there and was not retrieved.",
        _reason("not_retrieved"),
        part_of="not_seen",
    ),
    "not_seen": Pattern(
        "Never reached the reader",
        "In {} failures, what was retrieved lacks the evidence.",
        _reason("not_seen", "not_retrieved"),
    ),
    "had_enough": Pattern(
        "The reader erred",
        "In {} failures, the reader had the evidence and still erred.",
        _reason("had_enough"),
    ),
}


def patterns_of(result: Result) -> list[str]:
    found: list[str] = []
    for key, pattern in PATTERNS.items() if result.failed and not isinstance(result, RetrievalResult) else ():
        if pattern.unless not in found and pattern.holds(result):
            found.append(key)
    return found


def pattern_name(key: str) -> str:
    return PATTERNS[key].name if key in PATTERNS else key
