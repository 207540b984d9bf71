"""Which of a trajectory's names a piece of text means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from camebench_core.multimap import multimap
from camebench_core.text.citations import DATE, written_out
from camebench_core.text.words import Word, fold, words

_MOST_TYPOS = 2
_MOST_WORDS_FOR_TYPOS = 40
_NO_DATE = "(n.d.)"
_DATE = re.compile(DATE.replace(r"n\.", r"\bn\.?") + r"|\bnd\b", re.I)
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
_YEAR_FOLLOWS = re.compile(r"[ ,(]*\d{4}")
_NUMBER_FOLLOWS = re.compile(r" (?:\d+(?=\W*$)|(?:I{2,3}|IV|VI{1,3})\b)|(?<=\d)[a-z]\b")
"""What makes a name another name: "Terminal 2", "Hotel II", "CSIS (2023a)"."""


class Mention(NamedTuple):
    start: int
    end: int
    name: str


def name_words(text: str) -> list[Word]:
    """The words that tell names apart: all but "the" and a leading "a" or "an"."""
    found = words(text)
    has_article = bool(found) and found[0].folded in ("a", "an")
    return [word for word in found[has_article:] if word.folded != "the"] or found


def name_key(text: str) -> str:
    """Equal for spellings that differ only in case, accents, articles, spacing and punctuation."""
    return _key(name_words(text)) or text.strip()


def _key(parts: Iterable[Word]) -> str:
    return "".join([_word_key(word.folded) for word in parts])


def _word_key(word: str) -> str:
    return f"#{word}#" if word[:1].isdigit() else word


class Lexicon:
    """The names known in a trajectory. Text is only ever resolved to one of them, so two never match each other."""

    def __init__(self, entities: Iterable[str], other_names: Iterable[str] = ()) -> None:
        """Entities stay distinct however alike; one of `other_names` that respells an entity is that entity."""
        self._by_key = multimap((name_key(name), name) for name in dict.fromkeys(entities))
        for name in other_names:
            self._by_key.setdefault(name_key(name), [name])
        self._names = {name for names in self._by_key.values() for name in names}
        self.names_with_commas = [name for names in self._by_key.values() for name in names if ", " in name]
        self._prefixes = {key[:length] for key in self._by_key for length in range(1, min(len(key), 40) + 1)}
        self._longest = max(map(len, self._by_key), default=0)
        self._words = {name: [word.folded for word in name_words(name)] for name, *_ in self._by_key.values()}
        self._by_first_word = multimap(("".join(own[:1]), name) for name, own in self._words.items())
        self._by_length = multimap((len(self._words[names[0]]), key) for key, names in self._by_key.items())
        dated = ((_DATE.findall(name), name) for name in self._words if name.endswith(")"))
        self._by_date = multimap((name_key(dates[-1]), name) for dates, name in dated if dates)
        self._openers = {part for word in self._by_first_word for part in _LETTERS_OR_DIGITS.findall(word)[:1]}
        self._openers.update(self._by_key)
        for name in self._words:  # a source that has no date is the same source without its "(n.d.)"
            if name.endswith(_NO_DATE) and self.shortened(bare := name.removesuffix(_NO_DATE)):
                self._by_key.setdefault(name_key(bare), [name])

    def exactly(self, text: str) -> str | None:
        """The known name that the whole text spells."""
        return text if text in self._names else self._choose(name_key(text), text)

    def shortened(self, text: str) -> str | None:
        """The one known name that begins with the text's first word and has all its others."""
        own = [word.folded for word in name_words(text)]
        fitting = [name for name in self._by_first_word.get("".join(own[:1]), ()) if set(own) <= set(self._words[name])]
        return fitting[0] if len(fitting) == 1 else None

    def mentions(self, text: str, *, typos: bool = True) -> list[Mention]:
        """The known names in a text, in order and without overlaps. Text that fits two names equally means neither."""
        if len(text) < 200 and (name := self.exactly(text)):
            return [Mention(0, len(text), name)]
        return self._mentions(text, typos)

    def spelled_in(self, text: str) -> list[Mention]:
        """Like `mentions` without typos, but no mention takes in the marks around it."""
        has_date = self._by_date and _DATE.search(text)
        if not has_date and self._openers.isdisjoint(_LETTERS_OR_DIGITS.findall(fold(text))):
            return []
        return self._mentions(text, typos=False)

    def _mentions(self, text: str, typos: bool) -> list[Mention]:
        parts = [word for word in words(text) if word.folded != "the"]
        spelled = list(self._spelled(text, parts))
        if typos and len(parts) <= _MOST_WORDS_FOR_TYPOS:
            spelled += self._mistyped(text, parts)
        # The longest name wins, and then the closest spelling.
        ranked = sorted(spelled, key=lambda found: (found[1].start - found[1].end, found[0]))
        taken = bytearray(len(text))
        chosen = []
        for mention in [*(mention for _, mention in ranked), *self._written_out(text)]:
            if not any(taken[mention.start : mention.end]):
                taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
                chosen.append(_with_brackets(text, mention))
        return sorted(mention for mention in chosen if text[mention.end - 1] == ")" or not _is_another(text, mention))

    def _choose(self, key: str, text: str) -> str | None:
        names = self._by_key.get(key, [])
        if len(names) > 1:
            text = text.strip()
            names = [name for name in names if name == text] or [name for name in names if fold(name) == fold(text)]
        return names[0] if len(names) == 1 else None

    def _spelled(self, text: str, parts: list[Word]) -> Iterator[tuple[int, Mention]]:
        keys = [_word_key(word.folded) for word in parts]
        for first, word in enumerate(parts):
            if keys[first][:40] not in self._prefixes:
                continue
            key = ""
            for last in range(first, len(parts)):
                key += keys[last]
                if key[:40] not in self._prefixes or len(key) > self._longest:
                    break
                if key in self._by_key and (name := self._choose(key, text[word.start : parts[last].end])):
                    yield 0, Mention(word.start, parts[last].end, name)

    def _mistyped(self, text: str, parts: list[Word]) -> Iterator[tuple[int, Mention]]:
        for length, keys in self._by_length.items():
            for first in range(len(parts) - length + 1 if length else 0):
                window = parts[first : first + length]
                near = process.extract(_key(window), keys, scorer=OSA.distance, score_cutoff=_MOST_TYPOS, limit=None)
                fits = [
                    (int(distance), name)
                    for key, distance, _ in near
                    for name in self._by_key[key]
                    if distance == 0 or _is_typo(text, window, name)
                ]
                if fits and fits[0][0] > 0 and (len(fits) == 1 or fits[0][0] < fits[1][0]):
                    yield fits[0][0], Mention(window[0].start, window[-1].end, fits[0][1])

    def _written_out(self, text: str) -> list[Mention]:
        spans: dict[int, list[Mention]] = defaultdict(list)
        for date in _DATE.finditer(text) if self._by_date else ():
            for name in self._by_date.get(name_key(date[0]), ()):
                pattern = written_out(name)
                hits = pattern.finditer(text, max(0, date.start() - 120), date.end() + 2) if pattern else ()
                spans[date.start()] += [Mention(*hit.span(), name) for hit in hits if hit.end() >= date.end() - 1]
        return [found[0] for found in spans.values() if len(found) == 1]


