"""Lists in scripts that put no spaces between words, such as Chinese, where a name has no edges to be found by."""

import re

from camebench_core.scoring import Item
from camebench_core.text.words import fold

_SEPARATOR = re.compile(r"[、，；,;\n]")
_LIST_MARK = re.compile(r"[、；,;\n]|或者?|还是")


def gold_parts(gold: tuple[Item, ...]) -> tuple[Item, ...]:
    parts = (part.strip(" 。") for item in gold for part in _SEPARATOR.split(item.text))
    return tuple(Item(part) for part in parts if part)


def given_parts(answer: str, gold: tuple[Item, ...]) -> tuple[Item, ...]:
    """Each listed piece stands for the gold items that it holds, or else for itself."""
    pieces = [piece for piece in map(str.strip, _LIST_MARK.split(answer)) if piece]
    held = ([item for item in gold if fold(item.text) in fold(piece)] or [Item(piece)] for piece in pieces)
    return tuple(dict.fromkeys(item for items in held for item in items))
