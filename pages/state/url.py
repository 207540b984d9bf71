"""The URL is the app's only state: links change it, and controls mirror it."""

import threading
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NoReturn
from urllib.parse import parse_qs, urlencode

import streamlit as st

from pages.state.memo import per_tab
from pages.state.page_table import PAGES

Change = str | int | Sequence[str] | None
Query = dict[str, list[str]]
SCOPE = ("data", "trajectory", "run", "baseline", "grader", "measure", "k", "swapped")
"""What is selected in the sidebar, and so carries over from page to page.

`swapped` names the baseline while it has changed places with the run, so that one of its own answers can be read.
"""


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def get_all(name: str) -> tuple[str, ...]:
    return tuple(st.query_params.get_all(name))


def _values(change: Change) -> list[str]:
    values = [str(change)] if isinstance(change, str | int) else list(change or ())
    return [] if values == [""] else values


def changed(query: Mapping[str, list[str]], changes: Mapping[str, Change]) -> Query:
    return {name: values for name, change in {**query, **changes}.items() if (values := _values(change))}


@lru_cache(maxsize=4096, typed=True)  # a page has hundreds of links, which repeat each other
def _written(name: str, change: str | int | tuple[str, ...] | None) -> str:
    return urlencode({name: _values(change)}, doseq=True)


def _all_written(query: Mapping[str, Change]) -> dict[str, str]:
    return {name: _written(name, tuple(each) if isinstance(each, list) else each) for name, each in query.items()}


def _address(page: str, written: Mapping[str, str]) -> str:
    return f"./{page}?{'&'.join(filter(None, written.values()))}"


def href(page: str, query: Query) -> str:
    return _address(page, _all_written(query))


class Links:
    """Makes the links of one page view. Each names the ids in use, so it means the same when pasted elsewhere."""

    def __init__(self, page: str, resolved: Mapping[str, Change]) -> None:
        self.page = page
        self.query = changed({name: st.query_params.get_all(name) for name in st.query_params}, resolved)
        self.scope = {name: self.query[name] for name in SCOPE if name in self.query}
        self._written_query, self._written_scope = _all_written(self.query), _all_written(self.scope)

    def here(self, **changes: Change) -> str:
        return _address(self.page, self._written_query | _all_written(changes))

    def to(self, page: str, /, **changes: Change) -> str:
        return _address(page, self._written_scope | _all_written(changes))


_this_run = threading.local()
"""A script's thread serves one tab. Reading the session's state costs more than making a link."""


def links() -> Links:
    current: Links = getattr(_this_run, "links", None) or st.session_state["links"]
    return current


def resolve(page: str, **ids: Change) -> None:
    """Says which ids are in use, whether or not the URL names them."""
    current = _this_run.links = st.session_state["links"] = Links(page, ids)
    last_seen()[place(page, current.scope)] = {
        name: values for name, values in current.query.items() if name not in SCOPE or name == "trajectory"
    }


def arrive(query: str | None) -> None:
    """Takes the query of a link that a fragment follows by itself."""
    if query is not None:
        st.query_params.from_dict(parse_qs(query))
        resolve(links().page, **{name: values for name, values in links().scope.items() if name not in st.query_params})


def last_seen() -> dict[tuple[str, ...], Query]:
    """The selection and filters with which this tab last showed each `place`."""
    return per_tab("last-seen", dict)


def place(page: str, scope: Query) -> tuple[str, ...]:
    """A page together with what its filters are about: its run, else its trajectory, else just the data."""
    about = next((name for name in ("run", "trajectory") if name in PAGES[page].selects), "")
    return page, *scope.get("data", ()), *scope.get(about, ())


def go(changes: Mapping[str, Change], keep: Collection[str] | None = None) -> NoReturn:
    """Shows this page with a changed URL, in one step of the history. With `keep`, all other parameters are dropped."""
    query = {name: values for name, values in links().query.items() if keep is None or name in keep}
    st.query_params.from_dict(changed(query, changes))
    st.rerun()
