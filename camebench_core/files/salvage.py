"""What is whole of a harness file that is cut off or broken. It is one JSON document, so no line stands alone."""

import json
import re
from contextlib import suppress
from typing import Any

_DECODE = json.JSONDecoder(strict=False).raw_decode
_KEY = re.compile(r'\s*[{,]\s*"([^"\\]*)"\s*:\s*')
_RESULTS = re.compile(r"question.*(?:retrieval|generation|evaluation).?results", re.I)
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=\{)")
# Anything else after an entry means that a stray brace closed it early, so that it lacks fields.
_AFTER_ENTRY = re.compile(r"\s*(?:,\s*(?=\{|\Z)|\Z|(?=\]\s*(?:[,}]|\Z)))")


def whole_part(text: str) -> dict[str, Any]:
    """The fields up to the list of results, which comes last, with its entries before the fault. Else nothing."""
    document: dict[str, Any] = {}
    position = 0
    with suppress(ValueError, RecursionError):
        while key := _KEY.match(text, position):
            if _RESULTS.fullmatch(key[1]) and (opening := _LIST_OF_OBJECTS.match(text, key.end())):
                entries = _whole_entries(text, opening.end())
                return {**document, key[1]: entries} if entries else {}
            document[key[1]], position = _DECODE(text, key.end())
    return {}


def _whole_entries(text: str, position: int) -> list[Any]:
    entries = []
    with suppress(ValueError):
        while True:
            entry, position = _DECODE(text, position)
            if not (gap := _AFTER_ENTRY.match(text, position)):
                break
            entries.append(entry)
            position = gap.end()
    return entries
