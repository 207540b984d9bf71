"""The one model that every benchmark format is read into."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import msgspec

from camebench_core.caching import CacheOwner
from camebench_core.files.sources import fingerprint
from camebench_core.problems import Problem
from camebench_core.scoring import Figure, Match, Prompt, Score, Verdict
from camebench_core.text.names import name_key
from camebench_core.text.words import natural_key

TRAVEL = "travel_planning"
DEBATE = "debate"
SCALES = ("small", "medium", "large")
_NUMBERED = re.compile(r"turn[-_]?([0-9]{1,9})$")


class Turn(msgspec.Struct, frozen=True, gc=False):
    id: str
    role: str
    utf8: bytes
    """The text is held encoded: one curly quote would double a string's size in memory."""
    time: datetime | None = None
    partitions: tuple[str, ...] = ()
    """Without the partition that spans the whole trajectory."""
    action: str = ""
    entities: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.utf8.decode()


class Rules(Protocol):
    """How a benchmark grades its questions. Its module in `formats` gives each question its rules."""

    offline_measure: str
    judged_measure: str
    """What a mean of offline scores, and of a judge's, is called."""
    ids_are_unique: bool
    """Whether an id means one question in the whole benchmark."""

    def listed_gold(self, question: "Question") -> str | None:
        """The gold, where it is a list of names or numbers."""

    def match(self, question: "Question", answer: str | None, trajectory: "Trajectory") -> Match: ...

    def abstained(self, question: "Question", answer: str, match: Match) -> bool: ...

    def flat_score(self, share: float) -> Score:
        """For an answer whose worth is evident, such as an empty one."""

    def offline_score(self, question: "Question", answer: str, match: Match) -> Score: ...

    def prompt(self, question: "Question", answer: str, match: Match) -> Prompt: ...

    def judged(self, match: Match, verdict: Verdict) -> tuple[Score, Match]: ...

    def own_figures(self, scored: "Sequence[tuple[Question, Score]]") -> list[Figure]:
        """What the benchmark reports beside the mean."""


@dataclass(frozen=True)
class Question:
    id: str
    type: str
    text: str
    gold: str | None
    """None where it is not known."""
    rules: Rules
    answer_turn_ids: tuple[str, ...] = ()
    expects_abstention: bool = False
    trap: str = ""
    """A tempting wrong answer that the benchmark names."""
    date: str = ""
    answer_partitions: tuple[str, ...] = ()
    """The sessions that hold the answer, in a benchmark that has sessions."""
    lost_citations: tuple[str, ...] = ()
    """What it cites that is no turn."""

    @property
    def listed_gold(self) -> str | None:
        """None for free text, which tools reword and which has no items."""
        return self.rules.listed_gold(self)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.id, self.text, self.gold or "", *sorted(self.answer_turn_ids)))

    def agrees_with(self, other: "Question") -> bool:
        """Whether these can be one question: any data set may use this id. What is not known can't differ."""
        if self.fingerprint == other.fingerprint:
            return True
        texts = [(self.text, other.text), (self.listed_gold, other.gold)]
        cited = [set(question.answer_turn_ids) for question in (self, other) if question.answer_turn_ids]
        return all(name_key(a) == name_key(b) for a, b in texts if a and b) and (len(cited) < 2 or cited[0] == cited[1])


