"""The offline comparison of an answer with its gold."""

from collections import defaultdict

from camebench_core.answers.abstention import abstains
from camebench_core.answers.items import answer_items, gold_items
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item, Match
from camebench_core.text.names import name_key
from camebench_core.text.words import Span


def match_items(question: Question, answer: str | None, trajectory: Trajectory) -> Match:
    gold = gold_items(question, trajectory)
    match = paired(gold, answer_items(answer or "", gold, trajectory))
    refused = not match.pairs and not any(item.name for item in match.answer) and abstains(answer or "", question)
    return Match(gold, (), ()) if refused else match


def paired(gold: tuple[Item, ...], given: tuple[Item, ...], parts: tuple[Span, ...] = ()) -> Match:
    """Each item means one name or number, so pairing equal meanings in order is the best one-to-one match."""
    waiting: dict[object, list[int]] = defaultdict(list)
    for index, item in enumerate(given):
        waiting[_meaning(item)].append(index)
    pairs = tuple(
        (index, waiting[meaning].pop(0)) for index, item in enumerate(gold) if waiting[meaning := _meaning(item)]
    )
    return Match(gold, given, pairs, parts)


def _meaning(item: Item) -> object:
    return item.slot, item.name if item.name else item.value if item.value is not None else (name_key(item.text),)
