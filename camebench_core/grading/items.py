"""Gold and answers as lists of items."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from camebench_core.domains.travel import ATTRACTION, PLAN_PHRASES, PLAN_SLOT
from camebench_core.files.fields import as_text
from camebench_core.files.records import parse_json
from camebench_core.model import Question, Trajectory, remembered
from camebench_core.text.names import Lexicon, Mention
from camebench_core.text.values import sole_value, values_in

_SEPARATOR = re.compile(r"[;\n\r\u2028\u2029]|(?<!\d),|,(?!\d{3}(?!\d))")
_FENCE = re.compile(r"\s*```\w*\n(.*?)\s*```\s*", re.S)
_MARKUP = re.compile(r"\s*(?:(?:[-*+•–]|\(?\d{1,2}[.)])\s+|•)?(?:(?:and|or)\s+)?")
_AND = re.compile(r"\s+(?:and|&)\s+", re.I)
_OTHER_NAME = r"[A-Z][\w'’]*(?: [A-Z(][\w'’.)]*)+"
_RIVAL_AFTER = re.compile(rf"\s+(?:or|and|&|/)\s+(?:the )?({_OTHER_NAME})\W*$")
_RIVAL_BEFORE = re.compile(rf"({_OTHER_NAME})\s+(?:or|and|&|/)\s+(?:the )?")
_DENIED = re.compile(
    r"(?:\bnot|\bnever|n['’]t|\bneither|\bnor|\bexcept|\binstead of|\brather than)\s+(?:the\s+|at\s+)*[\"“$]?$", re.I
)
_YEAR_PIECE = re.compile(r",\s*(\((?:\d{4}|n\.d\.)\))")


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


@remembered
def lexicon(trajectory: Trajectory) -> Lexicon:
    """The trajectory's entities and the names in its gold answers."""
    entities = Lexicon(trajectory.entities)
    golds = (
        text
        for question in trajectory.questions
        if not question.judged_whole
        for _, text in _gold_pieces(question, entities)
    )
    return Lexicon(trajectory.entities, (text for text in golds if sole_value(text) is None))


def gold_items(question: Question, trajectory: Trajectory) -> tuple[Item, ...]:
    known = lexicon(trajectory)
    return tuple(
        Item(text, slot, None if (value := sole_value(text)) is not None else known.exactly(text), value)
        for slot, text in _gold_pieces(question, known)
    )


def answer_items(answer: str, gold: tuple[Item, ...], trajectory: Trajectory) -> tuple[Item, ...]:
    """Splits an answer as its gold is split. A piece that offers two names or two numbers is two items."""
    known = lexicon(trajectory)
    pieces = _plan_pieces(answer, known) if any(item.slot for item in gold) else _list_pieces(answer)
    wants_value = any(item.value is not None for item in gold)
    wants_name = any(item.value is None for item in gold)
    return tuple(item for slot, text in pieces for item in _read_piece(slot, text, known, wants_value, wants_name))


def _read_piece(slot: str, text: str, known: Lexicon, wants_value: bool, wants_name: bool) -> list[Item]:
    everything = known.mentions(text)
    mentions = list({mention.name: mention for mention in everything if not _is_denied(text, mention.start)}.values())
    if wants_value and not (wants_name and mentions):
        values = [
            value
            for value in values_in(text)
            if not _is_denied(text, value.start) and not any(m.start <= value.start < m.end for m in everything)
        ]
        if values:
            return [
                Item(text if len(values) == 1 else text[start:end], slot, value=number) for number, start, end in values
            ]
    if len(mentions) > 1 and wants_name:
        return [Item(text[start:end], slot, name) for start, end, name in mentions]
    if len(mentions) == 1:
        return _with_unknown_rival(slot, text, mentions[0])
    return [Item(text, slot, value=sole_value(text))]


def _is_denied(text: str, start: int) -> bool:
    return _DENIED.search(text, max(0, start - 40), start) is not None


