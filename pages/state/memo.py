"""What outlasts a rerun, so that a click repeats only the work that it changes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import TypeVar

import streamlit as st
from cachetools import LRUCache, cached

Made = TypeVar("Made")


def per_tab(name: str, make: Callable[[], Made], *depends_on: object) -> Made:
    """One object for this tab, which is made again when what it depends on has changed."""
    held: tuple[object, Made] | None = st.session_state.get(name)
    if held is None or held[0] != depends_on:
        held = st.session_state[name] = depends_on, make()
    return held[1]


@cached(LRUCache(32), key=lambda settings, make: settings, lock=Lock())
def recent(settings: Hashable, make: Callable[[], Made]) -> Made:
    """All tabs share the result, so the settings must name all that it depends on."""
    return make()
