"""A question's evidence: which turns support its gold, where they lie, and what resembles them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from camebench_core.answers.items import gold_items, lexicon
from camebench_core.caching import derived
from camebench_core.domains import travel
from camebench_core.explore.search import turns_stating
from camebench_core.model import DEBATE, Question, Trajectory, Turn
from camebench_core.scoring import Item
from camebench_core.text.item_search import finder
from camebench_core.text.plans import UNKNOWN_SLOT
from camebench_core.text.words import fold, natural_key


class LookAlike(NamedTuple):
    entity: str
    relation: str
    turn: int


@dataclass(frozen=True, eq=False)
class Evidence:
    """Turns are given by position."""

    trajectory: Trajectory
    question: Question

    @cached_property
    def cited(self) -> list[int]:
        return self.trajectory.positions(self.question.answer_turn_ids)

    @cached_property
    def turns(self) -> list[Turn]:
        return [self.trajectory.turns[index] for index in self.cited] if self.trajectory.turns else []

    @cached_property
    def gold(self) -> tuple[Item, ...]:
        return gold_items(self.question, self.trajectory) if self.question.listed_gold else ()

    @cached_property
    def partitions(self) -> list[str]:
        return sorted({name for turn in self.turns for name in turn.partitions}, key=natural_key)

    @cached_property
    def asks_value(self) -> bool:
        return bool(self.gold) and all(item.value is not None for item in self.gold)

    @cached_property
    def subject(self) -> str | None:
        """The entity whose price, rating or other value is asked for."""
        if not self.asks_value:
            return None
        named = {mention.name for mention in lexicon(self.trajectory).mentions(self.question.text, typos=False)}
        named = named or {name for turn in self.turns for name in turn.entities}
        return named.pop() if len(named) == 1 else None

    @property
    def distance(self) -> int | None:
        """How many turns follow the earliest answer turn: all questions are asked at the end."""
        return len(self.trajectory.turn_ids) - 1 - self.cited[0] if self.cited else None

    @property
    def spread(self) -> int | None:
        return self.cited[-1] - self.cited[0] + 1 if self.cited else None

    @cached_property
    def _stated(self) -> Mapping[Item, list[int]]:
        """The cited turns that state each item or, failing those, the turns of the same steps that do."""
        turns = self.trajectory.turns
        if not turns:
            return {}
        steps = dict.fromkeys(self.trajectory.step_at[index] for index in self.cited)
        around = [index for step in steps for index in range(step.start, step.stop)]
        texts = {index: (turns[index].text, fold(turns[index].text)) for index in around}

        def stating(item: Item, positions: list[int]) -> list[int]:
            sought = finder(item.sought)
            return [index for index in positions if sought.is_in(*texts[index])]

        return {item: stating(item, self.cited) or stating(item, around) for item in self.gold}

    def support(self, item: Item) -> list[int]:
        """The supporting turns of one gold item; all answer turns where labels and text don't tell them apart."""
        stated = self._stated.get(item, [])
        labelled = [index for index in self.cited if item.name in entities_at(self.trajectory, index)]
        if item.value is not None and stated and stated[0] not in self.cited:
            return stated
        is_told_apart = len(self.gold) > 1 and (stated or labelled)
        return sorted({*stated, *(labelled if is_told_apart else self.cited)})

    def stating(self, item: Item) -> list[int]:
        return self._stated.get(item, [])

    @cached_property
    def supporting(self) -> list[int]:
        """The answer turns or, where none of those states the gold, the turns of the same step that do."""
        stated = {index for turns in self._stated.values() for index in turns}
        return sorted(stated) if stated and stated.isdisjoint(self.cited) else sorted({*self.cited, *stated})

    @cached_property
    def uncited(self) -> dict[Item, Sequence[int]]:
        """The gold items that none of the cited turns states, each with the turns that do."""
        return {
            item: stated or turns_stating(self.trajectory, item.sought)
            for item, stated in self._stated.items()
            if not any(index in self.cited for index in stated)
        }

    @cached_property
    def entities(self) -> list[str]:
        """What the question is about: its subject, or the names in its gold."""
        return [self.subject] if self.subject else list(dict.fromkeys(item.name for item in self.gold if item.name))

    @cached_property
    def slot(self) -> str:
        """The one slot that the question is about, if it has one."""
        if self.trajectory.domain == DEBATE or not self.gold or any(item.slot for item in self.gold):
            return UNKNOWN_SLOT
        if not self.asks_value and (asked := travel.slot_asked(self.question.text)):
            return asked
        known = slots_of_entities(self.trajectory)
        slots = {
            slot
            for name in self.entities
            for partition, slot in known.get(name, ())
            if not partition or partition in self.partitions
        }
        return slots.pop() if len(slots) == 1 else UNKNOWN_SLOT

    def look_alikes(self) -> list[LookAlike]:
        """The same entities in other partitions or under other speakers and actions, then their rivals."""
        turns = self.trajectory.turns
        found: dict[tuple[str, str], LookAlike] = {}
        cited = {_setting(turn) for turn in self.turns}
        for name in self.entities:
            for index in self.trajectory.entities.get(name, ()):
                if (setting := _setting(turns[index])) not in cited:
                    found.setdefault((name, setting), LookAlike(name, f"also in {setting}", index))
        slots = {self.slot, *(item.slot for item in self.gold)} - {UNKNOWN_SLOT}
        for partition in self.partitions:
            for rival in travel.candidates(self.trajectory).get(partition, ()):
                if rival.entity not in self.entities and (rival.slot in slots or not slots):
                    relation = " ".join(filter(None, ("rival", rival.slot, "in", partition)))
                    found.setdefault((rival.entity, relation), LookAlike(rival.entity, relation, rival.raised))
        if not self.partitions:
            golds = {item.name for other in evidence_by_question(self.trajectory).values() for item in other.gold}
            for name, positions in self.trajectory.entities.items():
                if name in golds and name not in self.entities:
                    found[name, ""] = LookAlike(name, f"rival, in {_setting(turns[positions[0]])}", positions[0])
        return list(found.values())