def _with_unknown_rival(slot: str, text: str, mention: Mention) -> list[Item]:
    """ "A or B" hedges just as much when B is made up."""
    known = Item(text[mention.start : mention.end], slot, mention.name)
    if len(text) < 200 and (rival := _RIVAL_AFTER.match(text, mention.end)):
        return [known, Item(rival[1], slot)]
    if len(text) < 200 and (rival := _RIVAL_BEFORE.fullmatch(text, 0, mention.start)):
        return [Item(rival[1], slot), known]
    return [Item(text, slot, mention.name)]


def _gold_pieces(question: Question, known: Lexicon) -> list[tuple[str, str]]:
    gold = question.gold or ""
    pieces = _list_pieces(gold)
    slots = sum(PLAN_SLOT.match(text) is not None for _, text in pieces)
    is_plan = slots > 0 and (question.type == "type_4" or (slots > 1 and gold.lstrip('["').startswith("Stay at")))
    return _plan_pieces(gold, known) if is_plan else pieces


def _list_pieces(text: str) -> list[tuple[str, str]]:
    parts = (part for leaf in _leaves(text) for part in _SEPARATOR.split(_YEAR_PIECE.sub(r" \1", leaf)))
    pieces = list(filter(None, map(_bare, parts)))
    # A line that only introduces the list is part of its markup.
    return [("", piece) for piece in [piece for piece in pieces if not piece.endswith(":")] or pieces]


def _plan_pieces(text: str, known: Lexicon) -> list[tuple[str, str]]:
    pieces: list[tuple[str, str]] = []
    slot = ""
    for segment in re.split(r"[;\n\r]", "\n".join(_leaves(text, keyed=True)).replace("**", "")):
        phrases = list(PLAN_SLOT.finditer(segment))
        if not phrases:  # it continues a list of attractions, or has no slot
            slot = slot if slot == ATTRACTION or not pieces or pieces[-1][0] != slot else ""
            stretches = [] if _bare(segment).endswith(":") else [(slot, segment)]
        else:
            stops = [*(phrase.start() for phrase in phrases[1:]), len(segment)]
            stretches = [
                (phrase.lastgroup or "", segment[phrase.end() : stop])
                for phrase, stop in zip(phrases, stops, strict=True)
            ]
        for slot, stretch in stretches:
            stretch = re.sub(r"(?:[,.]|\band|\bthen|\s){1,20}$", "", stretch.strip())
            parts = _attractions(stretch, known) if slot == ATTRACTION else [stretch]
            pieces += [(slot, bare) for part in parts if (bare := _bare(part))]
    return pieces


def _attractions(text: str, known: Lexicon) -> Iterator[str]:
    for part in text.split(","):
        names = known.mentions(part, typos=False)
        start = 0
        for joint in _AND.finditer(part):
            if not any(name.start < joint.start() < name.end for name in names):
                yield part[start : joint.start()]
                start = joint.end()
        yield part[start:]


def _bare(piece: str) -> str:
    markup = _MARKUP.match(piece)
    text = piece[markup.end() if markup else 0 :].strip().strip("*_`").strip()
    if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”"):
        text = text[1:-1].strip()
    return text if any(character.isalnum() for character in text) else ""


def _leaves(text: str, *, keyed: bool = False) -> Iterator[str]:
    """The strings of a JSON or Python list, or else the text itself."""
    fenced = _FENCE.fullmatch(text) if "```" in text[:20] else None
    text = (fenced[1] if fenced else text).strip()
    value: Any = None
    if text[:1] in ("[", "{", '"'):
        value = parse_json(text)
    if value is None and text.startswith("['") and text.count("[") < 20:
        try:
            value = [str(part) for part in ast.literal_eval(text)]
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            value = None
    return _flatten(text if value is None else value, keyed)


def _flatten(value: Any, keyed: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from (
                f"{key}: {leaf}" if keyed and PLAN_SLOT.match(f"{key}:") else leaf for leaf in _flatten(child, keyed)
            )
    elif isinstance(value, list):
        for child in value:
            yield from _flatten(child, keyed)
    else:
        yield as_text(value)
