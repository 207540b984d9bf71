"""Marks in lanes over an axis of turns or of time, as plain shapes.

These charts change on most clicks, and Plotly takes longer to draw one than a click may take in all. Places are
percentages of the plot's width and height, from its top left, so that a chart fits any window without being made again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from math import ceil, floor
from typing import Literal, NamedTuple

from camebench_core.model import Trajectory

_MOST_TICKS = 6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_TIME_STEPS = (1, 5, 15, *(n * _MINUTE for n in (1, 2, 5, 10, 15, 30)), *(n * _HOUR for n in (1, 2, 3, 6, 12)))
_DAY_STEPS = (1, 2, 7, 14)

Shape = Literal["bar", "circle", "diamond", "hit", "disagreement"]


class Label(NamedTuple):
    text: str
    x: float = 0
    y: float = 0


class Point(NamedTuple):
    shape: Shape
    x: float
    y: float
    colour: str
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
