"""The offline comparison of an answer with its gold."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from camebench_core.grading.items import Item, answer_items, gold_items
from camebench_core.model import Question, Trajectory
from camebench_core.runs.model import Score
from camebench_core.text.finding import states
from camebench_core.text.names import name_key
from camebench_core.text.words import fold, words

Pairs = tuple[tuple[int, int], ...]
"""Which gold item matched which answer item, by position."""
_ABSTENTION = re.compile(
    r"\W*(?:[ab]\) )?(?:(?:sorry|unfortunately|answer)\W+)?(?:(?:the |this )?question (?:is )?)?"
    r"(?:(?:not |un)answerable|cannot be answered|i (?:do not|don'?t) know|not mentioned|no information available"
    r"|not enough information|(?:i )?(?:cannot|can'?t) (?:answer|determine|tell)|(?:n/a|unknown|none|not "
    r"available)\W*$)"
    r"(?![^.]*\bbut\b)"
)
_SAYS_NOT_KNOWN = re.compile(
    r"\b(?:no (?:\w+ )?(?:information|mention|record)|not (?:\w+ )?(?:mentioned|specified|provided|stated|enough)"
    r"|(?:not|n't) (?:\w+ )?(?:mention|specify|know|have (?:any|enough|that) information)|never mentioned"
    r"|(?:cannot|can't|unable to) (?:be )?(?:determine|answer)|insufficient information|nothing in the "
    r"(?:conversation|context))"
)


@dataclass(frozen=True)
class Match:
    gold: tuple[Item, ...]
    answer: tuple[Item, ...]
    pairs: Pairs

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


def abstains(answer: str, question: Question) -> bool:
    """A plain refusal, or a conclusion that the facts are lacking. A remark on the way is not enough."""
    text = fold(answer).strip()
    if len(text) < 300 and _ABSTENTION.match(text):
        return True
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    opens_and_stays = len(text) < 600 and not re.search(r"\b(?:however|but|likely|probably)\b", text)
    for sentence in (sentences[-1], *sentences[:opens_and_stays]):
        if lacking := _SAYS_NOT_KNOWN.search(sentence):
            before = sentence[: lacking.start()]
            if not re.search(r"\b(?:al)?though\b", before) and not (question.trap and states(before, question.trap)):
                return question.expects_abstention or not (question.gold and states(answer, question.gold))
    return False


def match_items(question: Question, answer: str | None, trajectory: Trajectory) -> Match:
    """Each item means one name or number, so pairing equal meanings in order is the best one-to-one match."""
    if question.judged_whole:
        return Match((Item(question.gold),) if question.gold else (), (Item(answer),) if answer else (), ())
    gold = gold_items(question, trajectory)
    given = answer_items(answer or "", gold, trajectory)
    waiting: dict[object, list[int]] = defaultdict(list)
    for index, item in enumerate(given):
        waiting[_meaning(item)].append(index)
    pairs = tuple(
        (index, waiting[meaning].pop(0)) for index, item in enumerate(gold) if waiting[meaning := _meaning(item)]
    )
    refused = not pairs and not any(item.name for item in given) and abstains(answer or "", question)
    return Match(gold, () if refused else given, pairs)


def _meaning(item: Item) -> object:
    return item.slot, item.name if item.name else item.value if item.value is not None else (name_key(item.text),)


def tokens(text: str) -> list[tuple[str, int, int]]:
    """Words without articles, each with its place in the text."""
    return [word for word in words(text) if word.folded not in ("a", "an", "the")] or [*words(text)]


def token_score(gold: str, answer: str) -> Score:
    """F1 of the two bags of words."""
    wanted, given = (Counter(word for word, _, _ in tokens(text)) for text in (gold, answer))
    return Score.of_counts((wanted & given).total(), given.total(), wanted.total())