def _setting(turn: Turn) -> str:
    return ", ".join(turn.partitions) or f"{turn.role}’s {turn.action or 'turn'}"


@derived
def evidence_by_question(trajectory: Trajectory) -> Mapping[str, Evidence]:
    return {question.id: Evidence(trajectory, question) for question in trajectory.questions}


def evidence_of(trajectory: Trajectory, question: Question) -> Evidence:
    return evidence_by_question(trajectory)[question.id]


@derived
def questions_by_turn(trajectory: Trajectory) -> Mapping[str, list[Question]]:
    found: dict[str, list[Question]] = {}
    for question in trajectory.questions:
        for turn_id in question.answer_turn_ids:
            found.setdefault(turn_id, []).append(question)
    return found


def entities_at(trajectory: Trajectory, position: int) -> tuple[str, ...]:
    """A turn's entities or, without the turn, those that every question citing it is about."""
    if trajectory.turns:
        return trajectory.turns[position].entities
    citing = questions_by_turn(trajectory).get(trajectory.turn_ids[position], ())
    about = [entities for question in citing if (entities := evidence_of(trajectory, question).entities)]
    return tuple(name for name in about[0] if all(name in entities for entities in about)) if about else ()


@derived
def slots_of_entities(trajectory: Trajectory) -> Mapping[str, set[tuple[str, str]]]:
    """Each entity's partitions and slots: from the turns or, without them, from the questions that it answers."""
    found: dict[str, set[tuple[str, str]]] = {}
    for candidates in travel.candidates(trajectory).values():
        for candidate in candidates:
            found.setdefault(candidate.entity, set()).add((candidate.partition, candidate.slot))
    for other in () if trajectory.turns else evidence_by_question(trajectory).values():
        for item in other.gold:
            if item.name and (slot := item.slot or travel.slot_asked(other.question.text)):
                found.setdefault(item.name, set()).add(("", slot))
    return found
