"""Where a text states an item: the same name, or the same number."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from camebench_core.text.citations import is_source, written_out
from camebench_core.text.names import name_words
from camebench_core.text.numbers import sole_value
from camebench_core.text.words import Span, around, fold, has_unspaced, plain, without_unspaced, words

_LONGEST_ITEM = 400
_DENIAL = re.compile(
    r"(?:(?:\bnot|\bnever|n['’]t)(?: (?:choose|chosen?|pick|select|book|stay|go with|use|cite|decide on)\w*)?"
    r"|\b(?:neither|nor|except|instead of|than|versus|unlike))\s+(?:the\s+|at\s+)*[\"“$]?$",
    re.I,
)
_NOT_KNOWN_WHETHER = re.compile(
    r"(?:not|n['’]t|unable to) (?:know|tell|say|determine) (?:whether|if)\b(?:(?!\bbut\b)[^.;,:])*$", re.I
)


class Finder:
    """Finds one item in many texts. Its patterns are costly to build and to run, so plain substring tests go first."""

    def __init__(self, item: str) -> None:
        self._item = item = plain(item)
        self._is_source = is_source(item)
        self._is_unspaced = has_unspaced(item)
        self._value = sole_value(item)
        too_long = len(item) > _LONGEST_ITEM
        self._words = [] if self._value is not None or too_long else [word.folded for word in name_words(item)]
        self.needle = max((word for word in self._words if word != "and"), key=len, default="")
        """A piece of folded text without which the item can't occur."""
        if self._value is not None:
            whole, _, decimals = f"{abs(self._value):f}".partition(".")
            self.needle = whole[-3:] + f".{decimals}".rstrip("0").rstrip(".")
        elif self._is_source:
            self.needle = self._words[-1] if self._words[-1].isdigit() else ""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        if self._value is not None:
            whole, _, decimals = f"{abs(self._value):f}".partition(".")
            return re.compile(_number_pattern(whole, decimals))
        if not self._words:
            return re.compile(re.escape(self._item) if self._item.strip() else "(?!)", re.I)
        body = r"[\W_]*(?:the\W+)?".join("(?:and|&)" if word == "and" else re.escape(word) for word in self._words)
        closing = r"(?:\.?\))?" if self._item.endswith(")") else ""
        return re.compile(body if self._is_unspaced else rf"(?<![^\W_]){body}(?![^\W_]){closing}", re.I)

    def is_in(self, text: str, folded: str | None = None) -> bool:
        """`folded` is `fold(text)`, for callers that have it already."""
        start = text.find(self._item) if self._words else -1
        if start >= 0 and not any(text[edge : edge + 1].isalnum() for edge in (start - 1, start + len(self._item))):
            return True
        return bool(self.spans(text, folded))

    def spans(self, text: str, folded: str | None = None) -> list[Span]:
        folded = fold(text) if folded is None else folded
        if self.needle not in folded:
            return []
        text = plain(text) if self._is_unspaced else without_unspaced(plain(text))
        found: list[Span] = []
        if all(word in folded or word == "and" for word in self._words):
            found = [hit.span() for hit in self._pattern.finditer(text)]
            if not found and self._words and not text.isascii() and self._pattern.search(folded):
                found = self._accented(text)
        return found or (self._written_out(text) if self._is_source else [])

    def _accented(self, text: str) -> list[Span]:
        parts = [word for word in words(text) if word.folded != "the"]
        size = len(self._words)
        return [
            (parts[first].start, parts[first + size - 1].end)
            for first in range(len(parts) - size + 1)
            if [word.folded for word in parts[first : first + size]] == self._words
        ]

    def _written_out(self, text: str) -> list[Span]:
        """Only what stands before the date is looked at, and only if it has the name's first letter."""
        found = []
        for date in re.finditer(self.needle or r"n\.\s?d", text):
            start = max(0, date.start() - 90)
            pattern = written_out(self._item) if self._item[0].upper() in text[start : date.start()] else None
            if hit := pattern and pattern.search(text, start, date.end() + 2):
                found.append(hit.span())
        return list(dict.fromkeys(found))


def _number_pattern(whole: str, decimals: str) -> str:
    digits = ",?".join(whole[max(0, end - 3) : end] for end in range(len(whole), 0, -3)[::-1])
    if decimals.rstrip("0"):
        tail = rf"\.{decimals.rstrip('0')}0*"
    elif decimals:  # "2.0" is not stated by every 2 in a text
        return rf"(?<![\w.,])(?:[$€£]?{digits}(?:\.0+|(?= out of|/5| stars))|[$€£]{digits})(?!\w|[.,]\d)"
    else:
        tail = r"(?:\.0+)?"
    return rf"(?<![\w.,:/-])(?<![Dd]ay )(?<!out of )[$€£]?{digits}{tail}(?!\w|[.,:]\d)"


@lru_cache(maxsize=8192)
def finder(item: str) -> Finder:
    return Finder(item)


def states(text: str, item: str) -> bool:
    return finder(item).is_in(text)


def is_denied(text: str, start: int) -> bool:
    """Whether what starts here is named only to be ruled out, as after "not", or left open: "can't tell whether"."""
    return bool(
        _DENIAL.search(text, max(0, start - 40), start) or _NOT_KNOWN_WHETHER.search(text, max(0, start - 160), start)
    )


def affirms(text: str, item: str) -> bool:
    return any(not is_denied(plain(text), start) for start, _ in finder(item).spans(text))


def passage(text: str, items: Iterable[str], width: int = 220) -> str:
    """The stretch of a text around the first of these items that it states, else its opening."""
    return around(text, next(filter(None, (finder(item).spans(text) for item in items)), ()), width)
