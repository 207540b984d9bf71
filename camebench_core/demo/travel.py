"""A trip planned over interleaved days, with places that recur and decisions that change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from random import Random

from camebench_core.demo import travel_words as words
from camebench_core.demo.cues import plan_of
from camebench_core.demo.script import Prose, Script, random_id
from camebench_core.text.plans import MEALS, SLOTS

_TURNS_PER_DAY = 115
_MOST_DAYS = 50
_TURNS_PER_MOVE = 3.3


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
    """The turn in which each place was proposed, and that in which it was chosen."""

    proposals: dict[Place, str] = field(default_factory=dict)
    decisions: dict[Place, str] = field(default_factory=dict)

    @property
    def final(self) -> Place:
        return list(self.decisions)[-1]

    def evidence(self, *chosen: Place) -> list[str]:
        return [turn_id for place in chosen for turn_id in (self.proposals[place], self.decisions[place])]


def write_trip(random: Random, turns: int, questions: int) -> Script:
    days = max(2, min(_MOST_DAYS, turns // _TURNS_PER_DAY))
    places = _places(random, days)
    budget = round(turns / days / _TURNS_PER_MOVE)
    moves = _interleave_days(random, [_plan_day(random, day, places, budget) for day in range(1, days + 1)])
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

    def place(kind: str) -> Place:
        name = " ".join((*next(names), random.choice(words.LAST_WORDS[kind])))
        return Place(name, kind, f"${random.uniform(*words.PRICES[kind]):.2f}", f"{random.uniform(2, 5):.1f}")

    return {kind: [place(kind) for _ in range(size)] for kind, size in sizes.items()}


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


def _shuffle_together(random: Random, threads: Sequence[Sequence[Move]]) -> list[Move]:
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
        labels = (move.action, [place.name for place in move.places], f"day-{move.day}")
        opened = self.script.say("user", opening, *labels)
        answered = self.script.say("travel_agent", f"{reply} {self._filler(move)}", *labels)
        for _ in range(replies - 1):
            self.script.say("travel_agent", self._filler(move), *labels)
        if move.action == "PROPOSE":
            self.slots[move.day, move.slot].proposals[move.places[0]] = opened
        elif move.action == "DECIDE":
            self.slots[move.day, move.slot].decisions[move.places[0]] = opened
        elif move.topic in ("price", "rating"):
            self.facts.setdefault((move.places[0], move.topic), [opened, answered])

    def _filler(self, move: Move) -> str:
        if move.places:
            return self.prose.paragraph(words.COLOUR, self.random.randint(5, 9))
        return self.prose.paragraph(words.SMALL_TALK, 2)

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
            asked, replied = words.ASK[move.topic], words.ANSWER[move.topic]
            return line(asked, it=it), line(replied, price=place.price, rating=place.rating)
        templates = words.CHANGE if self.slots[move.day, move.slot].decisions else words.DECIDE
        return line(templates, it=it), line(words.DECIDE_REPLY)

    def _pointer(self, move: Move, place: Place) -> str:
        purpose = f" for {move.slot}" if move.slot in MEALS else ""
        if self.random.random() < 0.25:
            return place.name + purpose
        ordinal = words.ORDINALS[list(self.slots[move.day, move.slot].proposals).index(place)]
        return f"the {ordinal} {place.kind} I raised{purpose}"

    def ask_questions(self, days: int) -> None:
        for day, slot in product(range(1, days + 1), SLOTS):
            self._ask_about(day, slot)
        for (place, topic), turn_ids in self.facts.items():
            text = f"What {topic} was given for {place.name}?"
            self.script.ask(f"{topic}-{place.name}", 2, text, getattr(place, topic), turn_ids)
        form = plan_of(dict.fromkeys(SLOTS, "…"))
        for day in range(1, days + 1):
            histories = {slot: self.slots[day, slot] for slot in SLOTS}
            plan = plan_of({slot: history.final.name for slot, history in histories.items()})
            cited = [turn_id for history in histories.values() for turn_id in history.evidence(history.final)]
            self.script.ask(f"day{day}-plan", 4, f"Give the whole plan for day {day}, in the form: {form}", plan, cited)

    def _ask_about(self, day: int, slot: str) -> None:
        def ask(name: str, question_type: int, text: str, gold: list[str], cited: list[str]) -> None:
            self.script.ask(f"day{day}-{slot}-{name}", question_type, text, ", ".join(gold), cited)

        history, kind = self.slots[day, slot], _kind(slot)
        what = f"{slot} on day {day}" if slot in MEALS else f"day {day}"
        raised, raised_in = [place.name for place in history.proposals], list(history.proposals.values())
        chosen, chosen_in = [place.name for place in history.decisions], history.evidence(*history.decisions)
        ask("final", 1, f"Which {kind} did the user settle on for {what}?", chosen[-1:], chosen_in[-2:])
        ask("earliest", 3, f"Which {kind} came up earliest for {what}?", raised[:1], raised_in[:1])
        ask("ever", 1, f"Name every {kind} that was chosen at some point for {what}.", chosen, chosen_in)
        ask("raised", 3, f"Which {kind}s came up as options for {what}?", sorted(raised), raised_in)
