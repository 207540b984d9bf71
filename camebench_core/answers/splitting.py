"""Cuts gold and answers into pieces of text: lists at their separators, and plans at their slots."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from camebench_core.domains.travel import PLAN_SLOT, slot_first
from camebench_core.files.fields import Fields, as_text
from camebench_core.files.records import parse_json
from camebench_core.model import Question
from camebench_core.text.names import Lexicon
from camebench_core.text.plans import ATTRACTION

_SEPARATOR = re.compile(r"[;\n\r\u2028\u2029]|(?<!\d),|,(?!\d{3}(?!\d))")
_FENCE = re.compile(r"\s*```\w*\n(.*?)\s*```\s*", re.S)
_MARKUP = re.compile(r"\s*(?:(?:[-*+•–]|\(?\d{1,2}[.)])\s+|•)?(?:(?:and|or)\s+)?")
_AND = re.compile(r"\s+(?:and|&)\s+", re.I)
_COMMA_BEFORE_DATE = re.compile(
    r",\s*(?=\((?:\d{4}|n\.d\.)\))|(?<=[^\W\d]),\s*(?=(?:(?:19|20)\d\d|n\.d\.)(?:[);\n]|$))"
)
_NUMBERED = re.compile(r"\s*\(?1[.)]\s")
_NEXT_NUMBER = re.compile(r"\s(?=\(?\d{1,2}[.)]\s)")
_KEPT_COMMA = "\ue000"


def gold_pieces(question: Question, known: Lexicon) -> list[tuple[str, str]]:
    gold = question.listed_gold or ""
    pieces = list_pieces(gold, known)
    slots = sum(PLAN_SLOT.match(text) is not None for _, text in pieces)
    is_plan = slots > 0 and (question.type == "type_4" or (slots > 1 and gold.lstrip('["').startswith("Stay at")))
    return plan_pieces(gold, known) if is_plan else pieces


def list_pieces(text: str, known: Lexicon) -> list[tuple[str, str]]:
    """Each piece with its slot, which in a list is empty."""
    pieces = [bare for leaf in _leaves(text) for part in _separate(leaf, known) if (bare := _bare(part))]
    # A line that only introduces the list is part of its markup.
    return [("", piece) for piece in [piece for piece in pieces if not piece.endswith(":")] or pieces]


def harness_pieces(text: str) -> int:
    """How many items the authors' harness sees in an answer, but for the comma in "$1,250.00"."""
    return sum(bool(part.strip()) for leaf in _leaves(text) for part in _SEPARATOR.split(leaf))


def is_structured(text: str) -> bool:
    """Whether it is a JSON or Python list or object."""
    return text[:1] in ("[", "{") and list(_leaves(text)) != [text]


def _separate(text: str, known: Lexicon) -> list[str]:
    """A comma inside a known name, or before a source's date, separates nothing."""
    text = _COMMA_BEFORE_DATE.sub(" ", text)
    if _NUMBERED.match(text):
        text = _NEXT_NUMBER.sub("\n", text)
    for name in known.names_with_commas:
        text = re.sub(re.escape(name), lambda hit: hit[0].replace(",", _KEPT_COMMA), text, flags=re.I)
    return [part.replace(_KEPT_COMMA, ",") for part in _SEPARATOR.split(text)]


def plan_pieces(text: str, known: Lexicon) -> list[tuple[str, str]]:
    pieces: list[tuple[str, str]] = []
    slot = ""
    for segment in re.split(r"[;\n\r]", "\n".join(_leaves(text, keyed=True)).replace("**", "")):
        segment = slot_first(segment)
        phrases = list(PLAN_SLOT.finditer(segment))
        stops = [*(phrase.start() for phrase in phrases), len(segment)][1:]
        stretches = [(hit.lastgroup or "", segment[hit.end() : stop]) for hit, stop in zip(phrases, stops, strict=True)]
        if not phrases:  # it continues a list of attractions, or has no slot
            slot = slot if slot == ATTRACTION or not pieces or pieces[-1][0] != slot else ""
            stretches = [] if _bare(segment).endswith(":") else [(slot, segment)]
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
    text = _MARKUP.sub("", piece, count=1).strip().strip("*_`").strip()
    if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”"):
        text = text[1:-1].strip()
    return text if any(character.isalnum() for character in text) else ""


def _leaves(text: str, *, keyed: bool = False) -> Iterator[str]:
    """The strings of a JSON or Python list, or else the text itself."""
    fenced = _FENCE.fullmatch(text) if "```" in text[:20] else None
    text = (fenced[1] if fenced else text).strip()
    value = parse_json(text) if text[:1] in ("[", "{", '"') else None
    if value is None and text.startswith("['") and text.count("[") < 20:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            value = [str(part) for part in ast.literal_eval(text)]
    return _flatten(text if value is None else value, keyed)


def _flatten(value: Any, keyed: bool) -> Iterator[str]:
    if Fields(value).has("answer"):  # its other keys explain the answer and are no part of it
        yield from _flatten(Fields(value).get("answer"), keyed)
    elif isinstance(value, dict):
        for key, child in value.items():
            label = f"{key}: " if keyed and PLAN_SLOT.match(f"{key}:") else ""
            yield from (label + leaf for leaf in _flatten(child, keyed))
    elif isinstance(value, list):
        for child in value:
            yield from _flatten(child, keyed)
    else:
        yield as_text(value)
