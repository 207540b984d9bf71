"""Numbers in running text, in digits or in English words, and those that an answer offers as its value."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from text_to_num import text2num

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
NUMBER_WORDS = f"zero|{_UNITS}|{_TEENS}|{_TENS}|hundred|thousand".split("|")
_BELOW_100 = rf"(?:(?:{_TENS})(?:[ -](?:{_UNITS})\b)?|{_TEENS}|{_UNITS})"
_BELOW_1000 = rf"(?:(?:a|{_UNITS})[ -]hundred(?: (?:and )?{_BELOW_100}\b)?|{_BELOW_100})"
_WHOLE = rf"(?:(?:a|{_BELOW_1000})[ -]thousand(?: (?:and )?{_BELOW_1000}\b)?|{_BELOW_1000}|zero)\b"
IN_WORDS = rf"{_WHOLE}(?: and a half\b| point (?:{_UNITS}|zero)\b)?"
"""For other patterns to build on. `read_number` reads what it matches."""
_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+"
_IN_WORDS = re.compile(rf"\b{IN_WORDS}", re.I | re.ASCII)
_NUMBER = re.compile(
    rf"(?<![\w.])(?P<minus>[-−])?(?P<sign>[$€£¥]\s?|(?:USD|EUR|GBP)\s?)?(?P<digits>{_DIGITS})(?!\d)", re.I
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
    rf"\W*(?:USD|EUR|GBP)?\s?(?:{_DIGITS})\s?(?:%|[$€£¥]|USD|EUR|GBP|dollars|stars|/\s?(?:5|10)|out of (?:5|10))?\W*",
    re.I,
)


def read_number(text: str) -> Decimal:
    """Of "1,250.5", "twenty-five", "a hundred" or "two and a half"."""
    if text[-1].isdigit():
        return Decimal(text.replace(",", ""))
    whole, half, _ = re.sub(r"\ba\b(?! half)", "one", text.lower()).replace("-", " ").partition(" and a half")
    return Decimal(".".join(str(text2num(part, "en")) for part in whole.split(" point ")) + ".5" * bool(half))


def in_digits(text: str) -> str:
    """With "25" for "twenty-five"."""
    return _IN_WORDS.sub(lambda hit: str(read_number(hit[0])), text)


class Value(NamedTuple):
    number: Decimal
    start: int
    end: int


def values_in(text: str) -> list[Value]:
    """The distinct numbers that a text offers as its answer.

    Ordinals, day numbers and a rating's scale are not offered. Nor is a whole number that merely
    accompanies a price or a decimal, as in "$80 for 2 people".
    """
    found, text = numbers_in(text), _without_scales(text)
    pairs = pairwise(value for value, _ in found)
    alternatives = {
        value for pair in pairs if _ALTERNATIVE.fullmatch(text, pair[0].end, pair[1].start) for value in pair
    }
    any_marked = any(marked for _, marked in found)
    offered: dict[Decimal, Value] = {}
    for value, marked in found:
        if marked or not any_marked or value in alternatives:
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
        is_marked = bool(hit["sign"]) or "." in hit["digits"]
        found.append((Value(-number if hit["minus"] else number, *hit.span()), is_marked))
    return found


def _without_scales(text: str) -> str:
    return _SCALE.sub(lambda scale: " " * len(scale[0]), text)


def sole_value(text: str) -> Decimal | None:
    """The number, if the text is nothing but one: "$76.22" and "4.5 out of 5", not "KFF (2024)"."""
    if len(text) > 60 or not _ONLY_A_VALUE.fullmatch(text):
        return None
    values = values_in(text)
    return values[0].number if values else None
