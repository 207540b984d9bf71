"""What pages made lately, so that a return to the same settings costs nothing."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import TypeVar

from cachetools import LRUCache, cached

Made = TypeVar("Made")


@cached(LRUCache(24), key=lambda settings, make: settings, lock=Lock())
def recent(settings: Hashable, make: Callable[[], Made]) -> Made:
    """All tabs share the result, so the settings must name all that it depends on."""
    return make()
