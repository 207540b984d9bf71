"""The names and numbers in a sentence that could be an answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from camebench_core.answers.prose.answer_type import AnswerType
from camebench_core.answers.vocabulary import is_common, is_filler, is_label
from camebench_core.scoring import Item
from camebench_core.text.citations import DATE
from camebench_core.text.item_search import states
from camebench_core.text.names import Lexicon
from camebench_core.text.numbers import IN_WORDS, Value, numbers_in, read_number
from camebench_core.text.words import tokens

CANDIDATE, SUBJECT, OTHER_NAME = "§", "@", "¤"
"""What stands for each in a masked sentence, so that no word of a name is taken for a cue."""
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w-]*"
_NAME = re.compile(rf"(?<![\w'-]){_CAPITALISED}(?: (?:(?:of|the|de|on|&) )*{_CAPITALISED})*(?: ?\((?:{DATE})\))?")
_OFFERED_AFTER = re.compile(r"(?:\0 ?/|\b(?:or|answer is|chose|picked|booked|be|at) )[ *\"]*$")
_NO_NAME_AFTER = re.compile(r"(?:\0[ *\"']*s?[ (]*|\b(?:in|of|(?:trip|according) to) )$")
_JOINED = re.compile(r"\0(?:[,;]|,? and) $")
_PHRASE = re.compile(r"[^;\s](?:[^;]*[^;\s.])?")
_IN_WORDS = re.compile(
    rf"(?<!out of )\b{IN_WORDS}(?=[ -](?:stars?|dollars)\b)|\b{IN_WORDS}(?= out of)", re.I | re.ASCII
)
_PRICE = re.compile(r"[$€£¥]|usd|eur|gbp|[\d.,]+\** ?(?:[$€£¥]|usd|eur|gbp|dollar|bucks)", re.I)
_RATING = re.compile(r"[\d.]+\**[ -]?(?:stars?\b|out of|/ ?(?:5|10)\b|★|⭐)", re.I)
_COUNTS = re.compile(r"[ -](?!(?:and|or|is|was|for|per|on|each|rating|overall)\b)[a-z]|[:%\])-]|, \d{4}", re.I)
_NUMBERS = re.compile(
    r"(?:\b(?:turns?|step|option|session|message|note|memory|snippet|in|may|and)[ (]+|[\[:_-]|\d, )$", re.I
)


class Candidate(NamedTuple):
    start: int
    end: int
    item: Item
    sign: str = CANDIDATE
    is_sure: bool = True
    """Not so a shortened or unknown name, or a whole number that may count something else."""
    kind: str = ""
    """Of a number, as its own sign or unit says."""


def candidates_in(text: str, known: Lexicon, asked: AnswerType, *, is_listed: bool) -> list[Candidate]:
    """In order. Where a number is asked for, names are found too, since they say whose it is."""
    found = [Candidate(start, end, Item(text[start:end], name=name)) for start, end, name in known.spelled_in(text)]
    rest = list(text)
    for start, end, *_ in found:
        rest[start:end] = "\0" * (end - start)
    unnamed = "".join(rest)
    found += _other_names(unnamed, known, asked)
    has_entries = (";" in text and (found or len(text) < 40)) or (is_listed and not found)
    if asked.wants_value:
        found += _values(unnamed, asked)
    elif has_entries and not asked.is_plan:  # "the hostel by the pier", listed as names are
        for piece in _PHRASE.finditer(text):
            is_free = not any(piece.start() < each.end and each.start < piece.end() for each in found)
            if is_free and piece[0][0].isalpha() and ":" not in piece[0] and is_label(piece[0], in_list=True):
                found.append(Candidate(*piece.span(), Item(piece[0]), is_sure=False))
    return sorted((each._replace(sign=_sign(each.item, asked)) for each in found), key=lambda each: each.start)


def _sign(item: Item, asked: AnswerType) -> str:
    if item.name and " or " not in asked.text and states(asked.text, item.name):
        return SUBJECT
    return CANDIDATE if asked.wants_name or item.value is not None else OTHER_NAME


def _other_names(text: str, known: Lexicon, asked: AnswerType) -> Iterator[Candidate]:
    """Capitalised words: a known name mistyped or shortened, or a name of the reply's own making."""
    for hit in _NAME.finditer(text):
        (start, end), words = hit.span(), tokens(hit[0])
        if all(map(is_common, words)) or re.match(r"[ -]?#?\d(?![.)] )", text[end : end + 5]):
            continue  # "Final Answer" and "Session 3" are no names
        if len(words) > 1 and (mistyped := known.mentions(hit[0])):
            yield from (Candidate(start + a, start + b, Item(hit[0][a:b], name=name)) for a, b, name in mistyped)
            continue
        if len(words) > 1 and (words[0] == "the" or (is_filler(words[0]) and (start < 3 or hit[0][:2].isupper()))):
            start += hit[0].find(" ") + 1
        name, before = text[start:end], text[max(0, start - 20) : start]
        if full := known.shortened(name):
            yield Candidate(start, end, Item(name, name=full), is_sure=False)
        elif asked.wants_name and not _NO_NAME_AFTER.search(before) and not states(asked.text, name):
            is_name = " " in name or (_OFFERED_AFTER.search(before) and not name.isupper())
            if name.endswith(")") or (is_name and (not asked.wants_source or _JOINED.search(before))):
                yield Candidate(start, end, Item(name), is_sure=False)


def _values(text: str, asked: AnswerType) -> Iterator[Candidate]:
    in_words = ((Value(read_number(hit[0]), *hit.span()), True) for hit in _IN_WORDS.finditer(text))
    for (number, start, end), is_marked in numbers_in(text) or in_words:
        kind = "rat" if _RATING.match(text, start) else "price" if _PRICE.match(text, start) else ""
        is_whole, before = not (is_marked or kind), text[max(0, start - 20) : start]
        is_incidental = is_whole and "kind" in asked.topics and (_COUNTS.match(text, end) or _NUMBERS.search(before))
        if not is_incidental and "confidence" not in before.lower():
            yield Candidate(start, end, Item(text[start:end], value=number), is_sure=not is_whole, kind=kind)
