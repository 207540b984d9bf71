"""Puts templates and figures on the page. Templates escape everything, so data never reaches a Markdown parser."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from camebench_core.charts.exporting import rows_of
from camebench_core.charts.style import Figure, action_colour
from camebench_core.export.tables import escape_markdown, figure, p_figure, signed
from camebench_core.formats.question_types import explain_type, type_name
from camebench_core.model import Trajectory
from camebench_core.problems import InputError, Level, Progress, counted
from camebench_core.results.facets import FACETS
from camebench_core.text.words import sentence_case, shorten
from pages.render import downloads
from pages.render.marking import Highlights, with_spans, with_turn_links, word_comparison
from pages.render.remedies import explained
from pages.state import url
from pages.state.memo import per_tab

_HERE = Path(__file__).resolve().parent
_VIEW_PARTS = ("internals", "redraw", "controls", "lanes", "chart")
DIGITS = 3
"""More would claim a precision that a few hundred questions don't have."""
_QUIET_SECONDS = 0.4
_FOLLOWED: ContextVar[tuple[str, ...]] = ContextVar("followed", default=())


def here(**changes: url.Change) -> str:
    return url.links().here(**changes)


def to(page: str, /, **changes: url.Change) -> str:
    return url.links().to(page, **changes)


def to_failures(**filters: url.Change) -> str:
    """To the run's questions in all trajectories."""
    return to("failures", trajectory=None, **filters)


def turn_here(trajectory: Trajectory, position: int, parameter: str = "turn") -> str:
    return here(**{parameter: trajectory.labels[position]})


def turn_link(trajectory: Trajectory, position: int) -> str:
    """To the turn or, where only a run knows it, to the run's note on it."""
    return to("timeline" if trajectory.turns else "memory", trajectory=trajectory.id, turn=trajectory.labels[position])


_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    bytecode_cache=FileSystemBytecodeCache(),  # compiling would add a tenth of a second to each first visit
)
_TEMPLATES.globals.update(here=here, to=to, to_failures=to_failures, turn_here=turn_here, turn_link=turn_link)
_TEMPLATES.globals.update(with_spans=with_spans, with_turn_links=with_turn_links, word_comparison=word_comparison)
_TEMPLATES.globals.update(Highlights=Highlights, facets=FACETS)
_TEMPLATES.filters.update(
    explained=explained,
    figure=lambda value, digits=DIGITS: figure(value, digits),
    shorten=shorten,
    counted=counted,
    colour=action_colour,
    type_name=type_name,
    explain_type=explain_type,
    number=lambda value: "–" if value is None else f"{value:,}",
    percent=lambda share: f"{100 * share:.2f}%",
    sentence=sentence_case,
    signed=lambda value: signed(value, DIGITS),
    p_figure=p_figure,
)
_TEMPLATES.globals["parts"] = _TEMPLATES.get_template("parts.html").module


@cache
def asset(name: str) -> str:
    return (_HERE / "static" / name).read_text(encoding="utf-8")


@cache
def styles() -> str:
    """Every style sheet, the frame's and the shared parts' before each page's own."""
    own = sorted(path.name for path in (_HERE / "static").glob("*.css"))
    return "".join(map(asset, dict.fromkeys(("base.css", "parts.css", *own))))


@cache
def component(name: str) -> Any:
    """Runs `static/NAME.js`, after the scripts that it is made of."""
    parts = _VIEW_PARTS if name == "view" else ()
    script = "".join(asset(f"{part}.js") for part in (*parts, name))
    return st.components.v2.component(f"camebench_{name}", js=script, isolate_styles=False)


def render(template: str, /, **context: Any) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{template}.html").render(context))


def show(key: str, html: Markup) -> None:
    """Links inside it change the URL without a reload."""
    data = {"html": str(html), "follows": _FOLLOWED.get()}
    component("view")(
        key=f"view-{key}", data=data, on_query_change=lambda: url.arrive(st.session_state[f"view-{key}"].query)
    )


def following(*parameters: str) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Makes a fragment of a page. A link that changes only these parameters redraws it alone, which is much faster."""

    def decorate(draw: Callable[[], None]) -> Callable[[], None]:
        @st.fragment
        @wraps(draw)
        def fragment() -> None:
            outer = _FOLLOWED.set(parameters)
            try:
                draw()
            finally:
                _FOLLOWED.reset(outer)

        return fragment

    return decorate


def show_template(template: str, /, **context: Any) -> None:
    show(template, render(template, **context))


def plotted(key: str, figure: Figure) -> Markup:
    """A figure with its downloads, to be put in a template."""
    links = downloads.links(key, lambda: (figure, rows_of(figure)))
    chart = Markup('<div class="figure">{}<div class="cb-chart" data-chart="{}" data-figure="{}"></div></div>')
    return chart.format(links, key, json.dumps(figure))


def notice(message: str, level: Level = "info") -> None:
    st.html(Markup('<div class="cb"><div class="notice {}" role="status">{}</div></div>').format(level, message))


@contextmanager
def showing_errors() -> Iterator[None]:
    """Bad input ends the block with its message, and the page continues."""
    try:
        yield
    except InputError as error:
        notice(explained(error), "error")


def menu(label: str, key: str, fill: Callable[[], None]) -> None:
    """A pop-over that runs only while it is open, since each widget in it would slow every click."""
    popover = st.popover(label, key=key, on_change="rerun")
    if popover.open:
        with popover:
            fill()


def go_to(href: str) -> NoReturn:
    """As a link does. After `st.switch_page`, Back would show this page with the next one's parameters."""
    show("go", Markup('<span data-go="{}"></span>').format(href))
    st.stop()


def dead_end(message: str, *ways_on: tuple[str, str]) -> NoReturn:
    """Ends the page with what is lacking, and links to what can be done about it."""
    show_template("dead_end", message=message, ways_on=ways_on)
    st.stop()


@contextmanager
def waiting(doing: str, *about: str, meanwhile: Callable[[], Markup] | None = None) -> Iterator[None]:
    """A spinner for work that is slow only the first time. One that never shows still costs each click a redraw."""
    done: set[tuple[str, ...]] = per_tab("waited-for", set)
    with ExitStack() as shown:
        if (doing, *about) not in done:
            if meanwhile:
                shown.callback(st.html(Markup('<div class="cb">{}</div>').format(meanwhile())).empty)
            shown.enter_context(st.spinner(doing))
        yield
    done.add((doing, *about))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shows only once the work has taken a moment."""
    place, due = None, time.monotonic() + _QUIET_SECONDS

    def report(share: float, doing: str) -> None:
        nonlocal place, due
        if time.monotonic() >= due:
            place, due = place or st.empty(), time.monotonic() + 0.1
            place.progress(min(share, 1.0), escape_markdown(doing))

    try:
        yield report
    finally:
        if place:
            place.empty()
