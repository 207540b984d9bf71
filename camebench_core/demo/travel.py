"""A trip planned over interleaved days, with places that recur and decisions that change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from random import Random
from typing import TypeVar

from camebench_core.demo import travel_words as words
from camebench_core.demo.script import Prose, Script, random_id
from camebench_core.text.plans import MEALS, PLAN_PHRASES, SLOTS

_TURNS_PER_DAY = 115
_MOST_DAYS = 50
_TURNS_PER_MOVE = 3.3
Part = TypeVar("Part")


@dataclass(frozen=True)
class Place:
    name: str
    kind: str
    price: str
    rating: str


@dataclass(frozen=True)
class Move:
    """What the user does next; the agent's replies complete the step."""

    action: str
    day: int
    slot: str = ""
    places: tuple[Place, ...] = ()
    topic: str = ""


@dataclass
class SlotHistory:
    proposals: dict[Place, str] = field(default_factory=dict)
    decisions: list[tuple[Place, str]] = field(default_factory=list)

    def evidence(self, decisions: Sequence[tuple[Place, str]]) -> list[str]:
        return [turn_id for place, decided in decisions for turn_id in (self.proposals[place], decided)]


def write_trip(random: Random, turns: int, questions: int) -> Script:
    days = max(2, min(_MOST_DAYS, turns // _TURNS_PER_DAY))
    places = _places(random, days)
    moves = _interleave_days(
        random, [_plan_day(random, day, places, round(turns / days / _TURNS_PER_MOVE)) for day in range(1, days + 1)]
    )
    replies = [1] * len(moves)
    for index in random.sample(list(range(len(moves))) * 3, turns - 2 * len(moves)):
        replies[index] += 1
    writer = _Writer(random)
    for move, count in zip(moves, replies, strict=True):
        writer.write(move, count)
    writer.ask_questions(days)
    writer.script.keep_questions(random, questions)
    return writer.script


def _kind(slot: str) -> str:
    return "restaurant" if slot in MEALS else slot


def _places(random: Random, days: int) -> dict[str, list[Place]]:
    """Few enough that the same place comes up on several days."""
    sizes = {"hotel": 3 + days * 2 // 3, "restaurant": 6 + days * 2, "attraction": 3 + days}
    names = iter(random.sample(list(product(words.FIRST_WORDS, words.SECOND_WORDS)), sum(sizes.values())))
    return {
        kind: [
            Place(
                f"{' '.join(next(names))} {random.choice(words.LAST_WORDS[kind])}",
                kind,
                f"${random.uniform(*words.PRICES[kind]):.2f}",
                f"{random.uniform(2, 5):.1f}",
            )
            for _ in range(size)
        ]
        for kind, size in sizes.items()
    }


def _plan_day(random: Random, day: int, places: dict[str, list[Place]], budget: int) -> list[Move]:
    threads = []
    for slot in SLOTS:
        pool = places[_kind(slot)]
        candidates = random.sample(pool, min(len(pool), random.randint(2, 3) + (2 if budget > 100 else 0)))
        chosen = random.sample(candidates, 2 if random.random() < 0.35 else 1)
        talk = []
        for _ in range(max(2, budget // len(SLOTS) - len(candidates) - len(chosen) - 1)):
            if random.random() < 0.25:
                talk.append(Move("COMPARE", day, slot, tuple(random.sample(candidates, 2))))
            else:
                topic = random.choices(list(words.ASK), (4, 4, 1, 1))[0]
                talk.append(Move("INQUIRE", day, slot, (random.choice(candidates),), topic))
        proposals = [Move("PROPOSE", day, slot, (place,)) for place in candidates]
        first, *changes = (Move("DECIDE", day, slot, (place,)) for place in chosen)
        cut = len(talk) - len(changes)
        threads.append([*proposals, *talk[:cut], first, *talk[cut:], *changes])
    return _shuffle_together(random, threads)


def _shuffle_together(random: Random, threads: Sequence[Sequence[Part]]) -> list[Part]:
    """Mixes the threads and keeps the order within each."""
    order = [index for index, thread in enumerate(threads) for _ in thread]
    random.shuffle(order)
    remaining = [iter(thread) for thread in threads]
    return [next(remaining[index]) for index in order]


def _interleave_days(random: Random, days: list[list[Move]]) -> list[Move]:
    sittings = []
    for number, plan in enumerate(days):
        edges = [0, *(len(plan) * part // 3 + random.randint(-2, 2) for part in (1, 2)), len(plan)]
        when = float(number)
        for start, stop in pairwise(edges):
            sittings.append((when, plan[start:stop]))
            when += random.uniform(1.05, 1.6 + len(days) / 8)
    moves: list[Move] = []
    for _, sitting in sorted(sittings, key=lambda pair: pair[0]):
        if not moves or moves[-1].day != sitting[0].day:
            moves.append(Move("SET_DAY", sitting[0].day))
        moves += sitting
    return moves


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.prose = Prose(random, words.PHRASES)
        self.script = Script(f"trip-{random_id(random)}", seconds_per_turn=17)
        self.slots: dict[tuple[int, str], SlotHistory] = defaultdict(SlotHistory)
        self.facts: dict[tuple[Place, str], list[str]] = {}
        self.days_visited: list[int] = []

    def write(self, move: Move, replies: int) -> None:
        opening, reply = self._lines(move)
        filler = words.COLOUR if move.places else words.SMALL_TALK
        sentences = [
            self.prose.paragraph(filler, self.random.randint(5, 9) if move.places else 2) for _ in range(replies)
        ]
        labels = (move.action, [place.name for place in move.places], f"day-{move.day}")
        opened = self.script.say("user", opening, *labels)
        answered = self.script.say("travel_agent", f"{reply} {sentences[0]}", *labels)
        for text in sentences[1:]:
            self.script.say("travel_agent", text, *labels)
        if move.action == "PROPOSE":
            self.slots[move.day, move.slot].proposals[move.places[0]] = opened
        elif move.action == "DECIDE":
            self.slots[move.day, move.slot].decisions.append((move.places[0], opened))
        elif move.topic in ("price", "rating"):
            self.facts.setdefault((move.places[0], move.topic), [opened, answered])

    def _lines(self, move: Move) -> tuple[str, str]:
        line, chance = self.prose.line, self.random.random()
        if move.action == "SET_DAY":
            returning = self.days_visited[-2:-1] == [move.day] and chance < 0.15
            self.days_visited.append(move.day)
            asked, replied = (words.RETURN, words.RETURN_REPLY) if returning else (words.FOCUS, words.FOCUS_REPLY)
            return line(asked, day=str(move.day)), line(replied, day=str(move.day))
        place = move.places[0]
        if move.action == "PROPOSE":
            templates = words.PROPOSE_VAGUELY if chance < 0.1 and move.slot not in MEALS else words.PROPOSE[place.kind]
            return line(templates, name=place.name, slot=move.slot), line(words.PROPOSE_REPLY)
        it, *others = (self._pointer(move, each) for each in move.places)
        if move.action == "COMPARE":
            return line(words.COMPARE, it=it, other=others[0]), line(words.COMPARE_REPLY)
        if move.action == "INQUIRE":
            return line(words.ASK[move.topic], it=it), line(
                words.ANSWER[move.topic], price=place.price, rating=place.rating
            )
        return line(words.CHANGE if self.slots[move.day, move.slot].decisions else words.DECIDE, it=it), line(
            words.DECIDE_REPLY
        )

    def _pointer(self, move: Move, place: Place) -> str:
        purpose = f" for {move.slot}" if move.slot in MEALS else ""
        if self.random.random() < 0.25:
            return place.name + purpose
        ordinal = words.ORDINALS[list(self.slots[move.day, move.slot].proposals).index(place)]
        return f"the {ordinal} {place.kind} I raised{purpose}"

    def ask_questions(self, days: int) -> None:
        ask = self.script.ask
        for (day, slot), history in sorted(self.slots.items(), key=lambda pair: (pair[0][0], SLOTS.index(pair[0][1]))):
            kind, what = _kind(slot), f"{slot} on day {day}" if slot in MEALS else f"day {day}"
            decisions = history.decisions
            ask(
                f"day{day}-{slot}-final",
                1,
                f"Which {kind} did the user settle on for {what}?",
                decisions[-1][0].name,
                history.evidence(decisions[-1:]),
            )
            earliest, raised_in = next(iter(history.proposals.items()))
            ask(
                f"day{day}-{slot}-earliest", 3, f"Which {kind} came up earliest for {what}?", earliest.name, [raised_in]
            )
            chosen = ", ".join(place.name for place, _ in decisions)
            ask(
                f"day{day}-{slot}-ever",
                1,
                f"Name every {kind} that was chosen at some point for {what}.",
                chosen,
                history.evidence(decisions),
            )
            raised = ", ".join(sorted(place.name for place in history.proposals))
            ask(
                f"day{day}-{slot}-raised",
                3,
                f"Which {kind}s came up as options for {what}?",
                raised,
                list(history.proposals.values()),
            )
        for (place, topic), turn_ids in self.facts.items():
            ask(
                f"{topic}-{place.name}", 2, f"What {topic} was given for {place.name}?", getattr(place, topic), turn_ids
            )
        for day in range(1, days + 1):
            histories = [self.slots[day, slot] for slot in SLOTS]
            plan = "; ".join(
                f"{PLAN_PHRASES[slot]} {history.decisions[-1][0].name}"
                for slot, history in zip(SLOTS, histories, strict=True)
            )
            form = "; ".join(f"{phrase} …" for phrase in PLAN_PHRASES.values())
            cited = [turn_id for history in histories for turn_id in history.evidence(history.decisions[-1:])]
            ask(f"day{day}-plan", 4, f"Give the whole plan for day {day}, in the form: {form}", plan, cited)
