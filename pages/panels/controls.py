"""Filters and choices that mirror the URL. However many there are, they are one light element of the page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from pages.render import view
from pages.state import url

Options = Mapping[str, str] | Sequence[str]
"""Values, with their labels where those differ."""


@dataclass(frozen=True)
class Control:
    kind: Literal["one", "filter", "several", "search", "switch"]
    label: str
    name: str
    """Its parameter in the URL."""
    values: Sequence[str]
    resets: Sequence[str]
    """The parameters that a change drops."""
    options: Mapping[str, str] = field(default_factory=dict)
    keep: Sequence[str] | None = None
    """If given, the only other parameters that a change keeps."""
    placeholder: str = ""
    width: int | None = None


@dataclass
class Controls:
    """Each method adds a control, and returns what the URL says of it."""

    added: list[Control] = field(default_factory=list)

    def choose(
        self,
        label: str,
        name: str,
        options: Options,
        default: str | None = None,
        *,
        resets: Sequence[str] = (),
        keep: Sequence[str] | None = None,
        width: int | None = None,
    ) -> str:
        """One of the options. Without a default the choice is a filter that can be cleared, and is then empty."""
        labels, given = _labelled(options), url.get(name)
        if default is None and given:  # a filter that matches nothing here must still show, or it couldn't be cleared
            labels.setdefault(given, given)
        values = [value for value in (given, default) if value in labels][:1]
        self.added.append(
            Control("filter" if default is None else "one", label, name, values, resets, labels, keep, width=width)
        )
        return "".join(values)

    def choose_several(
        self, label: str, name: str, options: Iterable[str], *, resets: Sequence[str] = ()
    ) -> tuple[str, ...]:
        values = url.get_all(name)
        self.added.append(Control("several", label, name, values, resets, _labelled([*options, *values])))
        return values

    def search_box(self, label: str, placeholder: str, *, resets: Sequence[str] = ()) -> str:
        self.added.append(Control("search", label, "q", [url.get("q")], resets, placeholder=placeholder))
        return url.get("q")

    def switch(self, label: str, name: str, *, resets: Sequence[str] = ()) -> bool:
        self.added.append(Control("switch", label, name, url.get_all(name), resets))
        return bool(url.get(name))


@contextmanager
def filter_row() -> Iterator[Controls]:
    """Shows the controls side by side when the block ends."""
    row = Controls()
    yield row
    view.show_template("filters", controls=row.added)


def _labelled(options: Options) -> dict[str, str]:
    """Options that share a label are told apart by the start of their values."""
    if not isinstance(options, Mapping):
        return {option: option for option in options}
    uses = Counter(options.values())
    return {value: label if uses[label] == 1 else f"{label} ({value[:6]})" for value, label in options.items()}
