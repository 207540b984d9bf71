"""What a diagnosis says: a stage, and causes."""

from dataclasses import dataclass
from typing import Literal

StageName = Literal["memory", "retrieval", "reader", "unknown"]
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
    "unexplained": "Unexplained",
    "abstained": "Abstained",
    "did_not_abstain": "Answered where it should abstain",
    "omitted": "A gold item left out",
    "grader_disagrees": "The judge may be wrong",
}


@dataclass(frozen=True)
class Stage:
    name: StageName
    message: str
    turn_ids: tuple[str, ...] = ()
    quote: str = ""


@dataclass(frozen=True)
class Cause:
    kind: str
    item: str | None
    turn_ids: tuple[str, ...]
    quote: str | None
    message: str
