"""Travel planning: slots, decisions and plans. Only the turns' wording tells a slot, so it may stay unknown."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from camebench_core.caching import derived
from camebench_core.model import DEBATE, Step, Trajectory
from camebench_core.multimap import multimap
from camebench_core.text.plans import ATTRACTION, HOTEL, MEALS, UNKNOWN_SLOT

_LABEL_END = r"(?:\s*:|\s+[-–—=])"
PLAN_SLOT = re.compile(
    rf"\b(?:(?P<hotel>stay(?:ing)? (?:at|in)\b:?|(?:stay|hotel|accommodation){_LABEL_END})"
    + "".join(rf"|(?P<{meal}>(?:have |eat )?{meal}(?: at\b:?|{_LABEL_END}))" for meal in MEALS)
    + rf"|(?P<attraction>visit(?:ing)?\b{_LABEL_END}?|(?:attractions?|activit(?:y|ies)){_LABEL_END}))",
    re.I,
)
_SLOT_LAST = re.compile(r"([^,;]{1,120}?) for (breakfast|lunch|dinner)\b", re.I)

_RESTAURANT = "restaurant"
_KIND_CUES = (
    (5, HOTEL, r"hotel i (?:raised|mentioned)"),
    (5, _RESTAURANT, r"restaurant i (?:raised|mentioned)"),
    (3, ATTRACTION, r"activity\b|attraction\b"),
    (2, _RESTAURANT, r"(?:for|as|as the|a|our) (?:breakfast|lunch|dinner)\b"),
    (1, HOTEL, r"hotel\b|accommodation|stay(?:ing)?\b|per night"),
    (1, ATTRACTION, r"visit(?:ing)?\b"),
)
_KIND_CUE = re.compile(r"\b(?:" + "|".join(f"({pattern})" for _, _, pattern in _KIND_CUES) + ")")
_HOTEL_NAME = re.compile(r"\b(?:hotel|resort|inn|lodge|hostel|suites|guesthouse)\b", re.I)
_MEAL_AS_ROLE = re.compile(r"\b(?:for|as|as the) (breakfast|lunch|dinner)\b")
_MEAL = re.compile(r"\b(breakfast|lunch|dinner)\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_ACTIVITY = re.compile(rf"\b(?:([0-9]{{1,2}})(?:st|nd|rd|th)|({'|'.join(_ORDINALS)})) activity")
_ASKED_SLOT = re.compile(r"\b(?:(breakfast|lunch|dinner)|(hotel|accommodation)|(attraction|activit))", re.I)


@dataclass(frozen=True)
class Candidate:
    """An entity that was discussed for one slot of one partition. Turns are positions."""

    entity: str
    partition: str
    slot: str
    raised: int
    decisions: tuple[int, ...]
    replaced_by: tuple[str, int] | None
    """The entity and the turn of the decision that followed this one's last."""

    @property
    def is_final(self) -> bool:
        return bool(self.decisions) and self.replaced_by is None


def is_decision(action: str) -> bool:
    return action.lower() in ("decide", "decision")


@derived
def candidates(trajectory: Trajectory) -> dict[str, list[Candidate]]:
    """Each partition's candidates, in the order they were raised."""
    raised: dict[tuple[str, str, str], int] = {}
    decisions: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    replaced: dict[tuple[str, str, str], tuple[str, int]] = {}
    standing: dict[tuple[str, str, int], tuple[str, ...]] = {}
    for step, entity, slot in _slotted_steps(trajectory):
        for partition in step.partitions or ("",):
            key = (entity, partition, slot)
            raised.setdefault(key, step.start)
            if not is_decision(step.action):
                continue
            decisions[key].append(step.start)
            replaced.pop(key, None)
            if slot:  # with the slot unknown, so is what the decision replaces
                place = (partition, slot, _activity_number(trajectory, step) if slot == ATTRACTION else 0)
                for earlier in set(standing.get(place, ())) - set(step.entities):
                    replaced[earlier, partition, slot] = (entity, step.start)
                standing[place] = step.entities
    for (partition, slot, _), chosen in standing.items():
        for entity in chosen:
            replaced.pop((entity, partition, slot), None)
    found = (Candidate(*key, start, tuple(decisions[key]), replaced.get(key)) for key, start in raised.items())
    return multimap((candidate.partition, candidate) for candidate in found)


