"""An invented LoCoMo and LongMemEval, and one system's results on them, to be written in any shape."""

import json
import random
from dataclasses import dataclass
from functools import cache

from tests.support.builders import benchmark_of

PEOPLE = {"conv-7": "Orla", "conv-12": "Bram", "conv-30": "Tova"}
DEEDS = ["paint", "plant", "borrow", "mend", "sell", "find", "lose", "draw", "bake", "carve", "rent", "order"]
THINGS = [
    "ferry",
    "quince",
    "oboe",
    "lantern",
    "kayak",
    "saddle",
    "compass",
    "teapot",
    "loom",
    "sledge",
    "anvil",
    "kite",
]
COLOURS = ["teal", "amber", "crimson", "silver", "violet"]
CATEGORIES = {1: "multi_hop", 2: "temporal", 3: "open_domain", 4: "single_hop"}
LONGMEMEVAL_TYPES = ["single-session-user", "multi-session", "knowledge-update", "temporal-reasoning"]


@dataclass(frozen=True)
class Outcome:
    conversation: str
    position: int
    """Of its conversation."""
    index: int
    question: str
    gold: str
    category: int
    turn: str
    session: int
    answer: str
    right: bool
    found: bool
    """Whether retrieval found its turn."""
    f1: float
    notes: tuple[str, ...]

    @property
    def id(self):
        """In LongMemEval."""
        return f"{self.position}a{self.index:02}f3c9"

    @property
    def type(self):
        return LONGMEMEVAL_TYPES[self.category - 1]

    @property
    def label(self):
        return "CORRECT" if self.right else "WRONG"

    @property
    def retrieved(self):
        other = f"D{self.session % 4 + 1}:1"
        return [other, self.turn] if self.found else [other]

    @property
    def memories(self):
        return [{"memory": note, "timestamp": "2:00 pm on 4 April, 2021", "score": 0.9} for note in self.notes]


@cache
def outcomes():
    draw = random.Random(3)
    found = []
    for position, (name, person) in enumerate(PEOPLE.items()):
        for index, deed in enumerate(DEEDS):
            gold = f"{draw.choice(COLOURS)} {THINGS[(index + position) % 12]}"
            right = draw.random() < 0.65
            said = gold if right else f"brass {THINGS[(index + position + 5) % 12]}"
            answer = said if index % 4 == 0 else f"{person} chose to {deed} a {said} that spring."
            notes = tuple(f"{person} spoke at length about the {thing} in town" for thing in draw.sample(THINGS, 3))
            session = index // 3 + 1
            found.append(
                Outcome(
                    *(name, position, index, f"What did {person} {deed} in spring?", gold, draw.randint(1, 4)),
                    *(f"D{session}:{index % 3 + 1}", session, answer, right, draw.random() < 0.5),
                    *(round(draw.uniform(0.3, 0.9) if right else draw.uniform(0, 0.2), 3), notes),
                )
            )
    return tuple(found)


def grouped(write, key=lambda outcome: str(outcome.position)):
    groups = {}
    for outcome in outcomes():
        groups.setdefault(key(outcome), []).append(write(outcome))
    return groups


def listed(write):
    return [write(outcome) for outcome in outcomes()]


def mean(value):
    return sum(listed(value)) / len(outcomes())


def locomo_records():
    records = []
    for name, own in grouped(lambda each: each, lambda each: each.conversation).items():
        conversation = {}
        for each in own:
            turn = {"speaker": PEOPLE[name], "dia_id": each.turn, "text": f"I got a {each.gold}."}
            conversation.setdefault(f"session_{each.session}", []).append(turn)
        qa = [{"question": o.question, "answer": o.gold, "evidence": [o.turn], "category": o.category} for o in own]
        records.append({"sample_id": name, "conversation": conversation, "qa": qa})
    return records


def longmemeval_item(outcome):
    sessions = [f"filler_{outcome.index}", f"answer_{outcome.id}_1"]
    said = [{"role": "user", "content": f"I got a {outcome.gold}.", "has_answer": True}]
    return {
        "question_id": outcome.id,
        "question_type": outcome.type,
        "question": outcome.question,
        "answer": outcome.gold,
        "question_date": "2021/05/01 (Sat) 10:00",
        "haystack_dates": ["2021/04/01 (Thu) 10:00"] * 2,
        "haystack_session_ids": sessions,
        "haystack_sessions": [
            [{"role": "user", "content": "Any news?"}],
            [*said, {"role": "assistant", "content": "Oh."}],
        ],
        "answer_session_ids": sessions[1:],
    }


@cache
def locomo():
    return benchmark_of({"locomo.json": json.dumps(locomo_records()).encode()})


@cache
def longmemeval():
    return benchmark_of({"longmemeval.json": json.dumps(listed(longmemeval_item)).encode()})


def files(document=None, **more):
    named = {"run.json": document} if document is not None else {}
    named |= {f"out/{name}.json": each for name, each in more.items()}
    return {name: each if isinstance(each, bytes) else json.dumps(each).encode() for name, each in named.items()}
