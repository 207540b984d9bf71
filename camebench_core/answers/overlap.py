"""The words that a free-text answer shares with its gold."""

from collections import Counter

from camebench_core.scoring import Score
from camebench_core.text.words import words


def tokens(text: str) -> list[tuple[str, int, int]]:
    """Words without articles, each with its place in the text."""
    return [word for word in words(text) if word.folded not in ("a", "an", "the")] or [*words(text)]


def token_score(gold: str, answer: str) -> Score:
    """F1 of the two bags of words."""
    wanted, given = (Counter(word for word, _, _ in tokens(text)) for text in (gold, answer))
    return Score.of_counts((wanted & given).total(), given.total(), wanted.total())
