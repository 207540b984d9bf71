"""What all figures share. They carry no theme: text takes the page's colour, and the rest suits light and dark."""

import html
import zlib
from collections.abc import Iterable
from itertools import count
from math import ceil, floor
from typing import Any

from camebench_core.model import Trajectory
from camebench_core.text.words import shorten

Figure = dict[str, Any]
"""In Plotly's schema. A mark's `customdata` says how a click on it changes the URL."""
_LONGEST_LANE_NAME = 28
_MOST_TICKS = 7
NEUTRAL = "#8c96a3"
FAINT = "rgba(140, 150, 163, 0.22)"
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


def action_colour(action: str) -> str:
    """The same on every page and in every trajectory."""
    return _ACTIONS.get(action.lower()) or _SPARE[zlib.crc32(action.lower().encode()) % len(_SPARE)]


def translucent(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(colour[1:]), opacity)


def literal(text: str, length: int = 60) -> str:
    """Plotly reads tags and `%{…}` templates in labels."""
    return html.escape(shorten(text, length), quote=False).replace("%{", "%&#123;")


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


def lane_margins(names: Iterable[str]) -> dict[str, int]:
    """Estimated, because Plotly's own margins cost a second layout of the whole figure."""
    longest = min(_LONGEST_LANE_NAME, max(map(len, names)))
    return {"l": round(14 + 5.9 * longest), "r": 18, "t": 6, "b": 44}


def lane_axis(names: list[str], size: int = 12) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [literal(name, _LONGEST_LANE_NAME) + " " for name in names],
        "tickfont": {"size": size},
        "range": [len(names) - 0.5, -0.5],
        "gridcolor": FAINT,
        "zeroline": False,
        "fixedrange": True,
    }


def x_axis(low: float, high: float) -> dict[str, Any]:
    return {"range": [low, high], "showgrid": False, "zeroline": False, "ticks": "outside", "tickcolor": FAINT}


def turn_axis(trajectory: Trajectory, low: float, high: float, margin: float) -> dict[str, Any]:
    """Turns stand at their place, from 1. A tick shows the turn's own number, or else its place."""
    rounded = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in rounded if high - low < step * _MOST_TICKS)
    places = range(ceil(low / step) * step, floor(high) + 1, step)
    return x_axis(low - margin, high + margin) | {
        "title": {"text": "turn", "standoff": 6},
        "tickangle": 0,
        "tickvals": list(places),
        "ticktext": [f"{int(trajectory.labels[place - 1]) if trajectory.is_numbered else place:,}" for place in places],
    }
