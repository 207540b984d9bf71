"""What grading is made of: items, their match, a judge's prompt and verdict, and the score."""

from dataclasses import dataclass
from decimal import Decimal

from camebench_core.text.plans import PLAN_PHRASES
from camebench_core.text.words import Span

TIE = 1e-6
"""Scores this close are equal: the harness records 32-bit floats."""
ItemMatches = tuple[tuple[int, int], ...]
"""Which gold item matched which answer item, by position."""


@dataclass(frozen=True)
class Score:
    precision: float | None
    recall: float | None
    f1: float
    is_verdict: bool = False
    """Right or wrong as a whole, so that a mean of these is an accuracy."""

    @classmethod
    def verdict(cls, correct: bool) -> "Score":
        return cls(float(correct), float(correct), float(correct), is_verdict=True)

    @classmethod
    def of(cls, precision: float, recall: float) -> "Score":
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0)

    @classmethod
    def of_counts(cls, matched: int, answer_items: int, gold_items: int) -> "Score":
        return cls.of(matched / answer_items, matched / gold_items) if matched else cls.of(0.0, 0.0)


@dataclass(frozen=True)
class Figure:
    """A mean that a benchmark reports under a name of its own."""

    key: str
    label: str
    value: float
    questions: int


@dataclass(frozen=True)
class Item:
    text: str
    """As written, without list markup or a plan's phrase."""
    slot: str = ""
    name: str | None = None
    """The known name that it means."""
    value: Decimal | None = None

    def __str__(self) -> str:
        return f"{PLAN_PHRASES[self.slot]} {self.text}" if self.slot else self.text

    @property
    def sought(self) -> str:
        """What to look for in a turn or a note."""
        return self.name or (self.text if self.value is None else f"{self.value:f}")


@dataclass(frozen=True)
class Match:
    gold: tuple[Item, ...]
    answer: tuple[Item, ...]
    pairs: ItemMatches
    parts: tuple[Span, ...] = ()
    """Where in the reply the answer was found; none if the reply was graded whole."""
    unclear: bool = False
    """The reply can be read in more than one way, and `answer` is the best guess."""

    @property
    def matched_gold(self) -> set[int]:
        return {gold for gold, _ in self.pairs}

    @property
    def omitted(self) -> list[Item]:
        matched = self.matched_gold
        return [item for index, item in enumerate(self.gold) if index not in matched]

    @property
    def extra(self) -> list[Item]:
        matched = {answer for _, answer in self.pairs}
        return [item for index, item in enumerate(self.answer) if index not in matched]

    @property
    def score(self) -> Score:
        return Score.of_counts(len(self.pairs), len(self.answer), len(self.gold))


@dataclass(frozen=True)
class WholeMatch(Match):
    """A free-text answer beside its gold. Each stands as one item, and no item is wrong on its own."""

    judged_parts: tuple[Span, ...] = ()
    """A judge reads all that the reply says, and not only its conclusion."""

    @property
    def extra(self) -> list[Item]:
        return []


@dataclass(frozen=True)
class Prompt:
    """What a judge is asked about one answer."""

    system: str
    user: str
    sizes: tuple[int, int] | None
    """How many gold and answer items there are; None for an answer that is judged whole."""
    finds_items: bool = False
    """The judge gets the reply itself, and says which items it gives."""


@dataclass(frozen=True)
class Verdict:
    """What an LLM judge said about one answer, or in `error` why it said nothing usable."""

    pairs: ItemMatches = ()
    correct: bool | None = None
    reason: str = ""
    error: str = ""
    found: tuple[str, ...] | None = None
    """The items that the judge found in the reply, if it was asked to."""
