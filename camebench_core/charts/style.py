"""What all figures share. They carry no theme: text takes the page's colour, and the rest suits light and dark."""

import html
import textwrap
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from camebench_core.text.words import shorten

Figure = dict[str, Any]
"""In Plotly's schema. A mark's `customdata` says how a click on it changes the URL."""
LEGEND_ABOVE = {"itemclick": False, "itemdoubleclick": False, "orientation": "h", "yanchor": "bottom", "y": 1.02}
NEUTRAL = "#8c96a3"
FAINT = "rgba(140, 150, 163, 0.22)"
COLOURS = ("#2f80c9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8e6bd1", "#a0714f")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
DASHES = ("solid", "dash", "dot", "dashdot")
"""For the lines of one figure, which must also differ in grey."""
# After Okabe and Ito's colour-blind-safe palette. The two domains never share a chart, so they can share colours.
_ACTIONS = {
    "propose": "#2f80c9",
    "inquire": "#e69f00",
    "compare": "#cc79a7",
    "decide": "#009e73",
    "set_day": NEUTRAL,
    "attack": "#d55e00",
    "defend": "#009e73",
    "background_supply": "#cc79a7",
    "summarize": NEUTRAL,
    "": "#5b9bd0",
}
_SPARE = ("#56b4e9", "#b3a924", "#8e6bd1", "#a0714f", "#44aa99", "#b8466e")


@lru_cache(maxsize=256)
def action_colour(action: str) -> str:
    """The same on every page and in every trajectory."""
    return _ACTIONS.get(action.lower()) or _SPARE[zlib.crc32(action.lower().encode()) % len(_SPARE)]


def translucent(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(colour[1:]), opacity)


def literal(text: str, length: int = 60) -> str:
    """Plotly reads tags and `%{…}` templates in labels."""
    return html.escape(shorten(text, length), quote=False).replace("%{", "%&#123;")


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}, "gridcolor": FAINT, "zeroline": False, "fixedrange": True, **more}


def scatter(mode: str, x: Sequence[float | None], y: Sequence[float | None], **more: Any) -> Figure:
    return {"type": "scatter", "mode": mode, "x": x, "y": y, **more}


def series(number: int, name: str, x: Sequence[float | None], y: Sequence[float | None], size: int) -> Figure:
    """One of a figure's lines, with a colour, a dash and a symbol of its own."""
    line = {"color": COLOURS[number % len(COLOURS)], "width": 1.5, "dash": DASHES[number % len(DASHES)]}
    marker = {"size": size, "symbol": SYMBOLS[number % len(SYMBOLS)]}
    return scatter("lines+markers", x, y, name=name, line=line, marker=marker)


def named_rows(names: Sequence[str]) -> tuple[dict[str, Any], int, int]:
    """An axis with a row for each name, from the top; the margin that it needs; and the figure's height."""
    wrapped = [textwrap.wrap(name, 26, max_lines=3, placeholder="…") or [""] for name in names] or [[""]]
    texts = ["<br>".join(map(literal, each)) + " " for each in wrapped]
    rows = axis("", tickvals=list(range(len(names))), ticktext=texts, range=[len(wrapped) - 0.5, -0.5], showgrid=False)
    longest = max(len(line) for each in wrapped for line in each)
    return rows, round(14 + 6.2 * longest), 50 + len(wrapped) * max(24, 3 + 14 * max(map(len, wrapped)))


def error_bars(values: Sequence[float], intervals: Sequence[tuple[float, float]], colour: str) -> dict[str, Any]:
    pairs = list(zip(values, intervals, strict=True))
    ends = {"array": [high - each for each, (_, high) in pairs], "arrayminus": [each - low for each, (low, _) in pairs]}
    return ends | {"color": colour, "thickness": 1, "width": 3}


def figure(traces: list[Figure], caption: str, height: int, margin: dict[str, int], **settings: Any) -> Figure:
    """The caption is drawn only where the figure stands alone."""
    layout = {
        "meta": {"caption": caption},
        "height": height,
        "margin": {"r": 8, "t": 6, "b": 40} | margin,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 12, "family": "Source Sans, sans-serif"},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#222a35", "bordercolor": "#222a35", "font": {"color": "#ffffff"}, "align": "left"},
    }
    return {"data": traces, "layout": layout | settings}
