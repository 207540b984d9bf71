"""What all figures share. They carry no theme: text takes the page's colour, and the rest suits light and dark."""

import html
import zlib
from functools import lru_cache
from typing import Any

from camebench_core.text.words import shorten

Figure = dict[str, Any]
"""In Plotly's schema. A mark's `customdata` says how a click on it changes the URL."""
NEUTRAL = "#8c96a3"
FAINT = "rgba(140, 150, 163, 0.22)"
COLOURS = ("#2f80c9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8e6bd1", "#a0714f")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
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


def axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}, "gridcolor": FAINT, "zeroline": False, "fixedrange": True}


def layout(height: int, **settings: Any) -> dict[str, Any]:
    return {
        "height": height,
        "margin": {"l": 4, "r": 8, "t": 6, "b": 6},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 12, "family": "Source Sans, sans-serif"},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#222a35", "bordercolor": "#222a35", "font": {"color": "#ffffff"}, "align": "left"},
        **settings,
    }
