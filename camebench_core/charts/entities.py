"""Each entity's history as a line. Marks that would touch stand below each other."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from camebench_core.charts.lanes import Label, LaneChart, Line, Point, Shape, turn_axis
from camebench_core.explore.flows import stacked
from camebench_core.model import Step, Trajectory
from camebench_core.text.words import shorten

_ROW = 12
"""In pixels, as is the room above each history."""
_ABOVE, _ABOVE_WITH_CAPTIONS = 12, 18
_MARKS_ACROSS, _CAPTIONS_ACROSS = 18, 6
"""As many as fit side by side in a window of 1024 pixels."""


def entity_chart(trajectory: Trajectory, histories: Mapping[str, Sequence[Step]]) -> LaneChart:
    """A dotted stretch of a line is a move to another partition, whose name stands above it."""
    low, high = (
        min(steps[0].start for steps in histories.values()),
        max(steps[-1].start for steps in histories.values()),
    )
    span = max(high - low, 1)
    drawn = [stacked(steps, span / _MARKS_ACROSS) for steps in histories.values()]
    above = _ABOVE_WITH_CAPTIONS if trajectory.partitions else _ABOVE
    heights = [above + _ROW * (1 + max(row for _, row in rows)) for rows in drawn]
    total = sum(heights) + _ROW // 2
    caption = f"The steps on each entity in {trajectory.id}; a dotted line is a move to another partition"
    chart = LaneChart(turn_axis(trajectory, low + 1, high + 1, span * 0.04), caption, (total, total), ruled=False)
    first_speaker, top = next(iter(trajectory.roles), ""), 0

    def x(step: Step) -> float:
        return chart.axis.place(step.start + 1)

    for entity, rows, height in zip(histories, drawn, heights, strict=True):
        y, row_height = 100 * (top + above + _ROW / 2) / total, 100 * _ROW / total
        steps = [step for step, _ in rows]
        chart.lanes.append(Label(entity, y=y))
        chart.lines += [Line([(x(a), y), (x(b), y)], a.partitions != b.partitions) for a, b in pairwise(steps)]
        for step in _captioned(steps, span / _CAPTIONS_ACROSS):
            chart.captions.append(Label(shorten(", ".join(step.partitions), 12), x(step), y))
        for step, row in rows:
            shape: Shape = "circle" if step.role == first_speaker else "diamond"
            label, about = trajectory.labels[step.start], filter(None, (step.role, step.action, *step.partitions))
            tip = f"{shorten(entity, 60)}\nturn {label}\n{shorten(' · '.join(about), 80)}"
            point = Point(shape, x(step), y + row * row_height, step.action, entity, tip, label)
            chart.points.append(point._replace(entity=entity, turns=step.stop - step.start))
        top += height
    return chart


def _captioned(steps: Sequence[Step], apart: float) -> list[Step]:
    """Those that enter another partition and have room for its name."""
    chosen: list[Step] = []
    for step in steps:
        if not chosen or (step.partitions != chosen[-1].partitions and step.start - chosen[-1].start > apart):
            chosen.append(step)
    return [step for step in chosen if step.partitions]
