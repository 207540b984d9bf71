"""What the demo's memory systems look for in a turn or a question. None of them sees a label or a gold answer."""

import re
from typing import NamedTuple

from camebench_core.demo.travel_words import ORDINALS
from camebench_core.text.plans import PLAN_PHRASES

NAME = re.compile(r"\b(?:[A-Z][a-z]+ ){2}[A-Z][a-z]+\b(?! [A-Z])")
SOURCE = re.compile(r'"([^"]+ \(\d{4}\))"')
VALUES = {"price": re.compile(r"\$\d+\.\d\d"), "rating": re.compile(r"(?<![$\d])\d\.\d\b")}
POINTER = re.compile(rf"the ({'|'.join(ORDINALS)}) (hotel|restaurant|attraction) I raised")
_STOP_WORDS = frozenset(
    re.findall(r"\w+", "the for did was which what that day user settle came every some point name give given")
)
DAY = re.compile(r"\bday (\d+)")


class Utterance(NamedTuple):
    id: str
    role: str
    text: str


def topic_of(question: str) -> str | None:
    return next((topic for topic in VALUES if topic in question), None)


def plan_of(names: dict[str, str]) -> str:
    """From the name for each slot."""
    return "; ".join(f"{phrase} {names[slot]}" for slot, phrase in PLAN_PHRASES.items() if slot in names)


def values_stated(text: str) -> list[str]:
    return [value for pattern in VALUES.values() for value in pattern.findall(text)]


def search_terms(text: str) -> list[str]:
    return [word[:6] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in _STOP_WORDS]
