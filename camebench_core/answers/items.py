"""Gold and answers as lists of items."""

import re

from camebench_core.answers.splitting import gold_pieces, list_pieces, plan_pieces
from camebench_core.caching import derived
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item
from camebench_core.text.item_search import is_denied
from camebench_core.text.names import Lexicon, Mention, name_key
from camebench_core.text.numbers import sole_value, values_in

_JOINT = re.compile(r"(\s+(?:and|or|&)\s+|\s*[/|,]\s*)")
_CAPITALISED = re.compile(r"(?:the )?((?:[A-Z][\w'’.-]*)(?: (?:of |the )*[A-Z(][\w'’.)-]*){0,5})\W*")


@derived
def lexicon(trajectory: Trajectory) -> Lexicon:
    """The trajectory's entities and the names in its gold answers."""
    entities = Lexicon(trajectory.entities)
    golds = (text for question in trajectory.questions for _, text in gold_pieces(question, entities))
    return Lexicon(trajectory.entities, (text for text in golds if sole_value(text) is None))


def meaning_of(item: Item) -> object:
    """Equal for items that mean the same name or number."""
    return item.name or ((name_key(item.text),) if item.value is None else item.value)


def gold_items(question: Question, trajectory: Trajectory) -> tuple[Item, ...]:
    known = lexicon(trajectory)
    return tuple(
        Item(text, slot, None if (value := sole_value(text)) is not None else known.exactly(text), value)
        for slot, text in gold_pieces(question, known)
    )


def answer_items(answer: str, gold: tuple[Item, ...], trajectory: Trajectory) -> tuple[Item, ...]:
    """Splits an answer as its gold is split. A piece that offers two names or two numbers is two items."""
    known = lexicon(trajectory)
    pieces = plan_pieces(answer, known) if any(item.slot for item in gold) else list_pieces(answer, known)
    wants_value = any(item.value is not None for item in gold)
    wants_name = any(item.value is None for item in gold)
    return tuple(item for slot, text in pieces for item in _read_piece(slot, text, known, wants_value, wants_name))


def _read_piece(slot: str, text: str, known: Lexicon, wants_value: bool, wants_name: bool) -> list[Item]:
    everything = known.mentions(text)
    mentions = list({mention.name: mention for mention in everything if not is_denied(text, mention.start)}.values())
    if wants_value and not (wants_name and mentions):
        offered = (value for value in values_in(text) if not is_denied(text, value.start))
        values = [value for value in offered if not any(start <= value.start < end for start, end, _ in everything)]
        if len(values) == 1:
            return [Item(text, slot, value=values[0].number)]
        if values:
            return [Item(text[start:end], slot, value=number) for number, start, end in values]
    named = sorted([*mentions, *_unknown_names(text, everything)]) if mentions and wants_name else []
    if len(named) > 1:
        return [Item(text[start:end], slot, name or None) for start, end, name in named]
    return [Item(text, slot, mentions[0].name)] if len(mentions) == 1 else [Item(text, slot, value=sole_value(text))]


def _unknown_names(text: str, known: list[Mention]) -> list[Mention]:
    """Capitalised words that are joined to a known name: "A or B" hedges just as much when B is made up."""
    found, start = [], 0
    parts = _JOINT.split(text) if len(text) < 400 else []
    for index, part in enumerate(parts):
        end = start + len(part)
        name = _CAPITALISED.fullmatch(part) if index % 2 == 0 else None
        # One word after "and" is more often the name's own tail, as in "… Resort and Spa".
        is_tail = name and " " not in name[1] and parts[index - 1].strip() in ("and", "&", ",")
        if name and not is_tail and not any(mention.start < end and start < mention.end for mention in known):
            found.append(Mention(start + name.start(1), start + name.end(1), ""))
        start = end
    return found
