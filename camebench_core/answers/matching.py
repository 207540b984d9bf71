"""The offline comparison of an answer with its gold."""

from collections import defaultdict
from dataclasses import replace

from camebench_core.answers.abstention import abstains
from camebench_core.answers.items import gold_items
from camebench_core.answers.locating import Located, locate
from camebench_core.answers.normalising import normalised, original_spans
from camebench_core.answers.reply import as_parts, conclusion_within, spoken
from camebench_core.answers.unspaced import given_parts, gold_parts
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item, Match
from camebench_core.text.names import name_key
from camebench_core.text.words import Span, has_unspaced


def match_items(question: Question, answer: str | None, trajectory: Trajectory) -> Match:
    gold, reply = gold_items(question, trajectory), normalised(answer or "")
    if gold and all(has_unspaced(item.text) for item in gold):
        gold, span = gold_parts(gold), conclusion_within(reply, spoken(reply))
        said = reply[slice(*span)]
        items = () if abstains(said, question) else given_parts(said, gold)
        found = Located(items, (span,))
    else:
        found = locate(question, reply, gold, trajectory)
    match = paired(gold, found.items, original_spans(answer or "", as_parts(reply, *found.parts)))
    return replace(match, unclear=True) if found.unclear else match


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
