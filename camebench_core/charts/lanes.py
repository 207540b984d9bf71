"""Marks in lanes over an axis of turns or of time, as plain shapes.

These charts change on most clicks, and Plotly takes longer to draw one than a click may take in all. So pages
draw the shapes themselves, and `lane_figure` makes the figure for a notebook or a file. Places are
percentages of the plot's width and height, from its top left, so that a chart fits any window without being made again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from math import ceil, floor
from typing import Any, Literal, NamedTuple

from camebench_core.charts.style import NEUTRAL, SYMBOLS, Figure, action_colour, axis, figure, literal, scatter
from camebench_core.model import Trajectory

_MOST_TICKS = 6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_TIME_STEPS = (1, 5, 15, *(n * _MINUTE for n in (1, 2, 5, 10, 15, 30)), *(n * _HOUR for n in (1, 2, 3, 6, 12)))
_DAY_STEPS = (1, 2, 7, 14)

Shape = Literal["bar", "circle", "diamond", "hit", "disagreement"]
_FLAGS = {
    "hit": ("search hit", "triangle-down-open", "#8a6d00"),
    "disagreement": ("filed otherwise", "x-open", "#b00020"),
}


class Label(NamedTuple):
    text: str
    x: float = 0
    y: float = 0


class Point(NamedTuple):
    shape: Shape
    x: float
    y: float
    action: str
    lane: str
    tip: str
    """Shown under the pointer; its first line is its heading."""
    turn: str
    """The label of the turn that a click opens."""
    span: tuple[int, int] | None = None
    """The places, from 1, of its first and last turn. Marks that have them can be zoomed to."""
    entity: str = ""
    """One that a click selects."""
    height: float = 0
    """A bar's."""
    turns: int = 1


class Line(NamedTuple):
    corners: list[tuple[float, float]]
    dotted: bool = False


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    title: str = ""

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass
class LaneChart:
    axis: Axis
    caption: str
    heights: tuple[int, int]
    """The least and the most that the plot should have, in pixels."""
    lanes: list[Label] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    captions: list[Label] = field(default_factory=list)
    headings: list[Label] = field(default_factory=list)
    bar_width: float = 0
    ruled: bool = True
    """Whether each lane has a faint line."""


def lane_figure(chart: LaneChart) -> Figure:
    """Actions differ in symbol too, for print."""
    traces: list[Figure] = []
    for is_dotted in (False, True):
        corners = [
            corner for line in chart.lines if line.dotted == is_dotted for corner in (*line.corners, (None, None))
        ]
        line = {"color": NEUTRAL, "width": 0.7, "dash": "dot" if is_dotted else "solid"}
        traces.append(_trace(corners, "lines", line=line, showlegend=False, hoverinfo="skip"))
    kinds: dict[str, list[Point]] = {}
    for point in chart.points:
        kinds.setdefault(_FLAGS[point.shape][0] if point.shape in _FLAGS else point.action, []).append(point)
    for number, (kind, points) in enumerate(kinds.items()):
        _, symbol, colour = _FLAGS.get(points[0].shape, ("", SYMBOLS[number % len(SYMBOLS)], action_colour(kind)))
        tips = ["<br>".join(literal(line, 100) for line in point.tip.split("\n")) for point in points]
        style = {"marker": {"symbol": symbol, "color": colour, "size": 6}, "hovertext": tips, "hoverinfo": "text"}
        traces.append(
            _trace([(each.x, each.y) for each in points], "markers", name=literal(kind or "turn", 24), **style)
        )
    for labels, side in ((chart.captions, "top center"), (chart.headings, "top right")):
        texts = {"text": [literal(each.text) for each in labels], "textposition": side, "textfont": {"size": 9}}
        traces.append(_trace([each[1:] for each in labels], "text", showlegend=False, hoverinfo="skip", **texts))
    names, ticks = [literal(lane.text, 22) + " " for lane in chart.lanes], chart.axis.ticks
    across = {"tickvals": [chart.axis.place(value) for value, _ in ticks], "ticktext": [text for _, text in ticks]}
    down = {"tickvals": [lane.y for lane in chart.lanes], "ticktext": names, "tickfont": {"size": 10}}
    return figure(
        [trace for trace in traces if trace["x"]],
        chart.caption,
        46 + min(round(chart.heights[0] * 1.4), chart.heights[1]),
        {"l": round(12 + 5.6 * min(23, max(map(len, names)))), "r": 14},
        showlegend=len(kinds) > 1,
        xaxis=axis(chart.axis.title or "time", **across, range=[0, 100], showgrid=False, ticks="outside", tickangle=0),
        yaxis=axis("", **down, range=[100, 0], showgrid=chart.ruled),
    )


def _trace(places: Sequence[tuple[float | None, float | None]], mode: str, **more: Any) -> Figure:
    return scatter(mode, [x for x, _ in places], [y for _, y in places], cliponaxis=False, **more)


def lane_rows(chart: LaneChart) -> list[dict[str, Any]]:
    """A mark that groups turns has its first turn's label and its commonest action."""
    return [
        {"lane": each.lane, "turn": each.turn, "turns": each.turns, "action": each.action}
        | {"mark": _FLAGS[each.shape][0] if each.shape in _FLAGS else ""}
        for each in chart.points
    ]


def turn_axis(trajectory: Trajectory, first: float, last: float, margin: float) -> Axis:
    """Turns stand at their place, from 1. A tick shows the turn's own number, or else its place."""
    step = next(step for step in _round_numbers() if last - first <= step * _MOST_TICKS)
    places = range(ceil(first / step) * step, floor(last) + 1, step)
    numbers = [int(trajectory.labels[place - 1]) if trajectory.is_numbered else place for place in places]
    ticks = [(float(place), f"{number:,}") for place, number in zip(places, numbers, strict=True)]
    return Axis(first - margin, last + margin, ticks, "turn")


def time_axis(first: float, last: float, margin: float) -> Axis:
    """In seconds since 1970. The title gives the day, or the year, of the first tick."""
    low, high = first - margin, last + margin
    steps = (*_TIME_STEPS, *(days * _DAY for days in _DAY_STEPS))
    if step := next((step for step in steps if high - low <= step * (_MOST_TICKS - 1)), None):
        times = [_utc(second) for second in range(ceil(low / step) * step, floor(high) + 1, step)]
        form = "%H:%M:%S" if step < _MINUTE else "%H:%M" if step < _DAY else "%d %b"
        title = _utc(first).strftime("%d %b %Y" if step < _DAY else "%Y")
    else:
        start, stop = (time.year * 12 + time.month for time in (_utc(first), _utc(last)))
        steps = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 500, 2000)))
        step = next(step for step in steps if stop - start <= step * (_MOST_TICKS - 1))
        months = range(ceil(start / step) * step, stop, step)
        times = [datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in months]
        form, title = "%b %Y" if step < 12 else "%Y", ""
    is_midnight = [form == "%H:%M" and not (time.hour or time.minute) for time in times]
    texts = [time.strftime("%d %b" if new else form) for time, new in zip(times, is_midnight, strict=True)]
    return Axis(low, high, [(time.timestamp(), text) for time, text in zip(times, texts, strict=True)], title)


def _utc(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))
