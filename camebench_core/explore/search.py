"""Finding text in a trajectory."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from camebench_core.caching import derived
from camebench_core.model import Trajectory
from camebench_core.text.item_search import finder
from camebench_core.text.words import Span, fold, tokens, words

_TURN_PREFIX = re.compile(r"^(?:turn[-_:]?)?\s*(?:#|no\.)?\s*")
_NUMBER = re.compile(r"[0-9]{1,9}|[0-9]{1,3}(?:[, ][0-9]{3}){1,2}")


@dataclass(frozen=True)
class Search:
    hits: tuple[int, ...] = ()
    """Positions of turns."""
    pattern: re.Pattern[str] | None = None

    def spans(self, text: str) -> list[Span]:
        if self.pattern is None:
            return []
        if text.isascii():
            return [hit.span() for hit in self.pattern.finditer(text.lower())]
        pieces = [fold(character) for character in text]
        origin = [index for index, piece in enumerate(pieces) for _ in piece]
        return [(origin[hit.start()], origin[hit.end() - 1] + 1) for hit in self.pattern.finditer("".join(pieces))]


class _TextIndex:
    """A trajectory's folded text, and what has been looked up in it."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory
        self._folded = [fold(turn.text) for turn in trajectory.turns]
        self.stating = lru_cache(maxsize=4096)(self._stating)
        self.search = lru_cache(maxsize=2)(self._search)  # paging repeats one search, exact and forgiving

    @cached_property
    def _vocabulary(self) -> list[str]:
        chunks = {chunk for text in self._folded for chunk in text.split()}
        return sorted({word for word in tokens(" ".join(chunks)) if len(word) > 2 and word.isalpha()})

    def _stating(self, item: str) -> tuple[int, ...]:
        sought = finder(item)
        needle, turns = sought.needle, self._trajectory.turns
        return tuple(
            index for index, text in enumerate(self._folded) if needle in text and sought.is_in(turns[index].text, text)
        )

    def _search(self, query: str, typos: bool) -> Search:
        pattern = re.compile(r"\s+".join(map(self._forgiving if typos else re.escape, _terms(query))))
        entities = self._trajectory.entities.items()
        named = {index for name, turns in entities if pattern.search(fold(name)) for index in turns}
        hits = (index for index, text in enumerate(self._folded) if index in named or pattern.search(text))
        return Search(tuple(hits), pattern)

    def _forgiving(self, term: str) -> str:
        """Each word of "legal-imigration" is forgiven on its own, and so is a possessive."""
        if len(term) > 2 and term.endswith("'s"):
            return self._forgiving(term[:-2]) + "(?:'s)?"
        edges = [0, *(edge for word in words(term) for edge in (word.start, word.end)), len(term)]
        return "".join(self._spellings(term[start:end]) for start, end in pairwise(edges) if start < end)

    def _spellings(self, term: str) -> str:
        allowed = 0 if len(term) < 4 or not term.isalpha() else 1 if len(term) < 8 else 2
        near = process.extract(term, self._vocabulary, scorer=OSA.distance, score_cutoff=allowed, limit=30)
        whole_words = (rf"{re.escape(word)}\b(?<!\w{re.escape(word)})" for word, _, _ in near)
        return f"(?:{'|'.join([*whole_words, re.escape(term)])})"


_text_index = derived(_TextIndex)


def turns_stating(trajectory: Trajectory, item: str) -> tuple[int, ...]:
    """Positions of the turns whose text holds this name or number."""
    return _text_index(trajectory).stating(item)


def search(trajectory: Trajectory, query: str, *, typos: bool = False) -> Search:
    """The turns that hold the phrase, in any case, in their text or their entity's name."""
    return _text_index(trajectory).search(query, typos) if _terms(query) else Search()


def find_turn(trajectory: Trajectory, typed: str) -> int | None:
    """The turn that a person means by "5", "turn 5", "#5", "1,204" or "d1:3", or by its id.

    Where turns have no numbers of their own, a number is a place in the dialogue, as on the timeline's axis.
    """
    if (exact := trajectory.locate(typed.strip())) is not None or not typed:
        return exact
    name = _TURN_PREFIX.sub("", fold(typed).strip())
    if not _NUMBER.fullmatch(name):
        return next((index for index, label in enumerate(trajectory.labels) if fold(label) == name), None)
    number = int(re.sub("[, ]", "", name))
    if trajectory.is_numbered:
        return next((index for index, label in enumerate(trajectory.labels) if int(label) == number), None)
    labelled = trajectory.locate(name)
    return number - 1 if labelled is None and 1 <= number <= len(trajectory.labels) else labelled


@lru_cache(maxsize=64)
def _terms(query: str) -> list[str]:
    return fold(query).split()


def has_all_words(query: str, *texts: str | None) -> bool:
    """For the search boxes over lists."""
    if not _terms(query):
        return True
    together = fold("\n".join(filter(None, texts)))
    return all(term in together for term in _terms(query))


def words_search(query: str) -> Search:
    """Marks each word that `has_all_words` looks for."""
    return Search(pattern=re.compile("|".join(map(re.escape, _terms(query))))) if _terms(query) else Search()
