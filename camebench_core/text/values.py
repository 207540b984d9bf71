"""Prices, ratings and other numbers in an answer."""

import re
from decimal import Decimal
from typing import NamedTuple

from camebench_core.text.numbers import DIGITS, read_number

_NUMBER = re.compile(
    rf"(?<![\w.])(?P<minus>[-−])?(?P<sign>[$€£¥]\s?|(?:USD|EUR|GBP)\s?)?(?P<digits>{DIGITS})(?!\d)", re.I
)
_NOT_A_VALUE_BEFORE = re.compile(r"(?:\bday[ -]?|\bturns?[ -]|\bout of |#)$", re.I)
_NOT_A_VALUE_AFTER = re.compile(r"(?:st|nd|rd|th)\b|[km]\b|\s?(?:thousand|million|billion)\b", re.I)
_SCALE = re.compile(
    r"\b[01]\s?(?:-|–|to)\s?(?:5|10) scale|scale (?:of|from) (?:[01]\s?(?:-|–|to)\s?)?(?:5|10)\b|\b(?:5|10)[- "
    r"]point|(?<=\d )of (?:5|10)\b(?!\.\d)",
    re.I,
)
_ALTERNATIVE = re.compile(r"\s*(?:or|and|to|[-–/])\s*", re.I)
_ONLY_A_VALUE = re.compile(
    rf"\W*(?:USD|EUR|GBP)?\s?(?:{DIGITS})\s?(?:%|[$€£¥]|USD|EUR|GBP|dollars|stars|/\s?(?:5|10)|out of (?:5|10))?\W*",
    re.I,
)


class Value(NamedTuple):
    number: Decimal
    start: int
    end: int


def values_in(text: str) -> list[Value]:
    """The distinct numbers that a text offers as its answer.

    Ordinals, day numbers and a rating's scale are not offered. Nor is a whole number that merely
    accompanies a price or a decimal, as in "$80 for 2 people".
    """
    found = numbers_in(text)
    text = _without_scales(text)
    any_marked = any(marked for _, marked in found)
    offered: dict[Decimal, Value] = {}
    for index, (value, marked) in enumerate(found):
        gaps = [
            (found[left][0].end, found[left + 1][0].start) for left in (index - 1, index) if 0 <= left < len(found) - 1
        ]
        if marked or not any_marked or any(_ALTERNATIVE.fullmatch(text, *gap) for gap in gaps):
            offered.setdefault(value.number, value)
    return list(offered.values())


def numbers_in(text: str) -> list[tuple[Value, bool]]:
    """Each number but ordinals, day numbers and scales, and whether a currency or decimals mark it as a value."""
    text = _without_scales(text)
    found: list[tuple[Value, bool]] = []
    for hit in _NUMBER.finditer(text):
        before = text[max(0, hit.start() - 20) : hit.start()]
        number = read_number(hit["digits"])
        is_scale = number in (5, 10) and re.search(r"\d\s?/\s?$", before)
        if is_scale or _NOT_A_VALUE_BEFORE.search(before) or _NOT_A_VALUE_AFTER.match(text, hit.end()):
            continue
        found.append(
            (Value(-number if hit["minus"] else number, *hit.span()), bool(hit["sign"]) or "." in hit["digits"])
        )
    return found


def _without_scales(text: str) -> str:
    return _SCALE.sub(lambda scale: " " * len(scale[0]), text)


def sole_value(text: str) -> Decimal | None:
    """The number, if the text is nothing but one: "$76.22" and "4.5 out of 5", not "KFF (2024)"."""
    if len(text) > 60 or not _ONLY_A_VALUE.fullmatch(text):
        return None
    values = values_in(text)
    return values[0].number if values else None
