"""The URL is the app's only state: links change it, and widgets mirror it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal
from urllib.parse import parse_qs, quote_plus

import streamlit as st

from pages.state.page_table import PAGES

Change = str | int | Sequence[str] | None
Query = dict[str, list[str]]
SCOPE = ("data", "trajectory", "run", "baseline", "grader", "swapped")
"""What is selected in the sidebar, and so carries over from page to page.

`swapped` names the baseline while it has changed places with the run, so that one of its own answers can be read.
"""


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def get_all(name: str) -> tuple[str, ...]:
    return tuple(st.query_params.get_all(name))


def changed(query: Mapping[str, list[str]], changes: Mapping[str, Change]) -> Query:
    result = dict(query)
    for name, value in changes.items():
        result[name] = [str(value)] if isinstance(value, (str, int)) else list(value or ())
    return {name: values for name, values in result.items() if values and values != [""]}


_quoted = lru_cache(maxsize=4096)(quote_plus)  # a page has hundreds of links, which repeat each other


def href(page: str, query: Query) -> str:
    pairs = [f"{_quoted(name)}={_quoted(value)}" for name, values in query.items() for value in values]
    return f"./{page}?{'&'.join(pairs)}"


class Links:
    """Makes the links of one page view. Each names the ids in use, so it means the same when pasted elsewhere."""

    def __init__(self, page: str, resolved: Mapping[str, Change]) -> None:
        self.page = page
        self.query = changed({name: st.query_params.get_all(name) for name in st.query_params}, resolved)
        self.scope = {name: self.query[name] for name in SCOPE if name in self.query}

    def here(self, **changes: Change) -> str:
        return href(self.page, changed(self.query, changes))

    def to(self, page: str, /, **changes: Change) -> str:
        return href(page, changed(self.scope, changes))


def links() -> Links:
    current: Links = st.session_state["links"]
    return current


def resolve(page: str, **ids: Change) -> None:
    """Says which ids are in use, whether or not the URL names them."""
    current = st.session_state["links"] = Links(page, ids)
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
    seen: dict[tuple[str, ...], Query] = st.session_state.setdefault("last-seen", {})
    return seen


def place(page: str, scope: Query) -> tuple[str, ...]:
    """A page together with what its filters are about: its run, else its trajectory, else just the data."""
    about = next((name for name in ("run", "trajectory") if name in PAGES[page].selects), "")
    return page, *scope.get("data", ()), *scope.get(about, ())


def go(changes: Mapping[str, Change], keep: Iterable[str] | None = None) -> None:
    """Changes the URL in one step of the browser's history. With `keep`, all other parameters are dropped."""
    query = links().query
    st.query_params.from_dict(
        changed(query if keep is None else {name: query[name] for name in keep if name in query}, changes)
    )


def _mirror(
    name: str, value: object, resets: Iterable[str], keep: Iterable[str] | None = None
) -> tuple[str, Callable[[], None]]:
    key = f"url-{links().page if name not in SCOPE else ''}-{name}"
    st.session_state[key] = value

    def write() -> None:
        chosen = st.session_state[key]
        go({**dict.fromkeys(resets), name: ("1" if chosen else None) if isinstance(chosen, bool) else chosen}, keep)

    return key, write


def _distinct(options: Mapping[str, str]) -> dict[str, str]:
    """Streamlit tells options apart by their labels."""
    uses = Counter(options.values())
    return {value: label if uses[label] == 1 else f"{label} ({value[:6]})" for value, label in options.items()}


def _labelled(options: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    return _distinct(options) if isinstance(options, Mapping) else {option: option for option in options}


def choose(
    label: str,
    name: str,
    options: Mapping[str, str] | Sequence[str],
    default: str | None = None,
    *,
    resets: Iterable[str] = (),
    keep: Iterable[str] | None = None,
    width: int | Literal["stretch"] = "stretch",
) -> str:
    """One of the options. Without a default the choice is a filter that can be cleared, and is then empty."""
    labels = _labelled(options)
    given = get(name)
    if default is None and given:  # a filter that matches nothing here must still show, or it couldn't be cleared
        labels.setdefault(given, given)
    value = given if given in labels else default if default in labels else None
    key, write = _mirror(name, value, resets, keep)
    st.selectbox(
        label,
        list(labels),
        None if default is None or value is None else 0,
        labels.__getitem__,
        key,
        on_change=write,
        placeholder="Any" if default is None else "Choose",
        width=width,
        disabled=not labels,
    )
    return value or ""


def choose_several(label: str, name: str, options: Iterable[str], *, resets: Iterable[str] = ()) -> tuple[str, ...]:
    values = get_all(name)
    choices = list(dict.fromkeys((*options, *values)))
    key, write = _mirror(name, list(values), resets)
    st.multiselect(
        label, choices, key=key, on_change=write, placeholder="Any" if choices else "None here", disabled=not choices
    )
    return values


def search_box(label: str, placeholder: str, *, resets: Iterable[str] = ()) -> str:
    key, write = _mirror("q", get("q"), resets)
    st.text_input(label, key=key, on_change=write, placeholder=placeholder)
    return get("q")


def switch(label: str, name: str, *, resets: Iterable[str] = ()) -> bool:
    key, write = _mirror(name, bool(get(name)), resets)
    st.checkbox(label, key=key, on_change=write)
    return bool(get(name))
