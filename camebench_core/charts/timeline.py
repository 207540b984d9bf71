"""The timeline's lanes."""

from collections.abc import Sequence
from itertools import pairwise

from camebench_core.charts.lanes import Label, LaneChart, Line, Point, Shape, time_axis, turn_axis
from camebench_core.explore.timeline import COLUMNS, Mark, Timeline
from camebench_core.model import Trajectory
from camebench_core.text.words import shorten

_LANE_PIXELS = (11, 44)
"""The least and the most height of a lane of weight 1."""
_FEW_LANES, _WEIGHT_OF_FEW = 3, 2
_BAR = 0.62
_WIDEST_BAR = 3


def timeline_chart(trajectory: Trajectory, panels: Sequence[Timeline], lower_title: str = "") -> LaneChart:
    """Stacks the panels over one axis. A lower panel with a title is a system's, and its hits are disagreements."""
    main, *others = panels
    low, high = (end(mark.x for panel in panels for mark in panel.marks) for end in (min, max))
    margin = max((high - low) * 0.015, 1 if main.by_time else 0.7)
    axis = time_axis(low, high, margin) if main.by_time else turn_axis(trajectory, low, high, margin)
    weights = [_WEIGHT_OF_FEW if len(panel.lanes) <= _FEW_LANES else 1 for panel in panels]
    gap = (1.8 if lower_title else 0.6) if others else 0
    total = gap + sum(len(panel.lanes) * weight for panel, weight in zip(panels, weights, strict=True))
    columns = COLUMNS if main.binned or main.by_time else high - low + 1
    least, most = (round(total * pixels) for pixels in _LANE_PIXELS)
    chart = LaneChart(
        axis,
        f"Timeline of {trajectory.id}; a mark {'groups nearby turns' if main.binned else 'is one turn'}",
        (max(least, 60), most),
        bar_width=min(_WIDEST_BAR, round((85 if columns <= COLUMNS else 110) / columns, 2)),
    )
    _add_panel(chart, trajectory, main, 0, 100 * weights[0] / total, "hit")
    for below in others:
        top = 100 * (len(main.lanes) * weights[0] + gap) / total
        _add_panel(chart, trajectory, below, top, 100 * weights[1] / total, "disagreement")
        chart.headings += [Label(lower_title, y=top)] if lower_title else []
    return chart


def _add_panel(
    chart: LaneChart, trajectory: Trajectory, panel: Timeline, top: float, lane_height: float, flag: Shape
) -> None:
    middles = [round(top + (lane + 0.5) * lane_height, 2) for lane in range(len(panel.lanes))]
    place, height = chart.axis.place, round(lane_height * _BAR, 2)
    chart.lanes += [Label(name, y=y) for name, y in zip(panel.lanes, middles, strict=True)]
    if panel.path:
        corners = [(place(x), middles[lane]) for x, lane in panel.path]
        stairs = [corner for (_, y), (x, next_y) in pairwise(corners) for corner in ((x, y), (x, next_y))]
        chart.lines.append(Line([corners[0], *stairs]))
    flags = []
    for mark in panel.marks:
        opened = trajectory.labels[mark.first if mark.first_hit is None else mark.first_hit]
        action, lane, span = next(iter(mark.actions)), panel.lanes[mark.lane], (mark.first + 1, mark.last + 1)
        bar = Point("bar", place(mark.x), middles[mark.lane], action, lane, _describe(trajectory, mark), opened, span)
        chart.points.append(bar._replace(height=height, turns=sum(mark.actions.values())))
        if mark.first_hit is not None:
            flags.append(bar._replace(shape=flag, y=round(bar.y - height / 2, 2) if flag == "hit" else bar.y))
    chart.points += flags


def _describe(trajectory: Trajectory, mark: Mark) -> str:
    turn, labels = trajectory.turns[mark.first], trajectory.labels
    if mark.first != mark.last:
        counts = (f"{count:,} {action or 'turns'}" for action, count in mark.actions.items())
        return "\n".join([f"turns {labels[mark.first]} to {labels[mark.last]}", *counts])
    about = " · ".join(filter(None, (turn.role, turn.action, ", ".join(turn.entities))))
    return f"turn {labels[mark.first]}\n{about[:80]}\n{shorten(turn.text[:100], 70)}"
