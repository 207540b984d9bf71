"""What each turn is about, by the turns' own words: the day being planned, and the names that "it" stands for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from camebench_core.domains.travel import slot_named

_DAY = re.compile(r"\b[Dd]ay[ -](\d{1,3})\b")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][^\W\d_]+(?: [A-Z][^\W\d_]+)+")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_REFERENCE = re.compile(
    rf"\b(?:(\d{{1,2}})(?:st|nd|rd|th)|({'|'.join(_ORDINALS)})) "
    r"\w+ (?:I|we|you) (?:raised|mentioned|proposed|suggested)"
)
_OPENING = 400
"""A turn says what it is about in so many characters."""


class Topic(NamedTuple):
    day: int | None
    slot: str
    names: tuple[str, ...]
    introduced_in: tuple[int, ...]
    """The earlier turns that named what this one only refers to."""


def day_in(text: str) -> int | None:
    days = set(_DAY.findall(text))
    return int(days.pop()) if len(days) == 1 else None


def topics(roles: Sequence[str], texts: Sequence[str]) -> list[Topic]:
    """Whoever opens the dialogue sets the topic, and the replies to a turn keep it."""
    found: list[Topic] = []
    raised: dict[tuple[int | None, str], dict[str, int]] = {}
    topic = Topic(None, "", (), ())
    for position, (role, text) in enumerate(zip(roles, texts, strict=True)):
        if role == roles[0]:
            opening = text[:_OPENING]
            day, slot = day_in(opening) or topic.day, slot_named(opening)
            rivals = raised.setdefault((day, slot), {})
            places = [int(digits or _ORDINALS.index(word) + 1) for digits, word in _REFERENCE.findall(opening)]
            if meant := [pair for place, pair in enumerate(rivals.items(), 1) if place in places]:
                topic = Topic(day, slot, tuple(name for name, _ in meant), tuple(turn for _, turn in meant))
            else:
                names = () if places else tuple(_NAME.findall(opening)[:1])
                rivals.update({name: position for name in names if name not in rivals})
                topic = Topic(day, slot, names, ())
        found.append(topic)
    return found
