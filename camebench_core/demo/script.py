"""A dialogue being written, in the files' own format."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from operator import itemgetter
from random import Random
from typing import Any

from camebench_core.multimap import multimap

_START = datetime(2031, 4, 12, 9, 0)


def random_id(random: Random) -> str:
    return str(uuid.UUID(int=random.getrandbits(128), version=4))


@dataclass
class Script:
    id: str
    seconds_per_turn: int
    turns: list[dict[str, Any]] = field(default_factory=list)
    questions: list[dict[str, Any]] = field(default_factory=list)

    def say(self, role: str, text: str, action: str, objects: Sequence[str] = (), partition: str = "") -> str:
        """Adds a turn and returns its id."""
        time = _START + timedelta(seconds=self.seconds_per_turn * len(self.turns))
        turn_id = f"{self.id}-turn-{len(self.turns) + 1}"
        self.turns.append(
            {
                "id": turn_id,
                "role": role,
                "content": f"{text} ----TIMESTAMP: {time.isoformat(timespec='minutes')}",
                "partition": [self.id, *filter(None, [partition])],
                "action": action,
                "action_object": ", ".join(objects),
            }
        )
        return turn_id

    def ask(self, question_id: str, kind: int, text: str, gold: str, answer_turn_ids: Sequence[str]) -> None:
        self.questions.append(
            {
                "id": question_id,
                "type": f"type_{kind}",
                "content": text,
                "answer": {"free_form_answer": gold},
                "answer_turn_ids": list(dict.fromkeys(answer_turn_ids)),
                "answer_type": "ANSWER_TYPE_FREEFORM",
            }
        )

    def keep_questions(self, random: Random, count: int) -> None:
        """Keeps a sample in which each type has about its share, and at least one question."""
        ranked: list[tuple[float, int]] = []
        for _, own in sorted(multimap((each["type"], index) for index, each in enumerate(self.questions)).items()):
            ranked += [(rank / len(own), index) for rank, index in enumerate(random.sample(own, len(own)))]
        kept = [self.questions[index] for index in sorted(index for _, index in sorted(ranked)[:count])]
        haystack = [turn["id"] for turn in self.turns]
        self.questions = [{**each, "question_turn_ids": haystack} for each in sorted(kept, key=itemgetter("type"))]


class Prose:
    """Fills templates such as "The {feature} is {praise}" from lists of phrases."""

    def __init__(self, random: Random, phrases: dict[str, Sequence[str]]) -> None:
        self._random = random
        self._phrases = phrases

    def __getitem__(self, name: str) -> str:
        return self._random.choice(self._phrases[name])

    def line(self, templates: Sequence[str], **given: str) -> str:
        template = self._random.choice(templates)
        for name, value in given.items():
            template = template.replace(f"{{{name}}}", value)
        text = template.format_map(self)
        return text[0].upper() + text[1:]

    def paragraph(self, templates: Sequence[str], sentences: int, **given: str) -> str:
        return " ".join(self.line([template], **given) for template in self._random.sample(templates, sentences))
