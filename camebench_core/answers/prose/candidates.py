"""The names and numbers in a statement that could be an answer."""

import re
from decimal import Decimal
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
_NAME_WORD = re.compile(r"\S+ ?")
_NUMBER_FOLLOWS = re.compile(r"[ -]?#?\d(?![.)] )")
_NO_VALUE_BEFORE = re.compile(
    r"(?:\b(?:step|option|session|message|line|note|item|memory|snippet|no\.|turns? \(?\d+(?:, ?\d+)*(?:,|,? and| to)"
    r"|turns? \("
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?) ?"
    r"|\d:|\[|\bturns? ?\d+[-–]|\bturn_|\d{4}-(?:\d\d-)?|\bid:? )$"
)
_NO_VALUE_AFTER = re.compile(r" ?(?:%|percent|[ap]\.?m\b)|:\d\d|-\d\d-|\) (?=\S)|\. .* \d[.)] ")
_COUNTS = re.compile(
    r"[ -](?!stars?\b|points?\b|out\b|dollars?\b|usd\b|euros?\b|bucks\b|rating\b|per\b|total\b)([a-z]+)"
)
_PRICE_AFTER = re.compile(r" ?(?:[$€£¥]|usd\b|eur|gbp\b|dollars?\b|bucks\b)")
_RATING_AFTER = re.compile(r"[ -]?(?:stars?\b|out of|/ ?(?:5|10)\b|★|⭐)")


class Candidate(NamedTuple):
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


def candidates_in(text: str, known: Lexicon, asked: Asked) -> list[Candidate]:
    """In order. Known names are found where a number is asked for too, since they say whose it is."""
    mentions = known.spelled_in(text)
    blanked = text
    for start, end, _ in mentions:
        blanked = blanked[:start] + "\0" * (end - start) + blanked[end:]
    found = _values(blanked, asked) if asked.wants_value else []
    found += _other_names(blanked, known, asked) if asked.wants_name else []
    return sorted([*found, *(Candidate(*mention) for mention in mentions)], key=lambda each: each.start)


def _other_names(text: str, known: Lexicon, asked: Asked) -> list[Candidate]:
    """Capitalised words that are a known name mistyped, or a name of the reply's own making."""
    found = []
    for hit in _NAME.finditer(text):
        start, end = hit.span()
        words = words_of(hit[0])
        own = [word for word in words if not is_common(word) and word not in asked.words]
        # "Hotel B" is made of common words, and "Day 1" or "Final Answer" is no name.
        is_lettered = len(words) == 2 and len(words[1]) == 1 and hit[0][-2] == " " and words[1] != "i"
        if not (own or is_lettered) or (_NUMBER_FOLLOWS.match(text, end) and len(words) == 1):
            continue
        if len(words) > 1 and (mistyped := known.mentions(hit[0])) and not _NUMBER_FOLLOWS.match(text, end):
            found += [Candidate(start + each.start, start + each.end, each.name) for each in mistyped]
            continue
        for word in _NAME_WORD.findall(hit[0])[:-1] if not is_lettered else ():
            is_participle = not start and word.endswith(("ing ", "ed ")) and len(words) > 2
            if not (is_participle or all(map(is_common, words_of(word)))) or word.startswith(("Hotel", "Restaurant")):
                break
            start += len(word)
        found.append(Candidate(start, end, is_faint=" " not in text[start:end] and text[end - 1] != ")"))
    return found


def _values(text: str, asked: Asked) -> list[Candidate]:
    found = []
    lower = lowered(text)
    for (number, start, end), is_marked in numbers_in(text):
        has_sign = not text[start].isdigit() and text[start] not in "-."
        is_price = has_sign or bool(_PRICE_AFTER.match(lower, end))
        if asked.kind and re.search(r"confidence\W*(?:\w+ )?$", lower[max(0, start - 24) : start]):
            continue
        kind = "price" if is_price else "rating" if _RATING_AFTER.match(lower, end) else ""
        is_whole = not is_marked and not kind
        if is_whole:
            counted = _COUNTS.match(lower, end)
            counts_something_else = counted and counted[1] not in asked.words and _is_noun(counted[1])
            if _NO_VALUE_BEFORE.search(lower, max(0, start - 32), start):
                continue
            if counts_something_else or _NO_VALUE_AFTER.match(lower, end) or (asked.kind and 1900 < number < 2100):
                continue
        found.append(
            Candidate(start, end, value=number, is_whole=is_whole, is_misfit=len({kind, asked.kind} - {""}) > 1)
        )
    return found


def _is_noun(word: str) -> bool:
    return not is_common(word) or (word.endswith("s") and len(word) > 4) or word in ("night", "day", "days")
