"""Flows as Sankey diagrams, and entities' lives as lines."""

from collections import Counter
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
    translucent,
    turn_axis,
)
from camebench_core.explore.flows import Flows, Life
from camebench_core.model import Step, Trajectory
from camebench_core.problems import counted

_MOST_STEPS_IN_A_LIFE = 40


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


def lives_figure(trajectory: Trajectory, lives: Sequence[Life]) -> Figure:
    """A dotted stretch of a line is a move to another partition, whose name stands above it."""
    marks = [(lane, life, step) for lane, life in enumerate(lives) for step in _telling(life.steps)]
    lines: dict[str, dict[str, list[float | None]]] = {dash: {"x": [], "y": []} for dash in ("solid", "dot")}
    captions = []
    named: dict[int, tuple[float, tuple[str, ...]]] = {}
    span = max(step.start for _, _, step in marks) - min(step.start for _, _, step in marks) + 1
    for index, (lane, _, step) in enumerate(marks):
        if index and marks[index - 1][0] == lane:
            earlier = marks[index - 1][2]
            line = lines["solid" if earlier.partitions == step.partitions else "dot"]
            line["x"] += [earlier.start + 1, step.start + 1, None]
            line["y"] += [lane, lane, None]
        where, partitions = named.get(lane, (-span, ()))
        has_room = step.start - where > span / 11
        captions.append(literal(", ".join(step.partitions), 12) if has_room and step.partitions != partitions else "")
        if captions[-1]:
            named[lane] = (step.start, step.partitions)
    roles = list(trajectory.roles)
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [step.start + 1 for _, _, step in marks],
        "y": [lane for lane, _, _ in marks],
        "text": captions,
        "textposition": "top center",
        "textfont": {"size": 10},
        "cliponaxis": False,
        "marker": {
            "size": 11 if len(marks) < 250 else 8,
            "opacity": 1,
            "color": [action_colour(step.action) for _, _, step in marks],
            "symbol": ["circle" if roles[:1] == [step.role] else "diamond" for _, _, step in marks],
        },
        "hoverinfo": "text",
        "hovertext": [_describe(trajectory, life, step) for _, life, step in marks],
        "customdata": [
            {"set": {"entity": life.entity, "turn": trajectory.labels[step.start]}} for _, life, step in marks
        ],
    }
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            **line,
            "line": {"color": NEUTRAL, "width": 1.2, "dash": dash},
            "hoverinfo": "skip",
        }
        for dash, line in lines.items()
    ]
    y_axis = lane_axis([life.entity for life in lives]) | {"showgrid": False, "range": [len(lives) - 0.5, -0.8]}
    height = min(46 * len(lives) + 70, 560)
    return {
        "data": [*traces, points],
        "layout": layout(
            height,
            margin=lane_margins(life.entity for life in lives),
            xaxis=turn_axis("turn") | {"fixedrange": True, "tickformat": ",d"},
            yaxis=y_axis,
        ),
    }


def _telling(steps: list[Step]) -> list[Step]:
    """A very long life keeps the first step of each action in each partition, and its last."""
    if len(steps) <= _MOST_STEPS_IN_A_LIFE:
        return steps
    firsts = {(step.partitions, step.action, step.role): step for step in reversed(steps)}
    return sorted({*firsts.values(), steps[-1]}, key=lambda step: step.start)


def _describe(trajectory: Trajectory, life: Life, step: Step) -> str:
    about = " · ".join(filter(None, (step.role, step.action, *step.partitions)))
    return f"<b>{literal(life.entity)}</b><br>turn {literal(trajectory.labels[step.start])}<br>{literal(about, 80)}"
