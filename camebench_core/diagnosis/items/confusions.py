"""What a wrong item was confused with. Each rule answers only when labels or text prove it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.items.proofs import noted_with
from camebench_core.diagnosis.terms import terms
from camebench_core.domains import travel
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.explore.final_choices import is_uncertain
from camebench_core.explore.search import turns_stating
from camebench_core.model import TRAVEL
from camebench_core.scoring import Item
from camebench_core.text.item_search import finder, states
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
    rules = [_pointer, _in_gold]
    if item.value is not None:
        rules += [_value_in_turns if case.turns else _value_in_other_gold]
    elif item.name in case.trajectory.entities and not case.evidence.asks_value:
        rules += [_within_partition, _other_partition, _speaker_or_action]
    return next(filter(None, (rule(case, item) for rule in rules)), None) or _by_text(case, item)


def _shown(item: Item) -> str:
    return item.name or (item.text if item.value is not None and len(item.text) < 20 else f"“{shorten(item.text, 70)}”")


def _pointer(case: Case, item: Item) -> Confusion | None:
    if item.name or not _POINTER.search(item.text):
        return None
    phrase = re.sub(r"^\W*(?:the )*\d+\w\w ", "", item.text, flags=re.I)
    copied = [index for index in case.reached if case.turns and states(case.turns[index].text, phrase)]
    return Confusion("unresolved_reference", f"{_shown(item)} points at something and doesn't name it.", copied[:3])


def _in_gold(case: Case, item: Item) -> Confusion | None:
    slots = [gold.slot for gold in case.grade.match.gold if item.name and gold.name == item.name]
    if item.slot in slots and any(gold.name == item.name for gold in case.grade.match.omitted):
        return Confusion("unexplained", f"{item.name} is in the gold, but the judge didn't accept it.")
    if item.slot in slots:
        return Confusion("unexplained", f"{item.name} is given more than once.")
    if slots and not item.slot:
        return Confusion("unexplained", f"{item.name} is in the gold plan, but the answer doesn't say for which slot.")
    return None


def _within_partition(case: Case, item: Item) -> Confusion | None:
    candidates, slot = travel.candidates(case.trajectory), item.slot or case.evidence.slot
    own = [each for name in case.evidence.partitions for each in candidates.get(name, ()) if each.entity == item.name]
    if not own or not slot:
        return None
    sure = [each for each in own if not is_uncertain(case.trajectory, each.partition, each.slot)]
    if not sure or any(is_uncertain(case.trajectory, each.partition, slot) for each in own):
        message = (
            f"{item.name} was raised in {own[0].partition}, in {case.named([own[0].raised])}, "
            "but the turns and the gold disagree on what was chosen there. Check the gold."
        )
        return Confusion("unexplained", message, [own[0].raised])
    if here := next((each for each in own if each.slot == slot), None):
        return _within_slot(case, here)
    if not all(each.slot for each in own):
        return None
    other = next((each for each in sure if each.decisions), sure[0])
    raised = f"{item.name} was raised in {other.partition} as {other.slot}, in {case.named([other.raised])}"
    return Confusion("other_slot", f"{raised}, and not as {slot}.", [other.raised, *other.decisions])


def _within_slot(case: Case, here: travel.Candidate) -> Confusion:
    turn = here.decisions[-1] if here.decisions else here.raised
    place = f"as {here.partition}’s {here.slot} in {case.named([turn])}"
    asks_decision = any(travel.is_decision(cited.action) for cited in case.evidence.turns)
    if here.replaced_by and asks_decision:
        successor, later = here.replaced_by
        message = f"{here.entity} was chosen {place}, then replaced by {successor} in {case.named([later])}."
        return Confusion("superseded", message, [turn, later])
    if not here.decisions and asks_decision:
        rivals = travel.candidates(case.trajectory)[here.partition]
        finals = {rival.entity: rival.decisions[-1] for rival in rivals if rival.slot == here.slot and rival.is_final}
        chosen = "".join(f"; {name} was chosen in {case.named([decided])}" for name, decided in finals.items())
        message = f"{here.entity} was proposed {place} but never chosen{chosen}."
        return Confusion("not_decided", message, [turn, *finals.values()])
    verb = "chosen" if here.decisions else "discussed"
    return Confusion(
        "unexplained", f"{here.entity} was {verb} {place}, yet is not in the gold. Check the gold.", [turn]
    )


def _other_partition(case: Case, item: Item) -> Confusion | None:
    turns, context, positions = case.turns, case.evidence.partitions, case.trajectory.entities[item.name or ""]
    partitions = list(dict.fromkeys(name for index in positions for name in turns[index].partitions))
    if not context or not partitions or any(name in context for name in partitions):
        return None
    naming = [index for index in case.reached if item.name in turns[index].entities]
    source = next((index for index in naming if states(turns[index].text, item.sought)), positions[0])
    decided = [index for index in positions if travel.is_decision(turns[index].action)]
    elsewhere = listed(partitions, 3)
    message = f"{item.name} belongs to {elsewhere} ({case.named([source])}) and never came up in {listed(context)}."
    return Confusion("other_partition", message, [source, *decided[:1]])


def _speaker_or_action(case: Case, item: Item) -> Confusion | None:
    turns, cited = case.turns, case.evidence.turns
    speakers, actions = {turn.role for turn in cited}, {turn.action for turn in cited}
    if case.trajectory.domain == TRAVEL or len(speakers) != 1:
        return None
    (speaker,) = speakers
    uses = sorted(case.trajectory.entities[item.sought], key=lambda index: not states(turns[index].text, item.sought))
    own = [index for index in uses if turns[index].role == speaker]
    if not own:
        message = (
            f"Only {turns[uses[0]].role} used {item.name}, in {case.named(uses)}; the question is about {speaker}."
        )
        return Confusion("other_side", message, uses[:4])
    if fitting := [index for index in own if turns[index].action in actions]:
        if not states(turns[fitting[0]].text, item.sought):  # a label, such as a contention's
            return None
        used = f"{speaker} did use {item.name} ({turns[fitting[0]].action}, {case.named(fitting)})"
        return Confusion("unexplained", f"{used}, yet it is not in the gold. Check the gold.", fitting[:4])
    purposes = listed(list(dict.fromkeys(turns[index].action for index in own)))
    used = f"{speaker} used {item.name} for the action {purposes}, in {case.named(own)}"
    return Confusion("other_action", f"{used}, and not for {' or '.join(sorted(actions))}.", own[:4])


def _value_in_turns(case: Case, item: Item) -> Confusion | None:
    turns, subject, shown = case.turns, case.evidence.subject, _shown(item)
    if not subject:
        return None
    rank = {index: rank for rank, index in enumerate(dict.fromkeys(case.reached))}
    stating = sorted(turns_stating(case.trajectory, item.sought), key=lambda index: rank.get(index, len(rank)))
    own = [index for index in stating if turns[index].entities == (subject,)]
    others = [index for index in stating if turns[index].entities and subject not in turns[index].entities]
    others.sort(key=lambda index: len(turns[index].entities) > 1)
    context = set(case.evidence.partitions)
    only_elsewhere = own and context and all(context.isdisjoint(turns[index].partitions) for index in own)
    # A price given for a rating confuses the figures, not the partitions.
    if only_elsewhere and _is_money(turns[own[0]].text, item) == _gold_is_money(case):
        where = f"in {listed(list(turns[own[0]].partitions))}, in {case.named(own[:1])}"
        return Confusion("other_partition", f"{shown} was stated for {subject} {where}.", own[:4])
    if others:
        owner = " or ".join(turns[others[0]].entities)
        message = f"{shown} was stated for {owner}, in {case.named(others[:1])}, and not for {subject}."
        return Confusion("other_entity", message, others[:4])
    message = f"{shown} is another figure for {subject}, from {case.named(own[:1])}."
    return Confusion("unexplained", message, own[:4]) if own else None


def _gold_is_money(case: Case) -> bool:
    turns, evidence = case.turns, case.evidence
    return any(_is_money(turns[index].text, gold) for gold in evidence.gold for index in evidence.stating(gold))


def _is_money(text: str, item: Item) -> bool:
    return any(not text[start].isdigit() for start, _ in finder(item.sought).spans(text))


def _value_in_other_gold(case: Case, item: Item) -> Confusion | None:
    for other in evidence_by_question(case.trajectory).values():
        is_own = other.question is case.question or (other.subject and other.subject == case.evidence.subject)
        if not is_own and any(gold.value == item.value for gold in other.gold):
            owner = f"belongs to {other.subject}: it " if other.subject else ""
            message = f"{_shown(item)} {owner}is the gold of question {other.question.id}."
            return Confusion("other_entity", message, noted_with(case, other.cited, item) or other.cited)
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
    if not case.turns:
        found = f"; it stands in {source}" if seen else ""
        message = f"{shown} is not in the gold{found}. To trace it further, load the turns."
        return Confusion("unexplained", message, seen[:4])
    stating = turns_stating(trajectory, item.sought)
    if seen and not stating:
        return Confusion("not_in_trajectory", f"No turn holds {shown}; it comes from {source}.", seen[:4])
    if seen:
        return Confusion("unexplained", f"{shown} is not in the gold; it stands in {source}.", seen[:4])
    if occurs := stating or trajectory.entities.get(item.name or ""):
        return Confusion("unexplained", f"{shown} is not in the gold; it occurs in {case.named(occurs)}.", occurs[:4])
    for gold in case.grade.match.omitted:
        if len(gold.sought) > 3 and OSA.distance(gold.sought, item.sought) == 1:
            return Confusion("not_in_trajectory", f"No turn holds {shown}; it is one character off {gold.text}.")
    return Confusion("not_in_trajectory", f"No turn holds {shown}.")


def _repeats(text: str, question: str) -> bool:
    """A stretch of the question, or a sentence that is made of its words but for one."""
    is_stretch = len(text) > 3 and name_key(text) in name_key(question)
    return is_stretch or (len(terms(text)) > 4 and len(terms(text) - terms(question)) <= 1)


def _is_name_or_number(item: Item) -> bool:
    if item.value is not None or item.name is not None:
        return True
    parts = item.text.split()
    if len(parts) > _MOST_WORDS_IN_A_NAME or re.search(r":|^not |^[^(]*\)|[a-z][.!?] ", item.text):
        return False
    return len(parts) <= 3 or parts[-1][0].isupper() or parts[-1][0] == "("
