"""The words that a free-text answer shares with its gold."""

import re
from collections import Counter

from camebench_core.scoring import Score
from camebench_core.text.words import UNSPACED, fold

_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|(?:[^\W\d_{UNSPACED}][\u0300-\u036f]*)+|[{UNSPACED}]|&")
_ASCII_TOKEN = re.compile(r"[a-z]+|[0-9]+(?:[.,][0-9]+)*")
_ARTICLES = ("a", "an", "the")


def tokens(text: str) -> list[tuple[str, int, int]]:
    """Words without articles, each with its place in the text. Where a script has no spaces, a character is a word."""
    found = [("and" if hit[0] == "&" else fold(hit[0]), *hit.span()) for hit in _TOKEN.finditer(text)]
    return [token for token in found if token[0] not in _ARTICLES] or found


def token_score(gold: str, answer: str) -> Score:
    """F1 of the two bags of words."""
    wanted, given = _bag(gold), _bag(answer)
    return Score.of_counts((wanted & given).total(), given.total(), wanted.total())


def _bag(text: str) -> Counter[str]:
    text = fold(text).replace("&", " and ")
    bag = Counter((_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text))
    if bag.keys() - _ARTICLES:
        for article in _ARTICLES:
            del bag[article]
    return bag