def slot_first(plan: str) -> str:
    """Rewrites "A for lunch" as "lunch at A"."""
    if " for " not in plan:
        return plan
    return _SLOT_LAST.sub(lambda hit: hit[0] if PLAN_SLOT.search(hit[1]) else f" {hit[2]} at {hit[1].strip()}", plan)


def slot_asked(question_text: str) -> str:
    """The one slot that a question names."""
    slots = {meal.lower() or (HOTEL if hotel else ATTRACTION) for meal, hotel, _ in _ASKED_SLOT.findall(question_text)}
    return slots.pop() if len(slots) == 1 else UNKNOWN_SLOT


def slot_named(text: str) -> str:
    """The slot that a turn's words alone point to."""
    lowered = text.lower()
    if meal := _MEAL_AS_ROLE.search(lowered):
        return meal[1]
    cues = sorted(_KIND_CUES[(hit.lastindex or 0) - 1][:2] for hit in _KIND_CUE.finditer(lowered))
    weight, kind = cues[-1] if cues else (0, UNKNOWN_SLOT)
    if weight < 3 and _HOTEL_NAME.search(text):
        return HOTEL
    if kind in (_RESTAURANT, UNKNOWN_SLOT):
        return meal[1] if (meal := _MEAL.search(lowered)) else UNKNOWN_SLOT
    return kind


def _slotted_steps(trajectory: Trajectory) -> list[tuple[Step, str, str]]:
    """An entity's kind is voted on by all its steps; a restaurant's meal can differ from step to step."""
    if trajectory.domain == DEBATE:
        return []
    steps = [step for step in trajectory.steps if step.entities]
    openings = [_opening(trajectory, step) for step in steps]
    votes: dict[str, Counter[str]] = {
        name: Counter({HOTEL: 2} if _HOTEL_NAME.search(name) else {}) for name in trajectory.entities
    }
    for step, opening in zip(steps, openings, strict=True):
        for cue in {hit.lastindex or 0 for hit in _KIND_CUE.finditer(opening)}:
            weight, kind, _ = _KIND_CUES[cue - 1]
            for name in step.entities:
                votes[name][kind] += weight
    kinds = {name: _winner(counts) for name, counts in votes.items()}

    stated = [hit[1] if (hit := _MEAL_AS_ROLE.search(text) or _MEAL.search(text)) else "" for text in openings]
    meals: dict[tuple[str, tuple[str, ...]], str] = {}
    for step, meal in zip(reversed(steps), reversed(stated), strict=True):
        meals.update({(name, step.partitions): meal for name in step.entities if meal})
    slotted = []
    for step, meal in zip(steps, stated, strict=True):
        for name in step.entities:
            if meal:
                meals[name, step.partitions] = meal
            slot = meals.get((name, step.partitions), UNKNOWN_SLOT) if kinds[name] == _RESTAURANT else kinds[name]
            slotted.append((step, name, slot))
    return slotted


def _opening(trajectory: Trajectory, step: Step) -> str:
    text = trajectory.turns[step.start].text[:400]
    for name in step.entities:
        text = text.replace(name, "")
    return text.lower()


def _winner(votes: Counter[str]) -> str:
    top = votes.most_common(2)
    return top[0][0] if top and (len(top) == 1 or top[0][1] > top[1][1]) else UNKNOWN_SLOT


def _activity_number(trajectory: Trajectory, step: Step) -> int:
    """A day can have several attractions, and choosing the second doesn't replace the first."""
    hit = _ACTIVITY.search(_opening(trajectory, step))
    return 1 if not hit else int(hit[1]) if hit[1] else _ORDINALS.index(hit[2]) + 1
