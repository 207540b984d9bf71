"""Words, compared without regard to case or accents."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"\d+(?:[.,]\d+)*|(?:[^\W\d_][\u0300-\u036f]*)+|&")
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
Span = tuple[int, int]
"""Where a part of a text starts and ends."""


class Word(NamedTuple):
    folded: str
    start: int
    end: int


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Most of a text is ASCII, which lowers far faster as bytes.
    return _NOT_ASCII.sub(lambda run: _fold_run(run[0]), text.encode(errors="replace").lower().decode())


@lru_cache(maxsize=1024)
def _fold_run(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("’", "'")


def words(text: str) -> list[Word]:
    return [Word("and" if hit[0] == "&" else fold(hit[0]), *hit.span()) for hit in _WORD.finditer(text)]


@lru_cache(maxsize=4096)
def natural_key(name: str) -> tuple[str | int, ...]:
    """Sorts day-2 before day-10."""
    return tuple(
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name.lower()))
    )


def shorten(text: str, length: int) -> str:
    text = " ".join(text[: length * 4].split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def listed(names: list[str]) -> str:
    """ "A", "A and B", "A, B and C"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
