"""The words that a free-text answer shares with its gold."""

from collections import Counter

from camebench_core.scoring import Score
from camebench_core.text.words import Word, tokens, words

_ARTICLES = ("a", "an", "the")


def scored_words(text: str) -> list[Word]:
    """Those that count in the score: all but articles."""
    found = words(text)
    return [word for word in found if word.folded not in _ARTICLES] or found


def token_score(gold: str, answer: str) -> Score:
    """F1 of the two bags of words."""
    wanted, given = _bag(gold), _bag(answer)
    return Score.of_counts((wanted & given).total(), given.total(), wanted.total())


def _bag(text: str) -> Counter[str]:
    found = tokens(text)
    return Counter([word for word in found if word not in _ARTICLES] or found)
