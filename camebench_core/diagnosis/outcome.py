"""What a diagnosis says: a stage, and causes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from camebench_core.runs.notes import Note
from camebench_core.text.words import Span, shorten

StageName = Literal["memory", "retrieval", "reader", "unknown"]
Basis = Literal["turn_ids", "quoted", "matched"]
_RetrievalFault = Literal["saw_nothing", "not_retrieved", "not_seen"]
"""`not_retrieved` is known to have been stored; `not_seen` may just as well never have been."""
_MemoryFault = Literal["never_stored", "detail_lost", "detail_changed", "misfiled", "date_lost", "date_changed"]
Reason = _RetrievalFault | _MemoryFault | Literal["had_enough"]
STAGE_OF: Mapping[Reason | None, StageName] = {
    **dict.fromkeys(get_args(_RetrievalFault), "retrieval"),
    **dict.fromkeys(get_args(_MemoryFault), "memory"),
    "had_enough": "reader",
    None: "unknown",
}
NO_STORE_CAVEAT = "Without the run's store, “never stored” and “not retrieved” look alike."
KINDS = {
    "unresolved_reference": "A pointer in place of a name",
    "superseded": "A decision that was later changed",
    "not_decided": "Discussed but not chosen",
    "other_slot": "From another slot",
    "other_partition": "From another partition",
    "other_entity": "Another entity's value",
    "other_action": "Used for another action",
    "other_side": "The other side's evidence",
    "not_in_trajectory": "Not in the trajectory",
    "repeats_question": "Repeats the question",
    "copied_text": "Text copied from the context",
    "unexplained": "Unexplained",
    "abstained": "Abstained",
    "did_not_abstain": "Answered where it should abstain",
    "omitted": "A gold item left out",
    "unresolved_date": "A relative time with no anchor",
    "session_date": "The day it was said, not the day it happened",
    "other_date": "Another date or duration",
    "wrong_count": "Another number",
    "other_turn": "What another turn says",
    "grader_disagrees": "The judge may be wrong",
}


def quoted(text: str) -> str:
    return f"“{shorten(text.strip().rstrip('.'), 60)}”"


@dataclass(frozen=True)
class Proof:
    """A needed turn beside the run's note on it."""

    turn: int
    turn_spans: tuple[Span, ...] = ()
    """Where the turn's text has the needed detail."""
    note: Note | None = None
    note_spans: tuple[Span, ...] = ()
    """Where the note's text has the detail or, if the memory is at fault, what stands in its place."""
    given: bool = False
    """Whether this question's reader got the note or, without one, the turn."""
    falls_short: bool = False
    """The needed detail did not get from this turn to the reader."""


@dataclass(frozen=True)
class Stage:
    name: StageName
    message: str
    turn_ids: tuple[str, ...] = ()
    quote: str = ""
    reason: Reason | None = None
    proofs: tuple[Proof, ...] = ()
    sources: tuple[int, ...] = ()
    """The turns that the reader had the wrong item from, itself or through a note."""


@dataclass(frozen=True)
class Cause:
    kind: str
    item: str | None
    turn_ids: tuple[str, ...]
    quote: str | None
    message: str

    @classmethod
    def of(cls, kind: str, message: str, turn_ids: tuple[str, ...] = (), quote: str | None = None) -> "Cause":
        """Of the answer as a whole, and not of one item."""
        return cls(kind, None, turn_ids, quote, message)
