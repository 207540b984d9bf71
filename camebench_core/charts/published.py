"""Score against scale, with the runs among the published systems."""

from camebench_core.charts.experiments import row_name
from camebench_core.charts.style import (
    COLOURS,
    LEGEND_ABOVE,
    NEUTRAL,
    SYMBOLS,
    Figure,
    axis,
    error_bars,
    layout,
    literal,
)
from camebench_core.experiments import published
from camebench_core.experiments.table import Experiment
from camebench_core.model import SCALES

_DASHES = {"full context": "dash", "embeddings": "dot", "memory": "solid"}
_APART = 0.043
"""Of the names, in score."""


def scale_figure(experiment: Experiment) -> Figure:
    """Fourteen lines can't be told apart by a legend, so each has its name at its start."""
    traces: list[Figure] = []
    hover = {"type": "scatter", "hovertemplate": "%{hovertext}: %{y:.3f}<extra></extra>"}
    systems = sorted(published.SYSTEMS, key=lambda each: each.f1[0])
    heights = _spread([each.f1[0] for each in systems])
    for system, height in zip(systems, heights, strict=True):
        line = {"color": NEUTRAL, "width": 1, "dash": _DASHES[system.kind]}
        is_first = system is next(each for each in systems if each.kind == system.kind)
        traces += [
            {"mode": "lines", "name": f"published: {system.kind}", "showlegend": is_first, "line": line, **hover}
            | {"x": [0, 1, 2], "y": list(system.f1), "hovertext": [system.name] * 3},
            {"type": "scatter", "mode": "lines+text", "showlegend": False, "hoverinfo": "skip"}
            | {"x": [-0.35, -0.04], "y": [height, system.f1[0]], "line": {"color": NEUTRAL, "width": 0.4}}
            | {"text": [system.name, ""], "textposition": "middle left", "textfont": {"size": 10}, "cliponaxis": False},
        ]
    for number, row in enumerate(experiment.rows):
        known = {scale: each for scale, each in experiment.samples(row, "scale").items() if scale in SCALES}
        colour, scores = COLOURS[number % len(COLOURS)], [each.mean for each in known.values()]
        aside = 0.24 * (number + 1) / (len(experiment.rows) + 1) - 0.04
        traces.append(
            {"mode": "lines+markers", "name": literal(row_name(row, 36)), **hover}
            | {"x": [SCALES.index(scale) + aside for scale in known], "y": scores}
            | {"error_y": error_bars(scores, [each.score_interval() for each in known.values()], colour)}
            | {"line": {"color": colour, "width": 2}, "marker": {"size": 8, "symbol": SYMBOLS[number % len(SYMBOLS)]}}
            | {"hovertext": [literal(row_name(row), 200)] * len(known), "cliponaxis": False}
        )
    caption = f"Runs: {experiment.grid.caption}; 95% intervals. Published: {published.SOURCE}"
    return {
        "data": traces,
        "layout": layout(
            380,
            " ".join([caption, *published.differences(experiment.grid)[:1]]),
            margin={"l": 112, "r": 44, "t": 6, "b": 40},
            showlegend=True,
            legend=LEGEND_ABOVE,
            xaxis=axis("scale")
            | {"range": [-0.37, 2.3], "tickvals": [0, 1, 2], "ticktext": list(SCALES), "showgrid": False},
            yaxis=axis(experiment.grid.measure) | {"range": [-0.02, 1.02], "side": "right"},
        ),
    }


def _spread(heights: list[float]) -> list[float]:
    """Rising heights, with those that crowd moved down."""
    spread = [heights[-1]]
    for height in reversed(heights[:-1]):
        spread.append(min(height + 2 * _APART * (height < 0.6), spread[-1] - _APART))
    return spread[::-1]