@dataclass(frozen=True)
class Step:
    """A request and its replies: consecutive turns with the same action, entities and partitions.

    A debater doesn't reply but acts, so in a debate a step has one speaker.
    """

    start: int
    stop: int
    action: str
    entities: tuple[str, ...]
    partitions: tuple[str, ...]
    role: str
    """Who opened it."""


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(CacheOwner):
    """A dialogue and its questions. One that is known only through a run has turn ids but no turns."""

    id: str
    questions: tuple[Question, ...]
    turns: tuple[Turn, ...] = ()
    known_turn_ids: tuple[str, ...] = ()
    domain: str | None = None
    tokens: int | None = None
    scale: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Trajectory {self.id}: {len(self.turns)} turns, {len(self.questions)} questions>"

    @property
    def synthetic(self) -> bool:
        return self.meta.get("synthetic") is True

    @cached_property
    def turn_ids(self) -> tuple[str, ...]:
        return tuple(turn.id for turn in self.turns) or self.known_turn_ids

    @cached_property
    def position(self) -> Mapping[str, int]:
        return {turn_id: index for index, turn_id in enumerate(self.turn_ids)}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What people call each turn: the number its id ends in, a short id itself, or else its place."""
        numbers = [hit[1] for turn_id in self.turn_ids if (hit := _NUMBERED.search(turn_id))]
        if len(set(numbers)) == len(self.turn_ids):
            return tuple(numbers)
        if all(len(turn_id) <= 10 for turn_id in self.turn_ids):
            return self.turn_ids
        return tuple(str(number) for number in range(1, len(self.turn_ids) + 1))

    @cached_property
    def is_numbered(self) -> bool:
        """Whether every label is a number."""
        return all(label.isdecimal() for label in self.labels)

    @cached_property
    def _labelled(self) -> Mapping[str, int]:
        return {label: index for index, label in enumerate(self.labels)}

    def label(self, turn_id: str) -> str:
        return self.labels[self.position[turn_id]] if turn_id in self.position else turn_id

    def locate(self, id_or_label: str) -> int | None:
        index = self.position.get(id_or_label)
        return self._labelled.get(id_or_label) if index is None else index

    def turn(self, turn_id: str) -> Turn | None:
        return self.turns[self.position[turn_id]] if self.turns and turn_id in self.position else None

    def positions(self, turn_ids: tuple[str, ...]) -> list[int]:
        """In the trajectory's order, without the ids that it doesn't know."""
        return sorted(self.position[turn_id] for turn_id in turn_ids if turn_id in self.position)

    @cached_property
    def question(self) -> Mapping[str, Question]:
        return {question.id: question for question in self.questions}

    @cached_property
    def partitions(self) -> Mapping[str, int]:
        """Turns per partition, in natural order."""
        counts = Counter(name for turn in self.turns for name in turn.partitions)
        return {name: counts[name] for name in sorted(counts, key=natural_key)}

    @cached_property
    def actions(self) -> Mapping[str, int]:
        return Counter(turn.action for turn in self.turns if turn.action)

    @cached_property
    def roles(self) -> Mapping[str, int]:
        return Counter(turn.role for turn in self.turns if turn.role)

    @cached_property
    def entities(self) -> Mapping[str, list[int]]:
        """The positions of each entity's turns, entities in the order they were raised."""
        found: dict[str, list[int]] = {}
        for index, turn in enumerate(self.turns):
            for name in turn.entities:
                found.setdefault(name, []).append(index)
        return found

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        turns = self.turns
        keys = [(turn.action, turn.entities, turn.partitions) for turn in turns]

        def asks_again(index: int, opener: str) -> bool:
            """The opener, after a reply, asks a question or says something that is answered in its turn."""
            if turns[index].role != opener or turns[index - 1].role == opener:
                return False
            end = index
            while end < len(turns) and keys[end] == keys[index]:
                if turns[end].role != opener or b"?" in turns[end].utf8:
                    return True
                end += 1
            return False

        starts: list[int] = []
        for index, key in enumerate(keys):
            is_opponent = self.domain == DEBATE and turns[index].role != turns[index - 1].role
            if (
                not index
                or not key[0]
                or key != keys[index - 1]
                or is_opponent
                or asks_again(index, turns[starts[-1]].role)
            ):
                starts.append(index)
        return tuple(
            Step(start, stop, *keys[start], turns[start].role) for start, stop in pairwise([*starts, len(keys)])
        )

    @cached_property
    def step_at(self) -> tuple[Step, ...]:
        """The step of each turn."""
        return tuple(step for step in self.steps for _ in range(step.start, step.stop))

    @cached_property
    def period(self) -> tuple[datetime, datetime] | None:
        times = {turn.time for turn in self.turns if turn.time}
        return (min(times, key=seconds), max(times, key=seconds)) if times else None


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    name: str
    fingerprint: str
    trajectories: Mapping[str, Trajectory]
    problems: tuple[Problem, ...] = ()
    listed_as: str = ""

    def __repr__(self) -> str:
        return f"<Benchmark {self.name}: {len(self.trajectories)} trajectories>"

    @property
    def id(self) -> str:
        """Its name in links and in the workspace."""
        return self.listed_as or self.fingerprint

    @property
    def synthetic(self) -> bool:
        return any(trajectory.synthetic for trajectory in self.trajectories.values())


def seconds(time: datetime) -> float:
    """Seconds since 1970, reading a time without a zone as UTC so that all times compare."""
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def estimate_tokens(characters: int) -> int:
    return round(characters / 5)


def scale_of(tokens: int) -> str:
    return SCALES[(tokens >= 60_000) + (tokens >= 240_000)]
