"""What a question asks for, as far as that decides which part of a reply answers it. Never which item is right."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from camebench_core.scoring import Item
from camebench_core.text.citations import is_source
from camebench_core.text.numbers import in_digits
from camebench_core.text.words import fold

Topics = dict[str, set[str]]
_TOPIC = re.compile(
    r"(?<!after )(?<!before )\b(?:(?<!as )(?<!as on )days?[ -]?(?P<day>\d+|one|two|three)\b"
    r"|(?P<nth>first|second|third) day"
    r"|(?P<slot>breakfast|lunch|dinner|hotel|accommodation|attraction)|(?P<action>attack|defen)"
    r"|(?P<kind>price|cost|rat(?=ing|ed))|(?<!against the )(?<!attack the )(?<!to the )(?P<side>pro|con)"
    r"(?=(?:[ -](?:side|team|debater))?(?:\W*$|[:)]|(?: \w+ly| also)? (?:used?|cited?|relied|during|to)\b)))"
)
_SAME = {"accommodation": "hotel", "cost": "price", "first": "1", "second": "2", "third": "3"}
_MANY = re.compile(r"\b(?:list|all|names|which (?:\w+s|\w+\(s\)))(?!\w)")
_EVER_CHOSEN = re.compile(r"\bany (?:point|time)|\bintermediate")
_FINAL = re.compile(r"\b(?:final|decid|chos|choos|settl|pick|select|book)")


class AnswerType(NamedTuple):
    text: str
    topics: Topics
    wants_name: bool
    wants_value: bool
    wants_source: bool
    is_plan: bool
    wants_many: bool
    counts: Literal["final", "chosen", "named"]
    """The final choice, all that were ever chosen, or all that were discussed or used."""


def topics_in(text: str) -> Topics:
    """The days, slots, sides, actions and kinds of value that a lower-case text speaks of."""
    found: Topics = {}
    for hit in _TOPIC.finditer(text):
        facet = hit.lastgroup or ""
        found.setdefault(facet.replace("nth", "day"), set()).add(_SAME.get(hit[facet]) or in_digits(hit[facet]))
    return found


@lru_cache(maxsize=1024)
def answer_type(question: str, gold: tuple[Item, ...]) -> AnswerType:
    text, is_plan = fold(question), any(item.slot for item in gold)
    wants_name, wants_value = any(item.value is None for item in gold), any(item.value is not None for item in gold)
    wants_source = all(is_source(item.text) for item in gold)
    ignored = ("slot", "kind") if is_plan else ("kind",) if wants_name else ("slot",)
    topics = {facet: values for facet, values in topics_in(text).items() if facet not in ignored}
    many = not is_plan and (len(gold) > 1 or bool(wants_name and _MANY.search(text)))
    asked = AnswerType(question, topics, wants_name, wants_value, wants_source, is_plan, many, "final")
    if many and _EVER_CHOSEN.search(text):
        return asked._replace(counts="chosen")
    return asked._replace(counts="named") if many and not _FINAL.search(text) else asked
