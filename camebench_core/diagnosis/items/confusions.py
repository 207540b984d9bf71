"""What a wrong item was confused with. Each rule answers only when labels or text prove it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.terms import terms
from camebench_core.domains import travel
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.explore.final_choices import is_uncertain
from camebench_core.explore.search import turns_stating
from camebench_core.model import TRAVEL
from camebench_core.scoring import Item
from camebench_core.text.finding import finder, states
from camebench_core.text.names import name_key
from camebench_core.text.words import listed, shorten

_ORDINAL = r"(?:\d+(?:st|nd|rd|th)|first|second|third|fourth|fifth|last|previous|former|latter|same|other)"
_THING = r"(?:hotel|restaurant|place|one|option|activity|attraction|spot|source|evidence|study|report)"
_POINTER = re.compile(
    rf"^\W*(?:the )*{_ORDINAL} {_THING}\b|\b{_THING} (?:that )?(?:i|you|we) (?:raised|mentioned)\b"
    rf"|^\W*(?:it|them|(?:this|that) {_THING}|the (?:former|latter))\W*$",
    re.I,
)
_MOST_WORDS_IN_A_NAME = 6


class Confusion(NamedTuple):
    kind: str
    message: str
    turns: Sequence[int] = ()
    """The first is where the wrong item came from."""


def confusion_of(case: Case, item: Item) -> Confusion:
    rules: list[Callable[[Case, Item], Confusion | None]] = [_pointer, _repeated, _without_slot]
    if item.value is not None:
        rules += [_value_in_turns if case.trajectory.turns else _value_in_other_gold]
    elif item.name in case.trajectory.entities and not case.evidence.asks_value:
        rules += [_within_partition, _other_partition, _speaker_or_action]
    for rule in rules:
        if found := rule(case, item):
            return found
    return _by_text(case, item)


def _shown(item: Item) -> str:
    return item.name or (item.text if item.value is not None and len(item.text) < 20 else f"“{shorten(item.text, 70)}”")


def _retrieved_first(case: Case, positions: Sequence[int]) -> list[int]:
    held = set(positions)
    return list(dict.fromkeys([*(index for index in case.reached if index in held), *positions]))


def _pointer(case: Case, item: Item) -> Confusion | None:
    if item.name or not _POINTER.search(item.text):
        return None
    turns = case.trajectory.turns
    copied = [
        index
        for index in case.reached
        if turns and states(turns[index].text, re.sub(r"^\W*(?:the )*\d+\w\w ", "", item.text, flags=re.I))
    ]
    return Confusion("unresolved_reference", f"{_shown(item)} points at something and doesn't name it.", copied[:3])


def _repeated(case: Case, item: Item) -> Confusion | None:
    if item.name and any((gold.name, gold.slot) == (item.name, item.slot) for gold in case.grade.match.gold):
        omitted = any(gold.name == item.name for gold in case.grade.match.omitted)
        return Confusion(
            "unexplained",
            f"{item.name} "
            + ("is in the gold, but the judge didn't accept it." if omitted else "is given more than once."),
        )
    return None


def _without_slot(case: Case, item: Item) -> Confusion | None:
    if item.name and not item.slot and any(gold.name == item.name and gold.slot for gold in case.grade.match.gold):
        return Confusion("unexplained", f"{item.name} is in the gold plan, but the answer doesn't say for which slot.")
    return None


def _within_partition(case: Case, item: Item) -> Confusion | None:
    evidence = case.evidence
    everyone = [
        candidate for name in evidence.partitions for candidate in travel.candidates(case.trajectory).get(name, ())
    ]
    own = [candidate for candidate in everyone if candidate.entity == item.name]
    slot = item.slot or evidence.slot
    if not own or not slot:
        return None
    sure = [candidate for candidate in own if not is_uncertain(case.trajectory, candidate.partition, candidate.slot)]
    if not sure or any(is_uncertain(case.trajectory, candidate.partition, slot) for candidate in own):
        message = (
            f"{item.name} was raised in {own[0].partition}, in {case.named([own[0].raised])}, "
            "but the turns and the gold disagree on what was chosen there. Check the gold."
        )
        return Confusion("unexplained", message, [own[0].raised])
    here = next((candidate for candidate in own if candidate.slot == slot), None)
    if here is None:
        if any(not candidate.slot for candidate in own):
            return None
        other = next((candidate for candidate in sure if candidate.decisions), sure[0])
        message = (
            f"{item.name} was raised in {other.partition} as {other.slot}, in {case.named([other.raised])}, "
            f"and not as {slot}."
        )
        return Confusion("other_slot", message, [other.raised, *other.decisions])
    place = f"{here.partition}’s {slot}"
    asks_decision = any(travel.is_decision(turn.action) for turn in evidence.turns)
    if here.replaced_by and asks_decision:
        successor, later = here.replaced_by
        message = (
            f"{item.name} was chosen as {place} in {case.named(here.decisions[-1:])}, "
            f"then replaced by {successor} in {case.named([later])}."
        )
        return Confusion("superseded", message, [here.decisions[-1], later])
    if not here.decisions and asks_decision:
        finals = [
            rival for rival in everyone if (rival.partition, rival.slot) == (here.partition, slot) and rival.is_final
        ]
        chosen = "".join(f"; {rival.entity} was chosen in {case.named(rival.decisions[-1:])}" for rival in finals)
        message = f"{item.name} was proposed as {place} in {case.named([here.raised])} but never chosen{chosen}."
        return Confusion("not_decided", message, [here.raised, *(rival.decisions[-1] for rival in finals)])
    verb, turn = ("chosen", here.decisions[-1]) if here.decisions else ("discussed", here.raised)
    return Confusion(
        "unexplained",
        f"{item.name} was {verb} as {place} in {case.named([turn])}, yet is not in the gold. Check the gold.",
        [turn],
    )


def _other_partition(case: Case, item: Item) -> Confusion | None:
    trajectory, context = case.trajectory, case.evidence.partitions
    positions = trajectory.entities[item.name or ""]
    partitions = list(dict.fromkeys(name for index in positions for name in trajectory.turns[index].partitions))
    if not context or not partitions or any(name in context for name in partitions):
        return None
    naming = [index for index in case.reached if item.name in trajectory.turns[index].entities]
    source = next((index for index in naming if states(trajectory.turns[index].text, item.sought)), positions[0])
    decided = [index for index in positions if travel.is_decision(trajectory.turns[index].action)]
    elsewhere = listed(partitions, 3)
    message = f"{item.name} belongs to {elsewhere} ({case.named([source])}) and never came up in {listed(context)}."
    return Confusion("other_partition", message, [source, *decided[:1]])


def _speaker_or_action(case: Case, item: Item) -> Confusion | None:
    turns, cited = case.trajectory.turns, case.evidence.turns
    speakers, actions = {turn.role for turn in cited}, {turn.action for turn in cited}
    if case.trajectory.domain == TRAVEL or len(speakers) != 1:
        return None
    (speaker,) = speakers
    uses = case.trajectory.entities[item.name or ""]
    uses = sorted(uses, key=lambda index: not states(turns[index].text, item.sought))
    own = [index for index in uses if turns[index].role == speaker]
    if not own:
        return Confusion(
            "other_side",
            f"Only {turns[uses[0]].role} used {item.name}, in {case.named(uses)}; the question is about {speaker}.",
            uses[:4],
        )
    if fitting := [index for index in own if turns[index].action in actions]:
        if not any(states(turns[index].text, item.sought) for index in fitting):  # a label, such as a contention's
            return None
        message = (
            f"{speaker} did use {item.name} ({turns[fitting[0]].action}, {case.named(fitting)}), "
            "yet it is not in the gold. Check the gold."
        )
        return Confusion("unexplained", message, fitting[:4])
    used = listed(list(dict.fromkeys(turns[index].action for index in own)))
    message = (
        f"{speaker} used {item.name} for the action {used}, in {case.named(own)}, "
        f"and not for {' or '.join(sorted(actions))}."
    )
    return Confusion("other_action", message, own[:4])


def _value_in_turns(case: Case, item: Item) -> Confusion | None:
    turns, subject = case.trajectory.turns, case.evidence.subject
    stating = _retrieved_first(case, turns_stating(case.trajectory, item.sought))
    if not subject or not stating:
        return None
    own = [index for index in stating if turns[index].entities == (subject,)]
    others = [index for index in stating if turns[index].entities and subject not in turns[index].entities]
    others.sort(key=lambda index: (len(turns[index].entities) > 1, index not in case.reached))
    context = set(case.evidence.partitions)
    only_elsewhere = own and context and all(context.isdisjoint(turns[index].partitions) for index in own)
    # A price given for a rating confuses the figures, not the partitions.
    if only_elsewhere and _is_money(turns[own[0]].text, item) == _gold_is_money(case):
        message = (
            f"{_shown(item)} was stated for {subject} in {listed(list(turns[own[0]].partitions))}, "
            f"in {case.named(own[:1])}."
        )
        return Confusion("other_partition", message, own[:4])
    if others:
        owner = " or ".join(turns[others[0]].entities)
        return Confusion(
            "other_entity",
            f"{_shown(item)} was stated for {owner}, in {case.named(others[:1])}, and not for {subject}.",
            others[:4],
        )
    if own:
        return Confusion(
            "unexplained", f"{_shown(item)} is another figure for {subject}, from {case.named(own[:1])}.", own[:4]
        )
    return None


def _gold_is_money(case: Case) -> bool:
    turns, evidence = case.trajectory.turns, case.evidence
    return any(_is_money(turns[index].text, gold) for gold in evidence.gold for index in evidence.stating(gold))


def _is_money(text: str, item: Item) -> bool:
    return any(not text[start].isdigit() for start, _ in finder(item.sought).spans(text))


def _value_in_other_gold(case: Case, item: Item) -> Confusion | None:
    for other in evidence_by_question(case.trajectory).values():
        same_subject = other.subject is not None and other.subject == case.evidence.subject
        if (
            other.question is not case.question
            and not same_subject
            and any(gold.value == item.value for gold in other.gold)
        ):
            noted = [
                index
                for index in other.cited
                if any(states(note.full_text, item.sought) for note in case.notes_on([index]))
            ]
            owner = f"belongs to {other.subject}: it " if other.subject else ""
            return Confusion(
                "other_entity",
                f"{_shown(item)} {owner}is the gold of question {other.question.id}.",
                noted or other.cited,
            )
    return None


def _by_text(case: Case, item: Item) -> Confusion:
    trajectory, shown = case.trajectory, _shown(item)
    if item.value is None and not item.name:
        if _repeats(item.text, case.question.text):
            return Confusion("repeats_question", f"{shown} repeats words of the question.")
        if any(name_key(role) == name_key(item.text) for role in trajectory.roles):
            return Confusion("copied_text", f"{shown} is a speaker's label.")
    is_name = _is_name_or_number(item)
    sought = item if is_name else Item(" ".join(re.sub(r"^(?:[\w-]+: )+", "", item.text).split()[:8]))
    seen = sorted({note.turns[0] for note in case.seen_with(sought) if len(note.turns) == 1 and not note.covers})
    seen.sort(key=lambda index: index not in case.evidence.supporting)
    source = ("the run's notes on " if not case.saw_raw_turns else "") + case.named(seen)
    if not is_name and seen:
        return Confusion("copied_text", f"{shown} is running text, copied from {source}.", seen[:4])
    if not is_name:
        return Confusion("unexplained", f"{shown} is running text, not an item.")
    if not trajectory.turns:
        found = f"; it stands in {source}" if seen else ""
        return Confusion(
            "unexplained", f"{shown} is not in the gold{found}. To trace it further, load the turns.", seen[:4]
        )
    if seen and not turns_stating(trajectory, item.sought):
        return Confusion("not_in_trajectory", f"No turn holds {shown}; it comes from {source}.", seen[:4])
    if seen:
        return Confusion("unexplained", f"{shown} is not in the gold; it stands in {source}.", seen[:4])
    if stating := turns_stating(trajectory, item.sought) or trajectory.entities.get(item.name or "", []):
        return Confusion("unexplained", f"{shown} is not in the gold; it occurs in {case.named(stating)}.", stating[:4])
    near = next(
        (
            gold
            for gold in case.grade.match.omitted
            if len(gold.sought) > 3 and OSA.distance(gold.sought, item.sought) == 1
        ),
        None,
    )
    return Confusion(
        "not_in_trajectory", f"No turn holds {shown}" + (f"; it is one character off {near.text}." if near else ".")
    )


def _repeats(text: str, question: str) -> bool:
    """A stretch of the question, or a sentence that is made of its words but for one."""
    is_stretch = len(text) > 3 and name_key(text) in name_key(question)
    return is_stretch or (len(terms(text)) > 4 and len(terms(text) - terms(question)) <= 1)


def _is_name_or_number(item: Item) -> bool:
    parts = item.text.split()
    looks_like_name = (
        len(parts) <= _MOST_WORDS_IN_A_NAME
        and not re.search(r":|^not |^[^(]*\)", item.text)
        and not re.search(r"[a-z][.!?] ", item.text)
    )
    return (
        item.value is not None
        or item.name is not None
        or (looks_like_name and (len(parts) <= 3 or parts[-1][0].isupper() or parts[-1][0] == "("))
    )
