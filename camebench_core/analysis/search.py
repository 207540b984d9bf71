"""Finding text in a trajectory."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from camebench_core.model import Trajectory, remembered
from camebench_core.text.finding import Span, finder
from camebench_core.text.words import fold

_LETTERS = re.compile(r"[^\W\d_]{3,}")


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


@remembered
def _folded(trajectory: Trajectory) -> Sequence[str]:
    return [fold(turn.text) for turn in trajectory.turns]


@remembered
def _vocabulary(trajectory: Trajectory) -> list[str]:
    chunks = {chunk for text in _folded(trajectory) for chunk in text.split()}
    return sorted({word for chunk in chunks for word in _LETTERS.findall(chunk)})


@remembered
def _stating(trajectory: Trajectory) -> dict[str, tuple[int, ...]]:
    return {}


@remembered
def _searches(trajectory: Trajectory) -> dict[tuple[str, bool], Search]:
    return {}


def turns_stating(trajectory: Trajectory, item: str) -> tuple[int, ...]:
    """Positions of the turns whose text holds this name or number."""
    known = _stating(trajectory)
    if item not in known:
        sought = finder(item)
        needle, turns = sought.needle, trajectory.turns
        known[item] = tuple(
            index
            for index, text in enumerate(_folded(trajectory))
            if needle in text and sought.is_in(turns[index].text, text)
        )
    return known[item]


def search(trajectory: Trajectory, query: str, *, typos: bool = False) -> Search:
    """The turns that hold the phrase, in any case, in their text or their entity's name."""
    terms = fold(query).split()
    if not terms:
        return Search()
    latest = _searches(trajectory)
    if (found := latest.get((query, typos))) is None:
        spellings = [_spellings(trajectory, term) if typos else re.escape(term) for term in terms]
        pattern = re.compile(r"\s+".join(spellings))
        named = {index for name, turns in trajectory.entities.items() if pattern.search(fold(name)) for index in turns}
        hits = tuple(index for index, text in enumerate(_folded(trajectory)) if index in named or pattern.search(text))
        found = Search(hits, pattern)
        latest.clear()  # paging repeats one search, so one is worth keeping
        latest[query, typos] = found
    return found


def _spellings(trajectory: Trajectory, term: str) -> str:
    allowed = 0 if len(term) < 4 or not term.isalpha() else 1 if len(term) < 8 else 2
    near = process.extract(term, _vocabulary(trajectory), scorer=OSA.distance, score_cutoff=allowed, limit=30)
    whole_words = (rf"{re.escape(word)}\b(?<!\w{re.escape(word)})" for word, _, _ in near)
    return f"(?:{'|'.join([*whole_words, re.escape(term)])})"


@lru_cache(maxsize=64)
def _terms(query: str) -> list[str]:
    return fold(query).split()


def has_all_words(query: str, *texts: str | None) -> bool:
    """For the search boxes over lists."""
    if not _terms(query):
        return True
    together = fold("\n".join(filter(None, texts)))
    return all(term in together for term in _terms(query))


def words_pattern(query: str) -> re.Pattern[str] | None:
    """Finds each word that `has_all_words` looks for."""
    return re.compile("|".join(map(re.escape, _terms(query)))) if _terms(query) else None
