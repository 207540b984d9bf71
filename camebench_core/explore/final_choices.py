"""Slots and final choices are read from wording, so each is held against the gold of the questions that ask for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from camebench_core.caching import derived
from camebench_core.domains import travel
from camebench_core.explore.evidence import Evidence, evidence_by_question
from camebench_core.model import Question, Trajectory
from camebench_core.text.words import padded

_REVISION = "type_1"
_FINAL = re.compile(r"\b(?:final(?:ly)?|settled?|ultimately|in the end|end(?:ed)? up)\b", re.I)
_NOT_ONLY_FINAL = re.compile(
    r"\b(?:(?:any|some) (?:point|time)|ever|intermediate|first|initial(?:ly)?|original(?:ly)?|earli(?:er|est)"
    r"|before|previous(?:ly)?|replaced|rejected|discussed|considered|not|never|[0-9]+(?:st|nd|rd|th)|second|third)\b",
    re.I,
)


@dataclass(frozen=True)
class SlotCheck:
    """One slot of one partition."""

    read: frozenset[str]
    """The final choices that the turns' wording gives."""
    golds: Mapping[Question, frozenset[str]]
    """What each question that asks for them expects."""

    @property
    def other_golds(self) -> dict[frozenset[str], Question]:
        """Each gold that differs from what was read, with a question that expects it."""
        return {gold: question for question, gold in self.golds.items() if gold != self.read}


@derived
def slot_checks(trajectory: Trajectory) -> Mapping[tuple[str, str], SlotCheck]:
    """By partition and slot. A slot that no question asks for has no check."""
    candidates = travel.candidates(trajectory)
    golds: dict[tuple[str, str], dict[Question, frozenset[str]]] = {}
    for evidence in evidence_by_question(trajectory).values() if candidates else ():
        if (asked := _finals_asked(evidence)) and (partition := _partition_asked(evidence)) in candidates:
            for slot, names in asked.items():
                golds.setdefault((partition, slot), {})[evidence.question] = names
    return {
        (partition, slot): SlotCheck(
            frozenset(each.entity for each in candidates[partition] if each.slot == slot and each.is_final), own
        )
        for (partition, slot), own in golds.items()
    }


def is_uncertain(trajectory: Trajectory, partition: str, slot: str) -> bool:
    """Whether the gold contradicts what was read for this slot, so that nothing should be built on it."""
    return (partition, slot) in _uncertain(trajectory)


@derived
def _uncertain(trajectory: Trajectory) -> frozenset[tuple[str, str]]:
    """A choice that is missing from its slot went to another, which is in doubt too unless its own gold agrees."""
    checks = slot_checks(trajectory)
    disputed = {place: check for place, check in checks.items() if check.other_golds}
    strayed = {
        (partition, candidate.slot)
        for (partition, _), check in disputed.items()
        for candidate in travel.candidates(trajectory)[partition]
        if candidate.slot and candidate.decisions and candidate.entity not in check.read
        if any(candidate.entity in gold for gold in check.golds.values())
    }
    return frozenset(disputed.keys() | (strayed - checks.keys()))


def _finals_asked(evidence: Evidence) -> dict[str, frozenset[str]]:
    """The gold by slot, of a whole plan or of a question for one slot's last word."""
    question, gold = evidence.question, evidence.gold
    if not gold or not all(item.name for item in gold) or _NOT_ONLY_FINAL.search(question.text):
        return {}
    if any(item.slot for item in gold):
        slots = dict.fromkeys(item.slot for item in gold if item.slot)
        return {slot: frozenset(item.name for item in gold if item.name and item.slot == slot) for slot in slots}
    slot = travel.slot_asked(question.text)
    asks_final = question.type == _REVISION or _FINAL.search(question.text)
    return {slot: frozenset(item.name for item in gold if item.name)} if slot and asks_final else {}


def _partition_asked(evidence: Evidence) -> str | None:
    """The one that the question names, else the one in which its decisions, or all its answer turns, lie."""
    asked = padded(evidence.question.text)
    named = {name for name, spaced in _spaced_partitions(evidence.trajectory).items() if spaced in asked}
    decided = {name for turn in evidence.turns if travel.is_decision(turn.action) for name in turn.partitions}
    partitions = named or decided or set(evidence.partitions) or set(travel.candidates(evidence.trajectory))
    return partitions.pop() if len(partitions) == 1 else None


@derived
def _spaced_partitions(trajectory: Trajectory) -> Mapping[str, str]:
    return {name: padded(name) for name in trajectory.partitions}
