"""Words, compared without regard to case or accents."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+(?:[.,][0-9]+)*")
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff"
"""For a character class: the scripts that put no spaces between words, such as Chinese, Japanese and Thai."""
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|(?:[^\W\d_{UNSPACED}][\u0300-\u036f]*)+|[{UNSPACED}]|&")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}，。、；：！？（）「」《》]+")
_PLAIN = {
    **dict.fromkeys("\u2010\u2011\u2012\u2212", "-"),
    **dict.fromkeys("‘’‚‛ʼ′´‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
}
_FOLDED = str.maketrans(
    _PLAIN | dict.fromkeys("–—―﹘", "-") | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
)
Span = tuple[int, int]
"""Where a part of a text starts and ends."""


class Word(NamedTuple):
    folded: str
    start: int
    end: int


def fold(text: str) -> str:
    """Without case, accents and invisible characters, and with the keyboard's dashes, quotes and spaces."""
    if text.isascii():
        return text.lower()
    # Most of a text is ASCII, which lowers far faster as bytes.
    return _NOT_ASCII.sub(lambda run: _fold_run(run[0]), text.encode(errors="replace").lower().decode())


@lru_cache(maxsize=1024)
def _fold_run(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_FOLDED))).casefold()


def plain(text: str) -> str:
    """With the keyboard's hyphens, quotes and spaces, and each character in its place. Dashes stay, as separators."""
    if not text.isascii():
        for typeset, typed in _PLAIN.items():
            text = text.replace(typeset, typed)
    return text


def lowered(text: str) -> str:
    """For English cue words. It keeps each character's place, which `str.lower` doesn't promise."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED_RUN.search(text) is not None


def without_unspaced(text: str) -> str:
    """With spaces in its place, so that a name or a number in the midst of Chinese has edges."""
    return text if text.isascii() else _UNSPACED_RUN.sub(lambda run: " " * len(run[0]), text)


def spaced(text: str) -> str:
    """Sets each character of a script without spaces apart as a word, and drops its punctuation."""
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(filter(str.isalnum, run[0]))} ", text)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Porter's, which leaves words of two letters alone."""
    from snowballstemmer import stemmer  # it loads every language, which most commands need not wait for

    return str(stemmer("porter").stemWord(word)) if len(word) > 2 else word


def words(text: str) -> list[Word]:
    """Words and numbers, with their places. In a script without spaces, each character is a word."""
    if text.isascii() and "&" not in text:
        return [Word(hit[0], *hit.span()) for hit in _ASCII_WORD.finditer(text.lower())]
    return [Word("and" if hit[0] == "&" else fold(hit[0]), *hit.span()) for hit in _WORD.finditer(text)]


def tokens(text: str) -> list[str]:
    """The same words without their places, which is several times faster."""
    folded = fold(text).replace("&", " and ")
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


def padded(text: str) -> str:
    """Its words with a space on each side, so that `in` finds whole words: "Day 1's" holds "day-1", "day 12" not."""
    return f" {' '.join(tokens(text))} "


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end].lstrip()
    return end - len(part), end - len(part) + len(part.rstrip())


@lru_cache(maxsize=4096)
def natural_key(name: str) -> tuple[str | int, ...]:
    """Sorts day-2 before day-10."""
    return tuple(
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name.lower()))
    )


def shorten(text: str, length: int) -> str:
    text = " ".join(text[: length * 4].split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def around(text: str, spans: Sequence[Span], width: int = 220) -> str:
    """The stretch of a text that has the first of these spans, else its opening."""
    first, end = spans[0] if spans else (0, 0)
    start = text.rfind(" ", 0, max(0, first - width // 3)) + 1
    return ("…" if start else "") + shorten(text[start:], max(width, end - start + 20))


def listed(names: list[str], most: int | None = None, more: str = "more") -> str:
    """ "A", "A and B", "A, B and C" or, where there are over `most`, "A, B and 2 more"."""
    if most and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} {more}"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def sentence_case(text: str) -> str:
    """A name such as nDCG keeps its spelling."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
