"""The names and numbers in a statement that could be an answer."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from camebench_core.answers.prose.asked import Asked
from camebench_core.answers.prose.vocabulary import is_common, words_of
from camebench_core.text.citations import DATE
from camebench_core.text.names import Lexicon
from camebench_core.text.values import numbers_in
from camebench_core.text.words import lowered

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'-]*"
_NAME = re.compile(
    rf"(?<![\w'-]){_CAPITALISED}(?: (?:(?:of|the|de|on|&) )*{_CAPITALISED})*(?: ?\((?:{DATE})\)|,? (?:19|20)\d\d\b)?"
)
_LETTERED = re.compile(r"[A-Z][a-z]+ [A-HJ-Z]")
_CONFIDENCE = re.compile(r"confidence\W*(?:\w+ )?$")
_NAME_WORD = re.compile(r"\S+ ?")
_NUMBER_FOLLOWS = re.compile(r"[ -]?#?\d(?![.)] )")
_NO_VALUE_BEFORE = re.compile(
    r"(?:\b(?:step|option|session|message|line|note|item|memory|snippet|no\.|turns? \(?\d+(?:, ?\d+)*(?:,|,? and| to)"
    r"|turns? \(|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober"
    r"|ember)?) ?|\d:|\[|\bturns? ?\d+[-–]|\bturn_|\d{4}-(?:\d\d-)?|\bid:? )$"
)
_NO_VALUE_AFTER = re.compile(r" ?(?:%|percent|[ap]\.?m\b)|:\d\d|-\d\d-|\) (?=\S)|\. .* \d[.)] ")
_COUNTS = re.compile(
    r"[ -](?!stars?\b|points?\b|out\b|dollars?\b|usd\b|euros?\b|bucks\b|rating\b|per\b|total\b)([a-z]+)"
)
_PRICE_AFTER = re.compile(r" ?(?:[$€£¥]|usd\b|eur|gbp\b|dollars?\b|bucks\b)")
_RATING_AFTER = re.compile(r"[ -]?(?:stars?\b|out of|/ ?(?:5|10)\b|★|⭐)")


class Offered(NamedTuple):
    start: int
    end: int
    name: str | None = None
    value: Decimal | None = None
    is_faint: bool = False
    """A lone capitalised word, which is a name only where an answer is expected."""
    is_whole: bool = False
    is_misfit: bool = False
    """A price where a rating is asked for, or the other way round."""

    @property
    def is_known(self) -> bool:
        return self.name is not None or self.value is not None


def candidates_in(text: str, known: Lexicon, asked: Asked) -> list[Offered]:
    """In order. Known names are found where a number is asked for too, since they say whose it is."""
    mentions = known.spelled_in(text)
    blanked = text
    for start, end, _ in mentions:
        blanked = blanked[:start] + "\0" * (end - start) + blanked[end:]
    found = [*_values(blanked, asked)] if asked.wants_value else []
    found += _other_names(blanked, known, asked) if asked.wants_name else []
    return sorted([*found, *(Offered(*mention) for mention in mentions)], key=lambda each: each.start)


def _other_names(text: str, known: Lexicon, asked: Asked) -> Iterator[Offered]:
    """Capitalised words that are a known name mistyped, or a name of the reply's own making."""
    for hit in _NAME.finditer(text):
        start, end = hit.span()
        words, is_numbered = words_of(hit[0]), _NUMBER_FOLLOWS.match(text, end)
        if _LETTERED.fullmatch(hit[0]):
            yield Offered(start, end)
        elif all(is_common(word) or word in asked.words for word in words) or (is_numbered and len(words) == 1):
            continue  # "Final Answer" and "Session 3" are no names
        elif len(words) > 1 and not is_numbered and (mistyped := known.mentions(hit[0])):
            yield from (Offered(start + each.start, start + each.end, each.name) for each in mistyped)
        else:
            start += _opening_words(hit[0]) if _opens_clause(text, start) else 4 * hit[0].startswith("The ")
            yield Offered(start, end, is_faint=" " not in text[start:end] and text[end - 1] != ")")


def _opens_clause(text: str, start: int) -> bool:
    return not text[:start].strip('*_#>"( ') or text[:start].rstrip().endswith((";", ":"))


def _opening_words(name: str) -> int:
    """The length of those that have their capital from opening a sentence, as in "Probably Grand Mirage"."""
    *leading, _ = _NAME_WORD.findall(name)
    if len(leading) > 1 and leading[0].endswith(("ing ", "ed ")):
        return len(leading[0])
    common = takewhile(lambda word: all(map(is_common, words_of(word))) and not word.startswith("Hotel"), leading)
    return sum(map(len, common))


def _values(text: str, asked: Asked) -> Iterator[Offered]:
    lower = lowered(text)
    for (number, start, end), is_marked in numbers_in(text):
        is_price = text[start] not in "0123456789-." or _PRICE_AFTER.match(lower, end)
        kind = "price" if is_price else "rating" if _RATING_AFTER.match(lower, end) else ""
        is_whole = not is_marked and not kind
        is_year = is_whole and asked.kind and 1900 < number < 2100
        if is_year or (is_whole and _is_incidental(lower, start, end, asked)):
            continue
        if not _CONFIDENCE.search(lower, max(0, start - 24), start):
            is_misfit = bool(kind and asked.kind and kind != asked.kind)
            yield Offered(start, end, value=number, is_whole=is_whole, is_misfit=is_misfit)


def _is_incidental(text: str, start: int, end: int, asked: Asked) -> bool:
    """Whether a whole number numbers a turn or a step, is part of a date, or counts what wasn't asked for."""
    if _NO_VALUE_BEFORE.search(text, max(0, start - 32), start) or _NO_VALUE_AFTER.match(text, end):
        return True
    word = counted[1] if (counted := _COUNTS.match(text, end)) else "and"
    is_noun = not is_common(word) or (word.endswith("s") and len(word) > 4) or word in ("night", "day", "days")
    return is_noun and word not in asked.words
