"""Where a text states an item: the same name, or the same number."""

import re
from collections.abc import Iterable
from functools import lru_cache

from camebench_core.text.names import name_words
from camebench_core.text.sources import written_out
from camebench_core.text.values import sole_value
from camebench_core.text.words import fold, shorten, words

Span = tuple[int, int]
_LONGEST_ITEM = 400


class Finder:
    """Finds one item in many texts."""

    def __init__(self, item: str) -> None:
        self._source = written_out(item)
        value = sole_value(item)
        self._words = [] if value is not None else [word.folded for word in name_words(item)]
        if value is not None:
            whole, _, decimals = f"{abs(value):f}".partition(".")
            self._pattern = re.compile(_number_pattern(whole, decimals))
            self.needle = whole[-3:] + (f".{decimals.rstrip('0')}" if decimals.rstrip("0") else "")
        elif self._words and len(item) <= _LONGEST_ITEM:
            body = r"[\W_]*(?:the\W+)?".join("(?:and|&)" if word == "and" else re.escape(word) for word in self._words)
            closing = r"(?:\.?\))?" if item.endswith(")") else ""
            self._pattern = re.compile(rf"(?<![^\W_]){body}(?![^\W_]){closing}", re.I)
            dated = self._source and self._words[-1].isdigit()
            self.needle = self._words[-1] if dated else "" if self._source else max(self._words, key=len)
        else:
            self._pattern = re.compile(re.escape(item) if item.strip() else "(?!)", re.I)
            self.needle = ""

    def spans(self, text: str, folded: str | None = None) -> list[Span]:
        """`folded` is `fold(text)`, for callers that have it already."""
        folded = fold(text) if folded is None else folded
        if self.needle not in folded:
            return []
        found = [hit.span() for hit in self._pattern.finditer(text)]
        if not found and self._words and not text.isascii() and self._pattern.search(folded):
            found = self._accented(text)
        if not found and self._source:
            found = self._written_out(text, self._source)
        return found

    def _accented(self, text: str) -> list[Span]:
        parts = [word for word in words(text) if word.folded != "the"]
        size = len(self._words)
        return [
            (parts[first].start, parts[first + size - 1].end)
            for first in range(len(parts) - size + 1)
            if [word.folded for word in parts[first : first + size]] == self._words
        ]

    def _written_out(self, text: str, pattern: re.Pattern[str]) -> list[Span]:
        # The pattern is slow, so it only looks at what stands before the date.
        dates = re.finditer(self.needle or r"n\.\s?d", text)
        hits = (pattern.search(text, max(0, date.start() - 90), date.end() + 2) for date in dates)
        return list(dict.fromkeys(hit.span() for hit in hits if hit))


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
    return bool(finder(item).spans(text))


def passage(text: str, items: Iterable[str], width: int = 220) -> str:
    """The stretch of a text around the first of these items that it states, else its opening."""
    for item in items:
        if spans := finder(item).spans(text):
            start = max(0, spans[0][0] - width // 3)
            start = text.rfind(" ", 0, start) + 1
            return ("…" if start else "") + shorten(text[start:], max(width, spans[0][1] - start + 20))
    return shorten(text, width)
