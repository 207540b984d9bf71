"""What a reader saw, and the ids of what was retrieved, from cells of any shape."""

from collections.abc import Iterator
from typing import Any

import msgspec

from camebench_core.files.fields import as_ids, as_text
from camebench_core.formats.table.cells import as_number, is_blank, unpacked

_encode = msgspec.json.Encoder().encode


def snippets_in(value: Any) -> list[str]:
    """Texts stay whole, and objects become JSON. A list for each speaker becomes one list."""
    if isinstance(value, str) and value[:1] == "{":
        return [] if is_hollow(value) else [value]
    value = unpacked(value)
    if isinstance(value, dict) and all(isinstance(child, list) for child in value.values()):
        value = [item for child in value.values() for item in child]
    return [
        item if isinstance(item, str) else _encode(item).decode() if isinstance(item, dict) else as_text(item)
        for item in (value if isinstance(value, list) else [value])
        if not is_blank(item) and not is_hollow(item)
    ]


def is_hollow(value: Any) -> bool:
    """Whether it is a list or an object with nothing in it, such as `{"turns": []}`, also as text."""
    if isinstance(value, str):
        value = unpacked(value) if len(value) < 200 else value  # a context is too long to parse for this
    children = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and all(
        not child or (isinstance(child, dict | list) and is_hollow(child)) for child in children
    )


def ids_in(value: Any) -> tuple[str, ...]:
    """From a list of ids, of pairs of id and score or of objects, or from an object of scores by id."""
    value = unpacked(value)
    if isinstance(value, dict) and all(as_number(score) is not None for score in value.values()):
        value = sorted(value, key=lambda name: -(as_number(value[name]) or 0))
    return as_ids(value)


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a value that reads as words, and not as an id or a label."""
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from texts_in(child)
    elif isinstance(value, str) and (" " in value.strip() or not value.isascii()):
        yield value
