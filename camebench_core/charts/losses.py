"""Where the score was lost."""

from collections.abc import Mapping, Sequence

import numpy as np

from camebench_core.charts.experiments import caption_of, row_name
from camebench_core.charts.style import (
    COLOURS,
    LEGEND_ABOVE,
    Figure,
    axis,
    error_bars,
    figure,
    literal,
    named_rows,
    scatter,
)
from camebench_core.experiments.grid import fault_of
from camebench_core.experiments.table import Experiment
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.facets import FACETS
from camebench_core.results.statistics import Sample, numbered

_STAGES = {
    "memory": ("#f0c4dc", "x"),
    "retrieval": (COLOURS[5], ""),
    "reader": ("#ffd98a", "/"),
    "unknown": ("#e3e6ea", "."),
}
"""Light fills with dark patterns, which differ in grey."""
_INK = "#5b6572"
_PATTERN = {"fillmode": "overlay", "size": 6, "solidity": 0.2, "fgcolor": _INK, "fgopacity": 1}
_MOST_CAUSES = 8
_OTHERS = "All other causes"


def loss_figure(evaluation: Evaluation, caption: str) -> Figure:
    """A bar for each main cause, divided by stage."""
    graded = [result for result in evaluation.results if result.f1 is not None]
    lost, trajectories = np.array([each.lost for each in graded]), numbered(each.trajectory.id for each in graded)
    stages = np.array([fault_of(each, "stage") for each in graded])
    causes = np.array([FACETS["cause"].name(fault_of(each, "cause")) for each in graded], dtype=object)
    names = sorted(set(causes[lost > 0]), key=lambda name: (-lost[causes == name].sum(), name))
    if len(names) > _MOST_CAUSES:
        causes[np.isin(causes, names[_MOST_CAUSES - 1 :])] = _OTHERS
        names[_MOST_CAUSES - 1 :] = [_OTHERS]
    parts = [
        {stage: float((lost * (causes == name) * (stages == stage)).mean()) for stage in _STAGES} for name in names
    ]
    intervals = [Sample(lost * (causes == name), trajectories).score_interval() for name in names]
    return _stacked(names, parts, intervals, evaluation.measure, f"{caption}; 95% intervals")


def stage_figure(experiment: Experiment) -> Figure:
    """A bar for each row, divided by stage."""
    rows = experiment.rows
    parts = [experiment.breakdown(row, "stage") for row in rows]
    intervals = [(1 - row.interval[1], 1 - row.interval[0]) for row in rows]
    return _stacked(list(map(row_name, rows)), parts, intervals, experiment.grid.measure, caption_of(experiment))


def _stacked(
    names: Sequence[str],
    parts: Sequence[Mapping[str, float | None]],
    intervals: Sequence[tuple[float, float]],
    measure: str,
    caption: str,
) -> Figure:
    places = list(range(len(names)))
    hover = {"hovertext": [literal(name, 200) for name in names], "hovertemplate": "%{hovertext}: %{x:.3f}"}
    traces: list[Figure] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": FACETS["stage"].name(stage),
            "x": [each.get(stage) or 0.0 for each in parts],
            "y": places,
            "marker": {"color": colour, "pattern": _PATTERN | {"shape": pattern}},
            "width": 0.62,
            **hover,
        }
        for stage, (colour, pattern) in _STAGES.items()
        if any(each.get(stage) for each in parts)
    ]
    totals = [sum(filter(None, each.values())) for each in parts]
    whole = scatter("markers", totals, places, name="all", showlegend=False, **hover)
    whole |= {"error_x": error_bars(totals, intervals, _INK), "marker": {"size": 4, "color": _INK}}
    rows, left, height = named_rows(names)
    return figure(
        [*traces, whole],
        caption,
        height + 20,
        {"l": left, "r": 12},
        barmode="stack",
        showlegend=True,
        legend=LEGEND_ABOVE | {"traceorder": "normal"},
        xaxis=axis(f"{measure} lost", rangemode="tozero"),
        yaxis=rows,
    )
