"""What a free-text question needs: the parts of its gold, and the turns that state each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.turn_index import turn_index
from camebench_core.diagnosis.terms import terms
from camebench_core.explore.evidence import Evidence, evidence_of
from camebench_core.model import Question, Trajectory
from camebench_core.text.dates import Period, day_of, durations_in, fits, periods_meant, time_named

_BETWEEN_ITEMS = re.compile(r"(?<!\d),|,(?!\d)|;| and | & ")
_ASKS_TIME = re.compile(
    r"\bwhen (?:did|do|does|was|were|is|are|will|has|have|had)\b|^\W*when\b[^,]*$"
    r"|\b(?:what|which) (?:date|day|week|month|year)\b",
    re.I,
)
_ASKS_COUNT = re.compile(r"\bhow (?:many|much|long|often|old)\b", re.I)
_ASKS_TIME_SPAN = re.compile(r"\bhow (?:long|many (?:days|weeks|months|years))\b", re.I)
_IS_OPINION = re.compile(r"\W*(?:(?:most )?likely|probably|presumably|yes|no|somewhat|the user would)\b", re.I)
_MOST_WORDS_IN_AN_ITEM = 6
_MOST_STATING = 3


@dataclass(frozen=True)
class Fact:
    """One part of the gold."""

    text: str
    terms: frozenset[str]
    """Without those that the question gives away."""
    turns: tuple[int, ...]
    """The turns that state it, of which any will do. None do where it has to be inferred or counted."""
    detail: frozenset[str]
    """Those of its terms that these turns use."""


class Needs:
    def __init__(self, trajectory: Trajectory, question: Question) -> None:
        self.trajectory, self.question, self.gold = trajectory, question, question.gold or ""
        self.cited = evidence_of(trajectory, question).cited
        self.subjects = terms(question.text) & terms(" ".join(trajectory.roles))
        """The terms of the speakers whom the question names."""
        self.topic = terms(question.text) - self.subjects
        self.asks_count = bool(_ASKS_COUNT.search(question.text))
        self.asks_time_span = bool(_ASKS_TIME_SPAN.search(question.text))
        self.is_opinion = bool(_IS_OPINION.match(self.gold))

    @cached_property
    def when(self) -> Period | None:
        """The gold, where a date is asked for."""
        if not _ASKS_TIME.search(self.question.text):
            return None
        said = self.trajectory.turns[self.cited[0]].time if self.cited and self.trajectory.turns else None
        periods = periods_meant(self.gold, said)
        return Period(min(periods).first, max(periods).last) if periods else None

    @cached_property
    def parts(self) -> Mapping[str, frozenset[str]]:
        """A list's items, or else the whole gold, each with its terms."""
        gold, asked = self.gold, terms(self.question.text)
        if self.asks_count and (counted := terms(first := gold.partition(". ")[0])) & _numbers(gold):
            return {first: counted - asked or counted}
        items = [item.strip(" .\"'") for item in _BETWEEN_ITEMS.split(gold)]
        longest = _MOST_WORDS_IN_AN_ITEM * (2 if len(self.cited) > 2 else 1)  # items gathered from several turns
        is_list = not self.is_opinion and all(len(item.split()) <= longest for item in items)
        found = {item: terms(item) - asked for item in (items if is_list else [gold])}
        return {item: own for item, own in found.items() if own} or {gold: terms(gold)}

    @cached_property
    def facts(self) -> list[Fact]:
        if self.when:
            return [Fact(self.gold, frozenset(), self._dating(self.when), frozenset())]
        return [self._fact(text, own) for text, own in self.parts.items()]

    @cached_property
    def uncited(self) -> list[Fact]:
        """The facts that only turns state which the benchmark doesn't cite."""
        if self.question.expects_abstention or not self.trajectory.turns:
            return []
        return [fact for fact in self.facts if fact.turns and fact.turns[0] not in self.cited]

    @cached_property
    def turns(self) -> list[int]:
        """The answer turns, and the uncited ones that state the gold; only those where no answer turn states any."""
        uncited = {fact.turns[0] for fact in self.uncited}
        return sorted(uncited if uncited and len(self.uncited) == len(self.facts) else {*self.cited, *uncited})

    def is_on_topic(self, position: int) -> bool:
        """Whether a turn has most of the question's terms."""
        return 2 * len(self.topic & terms(self.trajectory.turns[position].text)) > len(self.topic)

    def _dating(self, gold: Period) -> tuple[int, ...]:
        """The answer turns that put the event at the gold's time, else a turn beside them that does."""
        turns = self.trajectory.turns
        cited = {position: said for position in self.cited if turns and (said := turns[position].time)}
        decisive = [position for position, said in cited.items() if time_named(turns[position].text, said, gold)]
        if decisive := decisive or [position for position, said in cited.items() if not day_of(said).gap(gold)]:
            return tuple(decisive)
        for position, said in cited.items():
            for near in (position + 1, position - 1, position + 2, position - 2):
                named = 0 <= near < len(turns) and turns[near].time == said and time_named(turns[near].text, said, gold)
                if named and fits(named, gold) and not durations_in(turns[position].text):
                    return (near,)
        return tuple(cited)

    def _fact(self, text: str, own: frozenset[str]) -> Fact:
        if self.is_opinion or not self.trajectory.turns:
            return Fact(text, own, (), frozenset())
        held = {position: own & terms(self.trajectory.turns[position].text) for position in self.cited}
        most = max(map(len, held.values()), default=0)
        if self.asks_count and not any(_numbers(text) <= self._counts_at(position) for position in held):
            most = 0
        if not most and (elsewhere := self._stating_uncited(own)):
            return Fact(text, own, elsewhere, own)
        if not most or most * 4 < len(own):
            return Fact(text, own, (), frozenset())
        turns = tuple(position for position, shared in held.items() if len(shared) == most)
        return Fact(text, own, turns, held[turns[0]])

    def _counts_at(self, position: int) -> set[str]:
        """A turn's numbers that could be the gold: "two weeks ago" counts no dogs, and is no time between events."""
        text = self.trajectory.turns[position].text
        is_duration = self.asks_time_span or durations_in(self.gold)
        unrelated = () if is_duration and "between" not in self.question.text else durations_in(text)
        return _numbers(text).difference(*(_numbers(duration.words) for duration in unrelated))

    def _stating_uncited(self, own: frozenset[str]) -> tuple[int, ...]:
        """Turns with all of a fact's terms that are on the question's topic, or beside an answer turn."""
        if not own or (self.asks_count and len(self.cited) > 1):
            return ()
        index, turns = turn_index(self.trajectory), self.trajectory.turns
        stating = index.holding_all(own - index.names)
        beside = [(position, other) for position in stating for other in self.cited if abs(position - other) <= 2]
        if any(part & index.terms_at(position) for part in self.parts.values() for position in self.cited):
            # The answer turns may say this part in other words, so only their speaker's own can stand in.
            found = [position for position, other in beside if turns[position].role == turns[other].role]
        else:
            found = [position for position, _ in beside] or list(filter(self.is_on_topic, stating))
        return tuple(dict.fromkeys(found)) if len(set(found)) <= _MOST_STATING else ()


def _numbers(text: str) -> set[str]:
    return {term for term in terms(text) if term[0].isdigit()}


@derived
def needs_of(trajectory: Trajectory, question: Question) -> Needs:
    return Needs(trajectory, question)


def uncited_gold(evidence: Evidence) -> dict[str, Sequence[int]]:
    """The parts of the gold that no cited turn states, each with the turns that do.

    A free-text gold is often an inference, so there only a part that some other turn states counts.
    """
    if evidence.question.listed_gold:
        return {item.text: turns for item, turns in evidence.uncited.items()}
    return {fact.text: fact.turns for fact in needs_of(evidence.trajectory, evidence.question).uncited}
