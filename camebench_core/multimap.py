"""Values grouped by key."""

from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def multimap(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """Keys and values keep their order."""
    grouped: dict[Key, list[Value]] = {}
    for key, value in pairs:
        grouped.setdefault(key, []).append(value)
    return grouped