def _is_another(text: str, mention: Mention) -> bool:
    """An undated source's bare name is another source if a year follows, and a mere word if it lacks its capital."""
    if mention.name.endswith(_NO_DATE) and not _DATE.search(text, mention.start, mention.end + 1):
        is_word = text[mention.start].islower() and mention.name[0].isupper()
        return is_word or bool(_YEAR_FOLLOWS.match(text, mention.end))
    return bool(_NUMBER_FOLLOWS.match(text, mention.end))


def _is_typo(text: str, window: list[Word], name: str) -> bool:
    """Numbers, acronyms and very short words carry too little to survive a changed letter."""
    for written, meant in zip(window, name_words(name), strict=False):
        original = name[meant.start : meant.end]
        is_word = original[0].isalpha() and text[written.start].isalpha() and not original.isupper()
        is_long = len(original) >= (4 if len(window) > 2 else 5)
        most_typos = 0 if not (is_word and is_long) else 2 if len(original) >= 9 else 1
        if OSA.distance(written.folded, meant.folded) > most_typos:
            return False
    return True


def _with_brackets(text: str, mention: Mention) -> Mention:
    """Takes in the bracket that ends a name such as "Siepr (n.d.)"."""
    closing = re.match(r"\.?\)", text[mention.end : mention.end + 2]) if mention.name.endswith(")") else None
    return mention._replace(end=mention.end + closing.end()) if closing else mention
