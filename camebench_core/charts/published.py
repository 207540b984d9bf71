"""Score against scale, with the runs among the published systems."""

from camebench_core.charts.experiments import row_name
from camebench_core.charts.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    Figure,
    axis,
    error_bars,
    figure,
    literal,
    scatter,
    series,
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
    hover: Figure = {"hovertemplate": "%{hovertext}: %{y:.3f}<extra></extra>"}
    systems = sorted(published.SYSTEMS, key=lambda each: each.f1[0])
    heights = _spread([each.f1[0] for each in systems])
    for system, height in zip(systems, heights, strict=True):
        line = {"color": NEUTRAL, "width": 1, "dash": _DASHES[system.kind]}
        is_first = system is next(each for each in systems if each.kind == system.kind)
        scores = scatter("lines", [0, 1, 2], list(system.f1), line=line, hovertext=[system.name] * 3, **hover)
        scores |= {"name": f"published: {system.kind}", "showlegend": is_first}
        name = scatter("lines+text", [-0.35, -0.04], [height, system.f1[0]], line={"color": NEUTRAL, "width": 0.4})
        name |= {"text": [system.name, ""], "textposition": "middle left", "textfont": {"size": 10}}
        traces += [scores, name | {"showlegend": False, "hoverinfo": "skip", "cliponaxis": False}]
    for number, row in enumerate(experiment.rows):
        known = {scale: each for scale, each in experiment.samples(row, "scale").items() if scale in SCALES}
        aside = 0.24 * (number + 1) / (len(experiment.rows) + 1) - 0.04
        places, means = [SCALES.index(scale) + aside for scale in known], [each.mean for each in known.values()]
        trace = series(number, literal(row_name(row, 36)), places, means, size=8) | hover
        trace["line"] = {"color": trace["line"]["color"], "width": 2}  # dashes are for the published systems
        trace["error_y"] = error_bars(means, [each.score_interval() for each in known.values()], trace["line"]["color"])
        traces.append(trace | {"hovertext": [literal(row_name(row), 200)] * len(known), "cliponaxis": False})
    caption = f"Runs: {experiment.grid.caption}; 95% intervals. Published: {published.SOURCE}"
    return figure(
        traces,
        " ".join([caption, *published.differences(experiment.grid)[:1]]),
        380,
        {"l": 112, "r": 44},
        showlegend=True,
        legend=LEGEND_ABOVE,
        xaxis=axis("scale", range=[-0.37, 2.3], tickvals=[0, 1, 2], ticktext=list(SCALES), showgrid=False),
        yaxis=axis(experiment.grid.measure, range=[-0.02, 1.02], side="right"),
    )


def _spread(heights: list[float]) -> list[float]:
    """Rising heights, with those that crowd moved down."""
    spread = [heights[-1]]
    for height in reversed(heights[:-1]):
        spread.append(min(height + 2 * _APART * (height < 0.6), spread[-1] - _APART))
    return spread[::-1]
