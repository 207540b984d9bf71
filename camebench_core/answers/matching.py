"""The offline comparison of an answer with its gold."""

from collections import defaultdict

from camebench_core.answers.abstention import abstains
from camebench_core.answers.items import answer_items, gold_items
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item, Match
from camebench_core.text.names import name_key


def match_items(question: Question, answer: str | None, trajectory: Trajectory) -> Match:
    """Each item means one name or number, so pairing equal meanings in order is the best one-to-one match."""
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
