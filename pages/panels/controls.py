"""Filters and choices that mirror the URL. However many there are, they are one light element of the page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup

from camebench_core.retrieval.measures import MEASURES, SCORE, Measure
from camebench_core.text.words import sentence_case
from pages.render import view
from pages.state import url
from pages.state.scope import chosen_k

Options = Mapping[str, str] | Sequence[str]
"""Values, with their labels where those differ."""


_DEPTHS = (1, 3, 5, 10, 20, 50, 100)


class Controls:
    """Each method adds a control, and returns what the URL says of it.

    A change drops the parameters in `resets`: the row's, unless the control names its own.
    """

    def __init__(self, resets: Sequence[str] = ()) -> None:
        self._resets = resets
        self.added: dict[str, Markup] = {}

    def _add(
        self, kind: str, label: str, name: str, values: Sequence[str], resets: Sequence[str] = (), **more: Any
    ) -> None:
        resets = resets or self._resets
        self.added[name] = view.render(
            "control", kind=kind, label=label, name=name, values=values, resets=resets, **more
        )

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
        """One of the options. Without a default the choice is a filter that can be cleared, and is then empty.

        With `keep`, a change drops all but those parameters.
        """
        labels, given = _labelled(options), url.get(name)
        if default is None and given:  # a filter that matches nothing here must still show, or it couldn't be cleared
            labels.setdefault(given, given)
        values = [value for value in (given, default) if value in labels][:1]
        kind = "filter" if default is None else "one"
        self._add(kind, label, name, values, resets, options=labels, keep=keep, width=width)
        return "".join(values)

    def choose_several(self, label: str, name: str, options: Iterable[str]) -> tuple[str, ...]:
        values = url.get_all(name)
        self._add("several", label, name, values, options=_labelled([*options, *values]))
        return values

    def search_box(self, label: str, placeholder: str) -> str:
        self._add("search", label, "q", [url.get("q")], placeholder=placeholder)
        return url.get("q")

    def switch(self, label: str, name: str, *, resets: Sequence[str] = ()) -> bool:
        self._add("switch", label, name, url.get_all(name), resets)
        return bool(url.get(name))

    def choose_measure(self, measure: Measure | None, *, has_answers: bool, stated_k: int | None = None) -> None:
        """And k, if the measure is one of retrieval."""
        resets = ("page", "question", "turn", "cause", "stage", "status")
        names = {each.id: sentence_case(each.name) for each in MEASURES.values()}
        options = ({SCORE: "Score of the answers"} if has_answers else {}) | names
        self.choose("Measure", "measure", options, measure.id if measure else SCORE, resets=resets)
        if measure:
            depths = {str(depth): f"First {depth}" for depth in sorted({*_DEPTHS, chosen_k() or 1})}
            whole = {"": f"First {stated_k}, as it states" if stated_k else "All retrieved"}
            self.choose("k", "k", whole | depths, "", resets=resets)


@contextmanager
def filter_row(*resets: str) -> Iterator[Controls]:
    """Shows the controls side by side when the block ends."""
    row = Controls(resets)
    yield row
    view.show_template("filters", controls=row.added)


def _labelled(options: Options) -> dict[str, str]:
    """Options that share a label are told apart by the start of their values."""
    if not isinstance(options, Mapping):
        return {option: option for option in options}
    uses = Counter(options.values())
    return {value: label if uses[label] == 1 else f"{label} ({value[:6]})" for value, label in options.items()}
