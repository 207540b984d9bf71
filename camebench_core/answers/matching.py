"""The offline comparison of an answer with its gold."""

import re

from camebench_core.answers.abstention import abstains
from camebench_core.answers.extraction import Extracted, extract_answer
from camebench_core.answers.items import gold_items, meaning_of
from camebench_core.answers.reply import as_parts, conclusion_within, normalised, spoken
from camebench_core.model import Question, Trajectory
from camebench_core.multimap import multimap
from camebench_core.scoring import Item, Match
from camebench_core.text.words import fold, has_unspaced

_GOLD_SEPARATOR = re.compile(r"[、，；,;\n]")
_ANSWER_SEPARATOR = re.compile(r"[、；,;\n]|或者?|还是")


def match_items(question: Question, answer: str | None, trajectory: Trajectory) -> Match:
    gold, reply = gold_items(question, trajectory), normalised(answer or "")
    if gold and all(has_unspaced(item.text) for item in gold):
        parts = (part.strip(" 。") for item in gold for part in _GOLD_SEPARATOR.split(item.text))
        gold = tuple(Item(part) for part in parts if part)
        found = _extract_unspaced(question, reply, gold)
    else:
        found = extract_answer(question, reply, gold, trajectory)
    # Each item means one name or number, so pairing equal meanings in order is the best one-to-one match.
    waiting = multimap(((item.slot, meaning_of(item)), index) for index, item in enumerate(found.items))
    wanted = (waiting.get((item.slot, meaning_of(item))) for item in gold)
    pairs = tuple((index, given.pop(0)) for index, given in enumerate(wanted) if given)
    return Match(gold, found.items, pairs, as_parts(answer or "", reply, *found.parts), found.unclear)


def _extract_unspaced(question: Question, reply: str, gold: tuple[Item, ...]) -> Extracted:
    """In a script such as Chinese a name has no edges, so a piece stands for the gold items in it, or itself."""
    span = conclusion_within(reply, spoken(reply))
    said = reply[slice(*span)]
    pieces = () if abstains(said, question) else filter(None, map(str.strip, _ANSWER_SEPARATOR.split(said)))
    held = ([item for item in gold if fold(item.text) in fold(piece)] or [Item(piece)] for piece in pieces)
    return Extracted(tuple(dict.fromkeys(item for items in held for item in items)), (span,))
