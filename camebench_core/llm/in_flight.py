"""Keeps one request from being on its way twice, whichever job or thread wants its reply."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_keys: set[str] = set()
_changed = threading.Condition()


@contextmanager
def claimed(keys: Collection[str]) -> Iterator[None]:
    """Waits for whoever holds one of these. Look in the store again inside the block, and save before leaving it."""
    with _changed:
        _changed.wait_for(lambda: _keys.isdisjoint(keys))
        _keys.update(keys)
    try:
        yield
    finally:
        with _changed:
            _keys.difference_update(keys)
            _changed.notify_all()
