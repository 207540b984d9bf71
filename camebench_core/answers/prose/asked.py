"""What a question asks for, as far as that decides which part of a reply answers it. Never which item is right."""

import re
from dataclasses import dataclass
from functools import lru_cache

from camebench_core.answers.prose.vocabulary import words_of
from camebench_core.scoring import Item
from camebench_core.text.finding import states
from camebench_core.text.words import lowered, plain

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_SUBJECT = re.compile(
    rf"\b(?:days?[ -]?(?P<day>\d+|{'|'.join(_NUMBER_WORDS)})|(?P<nth>{'|'.join(_ORDINALS)}) day"
    r"|(?P<slot>breakfast|lunch|dinner|hotel|attraction)s?|(?P<stay>accommodation)|(?P<visit>activity)"
    r"|(?<!against the )(?<!attack the )(?P<side>pro|con)(?=[ -](?:side|team|debater)| (?:used|cited|relied)|'s)"
    r"|(?P<attack>attack)\w*|(?P<defend>defen[dsc])\w*"
    r"|(?P<price>price|cost)\w*|(?P<rating>rating|rated))\b"
)
_MANY = re.compile(r"\b(?:list|all|names|which (?:\w+s|\w+\(s\)))(?!\w)")
_EVER_DISCUSSED = re.compile(
    r"\b(?:discuss|mention|consider|propos|rais|suggest|floated|shortlist|weighed|explored|put forward|on the table"
    r"|c[ao]m(?:es?|ing) up|br(?:ought|ings?) up|talk\w* (?:about|over)|look\w* (?:at|into)"
    r"|(?:as|were|was) (?:an? |the )?(?:option|candidate|alternative|possibilit))"
)
_EVER_CHOSEN = re.compile(r"\bany (?:point|time)|\bintermediate")
_USED = re.compile(r"\b(?:used|cited)\b")

Subjects = dict[str, set[str]]


def subjects_in(text: str) -> Subjects:
    """Which days, slots, sides, actions and kinds of value a lower-case text speaks of."""
    found: Subjects = {}
    for hit in _SUBJECT.finditer(text):
        group = hit.lastgroup or ""
        facet, value = _FACETS.get(group, (group, hit[group]))
        if group in ("day", "nth"):
            facet, value = "day", _DAY_NUMBERS.get(value, value)
        found.setdefault(facet, set()).add(value)
    return found


_FACETS = {
    "stay": ("slot", "hotel"),
    "visit": ("slot", "attraction"),
    **{action: ("action", action) for action in ("attack", "defend")},
    **{kind: ("kind", kind) for kind in ("price", "rating")},
}
_DAY_NUMBERS = {word: str(number) for words in (_NUMBER_WORDS, _ORDINALS) for number, word in enumerate(words, 1)}


@dataclass(frozen=True, eq=False)
class Asked:
    text: str
    wants_name: bool
    wants_value: bool
    is_plan: bool
    wants_many: bool
    words: frozenset[str]
    subjects: Subjects
    echo: re.Pattern[str] | None
    """Where everything counts that was ever discussed, chosen or used: the verb with which a reply says so."""

    @property
    def kind(self) -> str:
        """Of the value: a price, a rating, or not known."""
        kinds = self.subjects.get("kind", ())
        return next(iter(kinds)) if len(kinds) == 1 else ""

    def is_about(self, name: str) -> bool:
        """Whether the question names it, other than as one of two to choose from."""
        return "or" not in self.words and states(self.text, name)

    def is_beside(self, subjects: Subjects) -> bool:
        """Whether a text with these subjects is about another day, slot, side, action or kind of value."""
        return any(
            facet in self.subjects and values.isdisjoint(self.subjects[facet]) for facet, values in subjects.items()
        )


def asked_by(question: str, gold: tuple[Item, ...]) -> Asked:
    wants_value, wants_name = (any((item.value is None) == named for item in gold) for named in (False, True))
    return _asked(question, wants_name, wants_value, any(item.slot for item in gold), len(gold) > 1)


@lru_cache(maxsize=1024)
def _asked(question: str, wants_name: bool, wants_value: bool, is_plan: bool, has_many: bool) -> Asked:
    text = lowered(plain(question))
    subjects = subjects_in(text)
    if is_plan or not wants_name:
        subjects.pop("slot", None)
    wants_many = not is_plan and (has_many or bool(wants_name and _MANY.search(text)))
    echo = None
    if wants_many and _EVER_CHOSEN.search(text):
        echo = re.compile(r"\b(?:decid|decision|chos|choice|select|pick|settled|went with|opted|book|switch|chang)")
    elif wants_many:
        echo = _EVER_DISCUSSED if _EVER_DISCUSSED.search(text) else _USED if _USED.search(text) else None
    return Asked(question, wants_name, wants_value, is_plan, wants_many, frozenset(words_of(text)), subjects, echo)
