"""What many of a run's failures have in common, and what to try against it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from camebench_core.diagnosis.outcome import Reason
from camebench_core.results.evaluation import Result
from camebench_core.text.dates import dates_in, day_of

_YEAR = 365


@dataclass(frozen=True)
class Pattern:
    name: str
    sentence: str
    """With `{}` for the number of failures, which is never under three."""
    advice: str
    """Short enough to share a line with the sentence."""
    holds: Callable[[Result], bool]
    is_sharp: bool = False
    """It points at one fault with one fix, so it is worth more than a broad one of the same cost."""
    blames_reader: bool = False
    """It goes by the answer alone, and its advice is no use to a reader that lacked the evidence."""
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
        return any(end.gap(dated.period) > _YEAR for dated in dates_in(text))

    stamped_late = note.time is not None and end.gap(day_of(note.time)) > _YEAR
    is_noted = is_late(note.text) or (stamped_late and not stage.proofs[0].note_spans)
    return is_noted and not is_late(trajectory.turns[stage.proofs[0].turn].text)


def _abstains_for_no_known_reason(result: Result) -> bool:
    return result.status == "abstained" and result.stage is not None and result.stage.reason is None


PATTERNS: Mapping[str, Pattern] = {
    "error": Pattern(
        "Generation failed",
        "Generation failed on {} questions.",
        "Read the errors, and run those again.",
        lambda result: result.status == "error",
        is_sharp=True,
    ),
    "saw_nothing": Pattern(
        "Retrieved nothing",
        "{} failures retrieved nothing.",
        "Look for a failing search, or a filter or threshold that is too strict.",
        _reason("saw_nothing"),
        is_sharp=True,
    ),
    "late_dates": Pattern(
        "Notes dated years ahead",
        "In {} failures, its notes date events years after the conversation.",
        "Give the note writer the session's date as today's.",
        _blamed_note_is_years_ahead,
        is_sharp=True,
    ),
    "session_date": Pattern(
        "The conversation's day for the event's",
        "{} answers give the day of the conversation for the day of the event.",
        "Ask the reader to count back from that day.",
        _cause("session_date"),
        is_sharp=True,
        blames_reader=True,
    ),
    "unresolved_date": Pattern(
        "A relative time with no anchor",
        "{} answers give a relative time, such as “last week”, and no date.",
        "Date the context, and ask for a calendar date.",
        _cause("unresolved_date"),
        is_sharp=True,
        blames_reader=True,
    ),
    "date_lost": Pattern(
        "Notes without the date",
        "In {} failures, the note on the event has lost its date.",
        "Keep the session's date with each note.",
        _reason("date_lost"),
        is_sharp=True,
    ),
    "wrong_note": Pattern(
        "Wrong notes",
        "In {} failures, its own note on the needed turn is wrong.",
        "Try giving the note writer more context, or keep the turn too.",
        _reason("detail_changed", "date_changed", "misfiled"),
        is_sharp=True,
        unless="late_dates",
    ),
    "never_stored": Pattern(
        "Never stored",
        "In {} failures, the needed turn was never stored.",
        "Check what the note writer skips, or store every turn.",
        _reason("never_stored"),
        is_sharp=True,
    ),
    "too_cautious": Pattern(
        "Abstained with the evidence",
        "{} answers abstain although the reader had the evidence.",
        "Try a prompt that is slower to give up.",
        _abstains_with_enough,
        is_sharp=True,
    ),
    "did_not_abstain": Pattern(
        "Answered where it should abstain",
        "{} questions that the conversation doesn't answer got an answer.",
        "Tell the reader that it may say so.",
        _cause("did_not_abstain"),
        is_sharp=True,
    ),
    "unresolved_reference": Pattern(
        "A pointer in place of a name",
        "{} answers point at something, as in “the second one”, and don't name it.",
        "Ask for names, or resolve them when storing.",
        _cause("unresolved_reference"),
        is_sharp=True,
        blames_reader=True,
    ),
    "superseded": Pattern(
        "A decision that was later changed",
        "{} answers give a decision that was later changed.",
        "Put the context in order of time, and ask for the latest.",
        _cause("superseded"),
        is_sharp=True,
        blames_reader=True,
    ),
    "abstained": Pattern(
        "Abstained",
        "{} answers abstain where an answer was due.",
        "Ask again with the evidence, to see whether it was lacking.",
        _abstains_for_no_known_reason,
    ),
    "not_decided": Pattern(
        "Discussed but not chosen",
        "{} answers name what was discussed and never chosen.",
        "Try marking decisions apart from proposals.",
        _cause("not_decided"),
        blames_reader=True,
    ),
    "other_context": Pattern(
        "From another context",
        "{} answers take an item from another day, slot, side or action.",
        "Try labelling each note with its own.",
        _cause("other_partition", "other_slot", "other_side", "other_action"),
        blames_reader=True,
    ),
    "other_entity": Pattern(
        "Another entity's value",
        "{} answers give a value that belongs to something else.",
        "Try storing each value with its owner's name.",
        _cause("other_entity"),
        blames_reader=True,
    ),
    "detail_lost": Pattern(
        "Notes that lost the detail",
        "In {} failures, the note on the needed turn leaves out the detail.",
        "Try fuller notes, or keep the turn too.",
        _reason("detail_lost"),
    ),
    "not_retrieved": Pattern(
        "Not retrieved",
        "In {} failures, the evidence was there and was not retrieved.",
        "Try retrieving more, or another ranking.",
        _reason("not_retrieved"),
        part_of="not_seen",
    ),
    "not_seen": Pattern(
        "Never reached the reader",
        "In {} failures, what was retrieved lacks the evidence.",
        "Check that it is stored, then try retrieving more.",
        _reason("not_seen", "not_retrieved"),
    ),
    "had_enough": Pattern(
        "The reader erred",
        "In {} failures, the reader had the evidence and still erred.",
        "Try a shorter context, another prompt or a stronger reader.",
        _reason("had_enough"),
    ),
}


def patterns_of(result: Result) -> list[str]:
    found: list[str] = []
    for key, pattern in PATTERNS.items() if result.failed else ():
        if pattern.unless not in found and pattern.holds(result):
            found.append(key)
    return found


def pattern_name(key: str) -> str:
    return PATTERNS[key].name if key in PATTERNS else key
