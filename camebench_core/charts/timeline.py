"""The timeline's lanes."""

from collections.abc import Sequence
from typing import Any

from camebench_core.charts.style import (
    NEUTRAL,
    Figure,
    action_colour,
    lane_axis,
    lane_margins,
    layout,
    literal,
    turn_axis,
    x_axis,
)
from camebench_core.explore.timeline import Mark, Timeline
from camebench_core.model import Trajectory

_PLOT_HEIGHT = 530
_PLOT_WIDTH = 480
_AXIS_HEIGHT = 50
_GAP = 14
_DISAGREEMENT = {"symbol": "x", "size": 9, "color": "#e5322d"}


def timeline_figure(trajectory: Trajectory, panels: Sequence[Timeline], lower_title: str = "") -> Figure:
    """Stacks the panels over one x axis. A lower panel with a title is a system's, and its hits are disagreements."""
    main, *others = panels
    if lower_title and others:
        lane_height = min(30, max(13, (_PLOT_HEIGHT - 60) // sum(len(panel.lanes) for panel in panels)))
        heights, gap = [lane_height * len(panel.lanes) for panel in panels], 2 * _GAP
    else:
        heights, gap = [min(_PLOT_HEIGHT, (60 if others else 110) * len(main.lanes))], _GAP
        heights += [min(_PLOT_HEIGHT - heights[0] - gap, 30 * len(panel.lanes)) for panel in others]
    total = sum(heights) + gap * len(others)
    low, high = (end(mark.x for mark in main.marks) for end in (min, max))
    margin = max((high - low) * 0.015, 1000 if main.by_time else 0.7)
    across = (
        x_axis(low - margin, high + margin) | {"type": "date"}
        if main.by_time
        else turn_axis(trajectory, low, high, margin)
    )
    settings = layout(
        total + _AXIS_HEIGHT,
        margin=lane_margins(name for panel in panels for name in panel.lanes),
        xaxis=across | {"anchor": "free", "position": 0},
    )
    columns = max(len({mark.x for mark in main.marks}), 110) if main.binned or main.by_time else high - low + 1
    width = max(1.5, min(14, _PLOT_WIDTH / columns * 0.7))
    traces, top = [], total
    for suffix, panel, height in zip(("", "2"), panels, heights, strict=False):
        per_lane = height / len(panel.lanes)
        settings[f"yaxis{suffix}"] = lane_axis(panel.lanes, 12 if per_lane > 13 else 10 if per_lane > 11 else 9) | {
            "domain": [(top - height) / total, top / total]
        }
        is_system = bool(suffix and lower_title)
        own = _traces(trajectory, panel, per_lane, width, is_system=is_system)
        traces += [trace | {"yaxis": f"y{suffix}"} for trace in own if trace["x"]]
        if is_system:
            place = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": top / total, "yanchor": "bottom"}
            settings["annotations"] = [{"text": f"<b>{literal(lower_title, 44)}</b>", "showarrow": False, **place}]
        top -= height + gap
    return {"data": traces, "layout": settings | {"dragmode": "select", "selectdirection": "h"}}


def _traces(
    trajectory: Trajectory, panel: Timeline, lane_height: float, width: float, *, is_system: bool
) -> list[dict[str, Any]]:
    path = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for x, _ in panel.path],
        "y": [lane for _, lane in panel.path],
        "line": {"color": NEUTRAL, "width": 1, "shape": "hv"},
        "opacity": 0.7,
        "hoverinfo": "skip",
    }
    traces: list[dict[str, Any]] = [path]
    hits = [mark for mark in panel.marks if mark.first_hit is not None]
    size = max(4, min(40, lane_height * 0.42))
    for action in dict.fromkeys(next(iter(mark.actions)) for mark in panel.marks):
        own = [mark for mark in panel.marks if next(iter(mark.actions)) == action]
        marker = {"symbol": "line-ns", "size": size, "line": {"color": action_colour(action), "width": width}}
        traces.append(_points(trajectory, own, 0, marker) | {"opacity": 0.5 if hits else 1})
    if is_system:
        return [*traces, _points(trajectory, hits, 0, _DISAGREEMENT) | {"name": "disagreements"}]
    pointer = {
        "symbol": "triangle-down",
        "size": 9 if lane_height > 20 else 7,
        "color": "#ffd43b",
        "line": {"color": "#5c4a00", "width": 1},
    }
    return [*traces, _points(trajectory, hits, -min(0.4, 36 / lane_height), pointer) | {"name": "hits"}]


def _points(trajectory: Trajectory, marks: list[Mark], lift: float, marker: dict[str, Any]) -> dict[str, Any]:
    labels = trajectory.labels
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [round(mark.x, 1) for mark in marks],
        "y": [mark.lane + lift for mark in marks],
        "marker": marker,
        "hoverinfo": "text",
        "hovertext": [_describe(trajectory, mark) for mark in marks],
        "customdata": [
            {
                "set": {"turn": labels[mark.first if mark.first_hit is None else mark.first_hit]},
                "span": [mark.first + 1, mark.last + 1],
            }
            for mark in marks
        ],
    }


def _describe(trajectory: Trajectory, mark: Mark) -> str:
    turn, labels = trajectory.turns[mark.first], trajectory.labels
    if mark.first != mark.last:
        counts = (f"{count:,} {literal(action) or 'turns'}" for action, count in mark.actions.items())
        return "<br>".join([f"<b>turns {literal(labels[mark.first])} to {literal(labels[mark.last])}</b>", *counts])
    about = " · ".join(filter(None, (turn.role, turn.action, ", ".join(turn.entities))))
    return f"<b>turn {literal(labels[mark.first])}</b><br>{literal(about, 80)}<br>{literal(turn.text, 70)}"
