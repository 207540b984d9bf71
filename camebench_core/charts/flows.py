"""Flows as Sankey diagrams, and entities' lives as lines."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from camebench_core.charts.style import (
    NEUTRAL,
    Figure,
    action_colour,
    lane_axis,
    lane_margins,
    layout,
    literal,
    translucent,
    turn_axis,
)
from camebench_core.explore.flows import Flows, Life, stacked
from camebench_core.model import Step, Trajectory
from camebench_core.problems import counted

_MARK = 10
_ROW = 12
_BETWEEN_LIVES = 14
_MARKS_ACROSS = 18
"""As many as fit side by side in a window of 1024 pixels."""


def sankey_figure(flows: Flows, height: int, *, targets_are_actions: bool) -> Figure:
    """Sources on the left and targets on the right, so that an action that follows itself makes no loop."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for (source, target), occurrences in flows.items():
        sources[source] += len(occurrences)
        targets[target] += len(occurrences)
    nodes = [("from", name, count) for name, count in sources.most_common()] + [
        ("to", name, count) for name, count in targets.most_common()
    ]
    number = {(end, name): index for index, (end, name, _) in enumerate(nodes)}

    def click(**ends: str) -> dict[str, Any]:
        return {"set": {"from": None, "to": None, "turn": None, "entity": None, **ends}}

    node = {
        "label": [f"{literal(name, 32)} · {count:,}" for _, name, count in nodes],
        "color": [action_colour(name) if end == "from" or targets_are_actions else NEUTRAL for end, name, _ in nodes],
        "customdata": [click(**{end: name}) for end, name, _ in nodes],
        "pad": 12,
        "thickness": 14,
        "line": {"width": 0},
        "hovertemplate": "%{label}<extra></extra>",
    }
    link = {
        "source": [number["from", source] for source, _ in flows],
        "target": [number["to", target] for _, target in flows],
        "value": [len(occurrences) for occurrences in flows.values()],
        "color": [translucent(action_colour(source), 0.32) for source, _ in flows],
        "label": [
            f"{literal(source)} → {literal(target)}: {counted(len(own), 'step')}"
            for (source, target), own in flows.items()
        ],
        "customdata": [click(**{"from": source, "to": target}) for source, target in flows],
        "hovertemplate": "%{label}<extra></extra>",
    }
    trace = {"type": "sankey", "arrangement": "fixed", "node": node, "link": link, "textfont": {"shadow": "none"}}
    return {"data": [trace], "layout": layout(height, margin={"l": 2, "r": 2, "t": 10, "b": 12})}


def lives_figure(trajectory: Trajectory, lives: Sequence[Life]) -> tuple[Figure, int]:
    """The figure, and how many steps it leaves out. Marks that would touch stand below each other."""
    low, high = min(life.steps[0].start for life in lives), max(life.steps[-1].start for life in lives)
    span = max(high - low, 1)
    lines: dict[str, dict[str, list[float | None]]] = {dash: {"x": [], "y": []} for dash in ("solid", "dot")}
    marks: list[tuple[Life, Step, int]] = []
    captions: list[tuple[Step, int]] = []
    baselines, y = [], _BETWEEN_LIVES + _ROW // 2  # in pixels, from the top
    for life in lives:
        rows = stacked(life, span / _MARKS_ACROSS)
        baselines.append(y)
        marks += [(life, step, y + row * _ROW) for step, row in rows]
        captions += [(step, y - _MARK // 2) for step in _captioned([step for step, _ in rows], span / 7)]
        for (earlier, _), (step, _) in pairwise(rows):
            line = lines["solid" if earlier.partitions == step.partitions else "dot"]
            line["x"] += [earlier.start + 1, step.start + 1, None]
            line["y"] += [y, y, None]
        y += _ROW * (1 + max(row for _, row in rows)) + _BETWEEN_LIVES + (4 if trajectory.partitions else -2)
    traces = [
        {"mode": "lines", **line, "line": {"color": NEUTRAL, "width": 1.2, "dash": dash}, "hoverinfo": "skip"}
        for dash, line in lines.items()
    ]
    names = {
        "mode": "text",
        "x": [step.start + 1 for step, _ in captions],
        "y": [above for _, above in captions],
        "text": [literal(", ".join(step.partitions), 12) for step, _ in captions],
        "textposition": "top center",
        "textfont": {"size": 10},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    margins = lane_margins(life.entity for life in lives)
    settings = layout(
        y + margins["t"] + margins["b"],
        margin=margins,
        xaxis=turn_axis(trajectory, low + 1, high + 1, span * 0.04) | {"fixedrange": True},
        yaxis=lane_axis([life.entity for life in lives]) | {"showgrid": False, "tickvals": baselines, "range": [y, 0]},
    )
    figure = {"data": [*traces, names, _life_marks(trajectory, marks)], "layout": settings}
    return figure, sum(len(life.steps) for life in lives) - len(marks)


def _captioned(steps: Sequence[Step], apart: float) -> list[Step]:
    """Those that enter another partition and have room for its name."""
    chosen: list[Step] = []
    for step in steps:
        if not chosen or (step.partitions != chosen[-1].partitions and step.start - chosen[-1].start > apart):
            chosen.append(step)
    return [step for step in chosen if step.partitions]


def _life_marks(trajectory: Trajectory, marks: Sequence[tuple[Life, Step, int]]) -> dict[str, Any]:
    first_speaker = next(iter(trajectory.roles), "")
    return {
        "mode": "markers",
        "x": [step.start + 1 for _, step, _ in marks],
        "y": [y for _, _, y in marks],
        "cliponaxis": False,
        "marker": {
            "size": _MARK,
            "opacity": 1,
            "color": [action_colour(step.action) for _, step, _ in marks],
            "symbol": ["circle" if step.role == first_speaker else "diamond" for _, step, _ in marks],
        },
        "hoverinfo": "text",
        "hovertext": [_describe(trajectory, life, step) for life, step, _ in marks],
        "customdata": [
            {"set": {"entity": life.entity, "turn": trajectory.labels[step.start]}} for life, step, _ in marks
        ],
    }


def _describe(trajectory: Trajectory, life: Life, step: Step) -> str:
    about = " · ".join(filter(None, (step.role, step.action, *step.partitions)))
    return f"<b>{literal(life.entity)}</b><br>turn {literal(trajectory.labels[step.start])}<br>{literal(about, 80)}"
