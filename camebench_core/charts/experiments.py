"""Many runs in a picture: the score against a setting, a cost or the scale, and each run on each question."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from camebench_core.charts.style import (
    COLOURS,
    LEGEND_ABOVE,
    NEUTRAL,
    Figure,
    axis,
    error_bars,
    figure,
    literal,
    named_rows,
    scatter,
    series,
    translucent,
)
from camebench_core.experiments import published
from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.table import Experiment
from camebench_core.experiments.trends import TOKENS, lines_of
from camebench_core.model import SCALES
from camebench_core.text.words import sentence_case, shorten

_MOST_WITH_INTERVALS = 24
_MOST_NAMED_ABOVE = 6
# From light to dark, so that right and wrong differ without their hues.
_HEAT = [[0, "#f9dcc4"], [0.5, "#8fb8de"], [1, "#1a5fa8"]]
_DASHES = {"full context": "dash", "embeddings": "dot", "memory": "solid"}
_APART = 0.043
"""Of the names, in score."""


def row_name(row: ScoreRow, length: int = 120) -> str:
    return shorten(row.name, length) + (f" ({row.mark})" if row.mark else "")


def caption_of(experiment: Experiment, *, has_intervals: bool = True) -> str:
    is_estimate = any(row.is_estimate for row in experiment.rows)
    caption = sentence_case(experiment.grid.caption)
    caption += ", on synthetic data" * any(run.run_scores.record.is_synthetic for run in experiment.grid.runs)
    return caption + "; estimated for runs of notes" * is_estimate + "; 95% intervals" * has_intervals


def score_figure(experiment: Experiment) -> Figure:
    rows = experiment.rows
    scores = [row.f1 for row in rows]
    names, left, height = named_rows([row_name(row, 50) for row in rows])
    trace = scatter("markers", scores, list(range(len(rows)))) | {
        "error_x": error_bars(scores, [row.interval for row in rows], COLOURS[0]),
        "marker": {"size": 8, "color": COLOURS[0], "symbol": ["circle-open" if row.mark else "circle" for row in rows]},
        "hovertext": [literal(row_name(row), 200) for row in rows],
        "hovertemplate": "%{hovertext}: %{x:.3f}<extra></extra>",
    }
    across = axis(experiment.grid.measure, rangemode="tozero")
    return figure([trace], caption_of(experiment), height, {"l": left, "r": 12}, xaxis=across, yaxis=names)


def trend_figure(experiment: Experiment, across: str, link: Callable[[ScoreRow], str] = lambda row: "") -> Figure:
    """`across` is one of `axes_of(experiment)`."""
    lines, measure = lines_of(experiment, across), experiment.grid.measure
    if across == TOKENS and any(row.cost.estimated for row in experiment.rows):
        across += " (estimated where not recorded)"
    places = [place for line in lines for place, _ in line.points]
    traces, has_intervals = [], len(places) <= _MOST_WITH_INTERVALS
    for number, line in enumerate(lines):
        rows = [row for _, row in line.points]
        name = literal(row_name(replace(rows[0], name=line.name or "all"), 44), 80)
        trace = series(number, name, [place for place, _ in line.points], [row.f1 for row in rows], size=9)
        errors = error_bars(trace["y"], [row.interval for row in rows], translucent(trace["line"]["color"], 0.6))
        trace["error_y"] = errors | {"visible": has_intervals}
        trace["hovertext"] = [literal(row_name(row), 200) for row in rows]
        trace["hovertemplate"] = f"%{{hovertext}}<br>{measure} %{{y:.3f}} at %{{x:,.4~r}}<extra></extra>"
        trace["customdata"] = [{"href": link(row)} for row in rows]
        traces.append(trace)
    is_wide = min(places) > 0 and max(places) / min(places) >= 16
    ticks = {"tickvals": sorted(set(places))} if len(set(places)) <= 8 and all(p == round(p) for p in places) else {}
    # A few names go above the chart, so that long ones don't squeeze it.
    legend = LEGEND_ABOVE if len(lines) <= _MOST_NAMED_ABOVE else {"itemclick": False, "itemdoubleclick": False}
    return figure(
        traces,
        caption_of(experiment, has_intervals=has_intervals),
        300,
        {"l": 52, "b": 44},
        showlegend=len(lines) > 1 or bool(experiment.rows[0].mark),
        legend=legend,
        xaxis=axis(literal(across), **ticks, type="log" if is_wide else "linear", showgrid=False),
        yaxis=axis(measure),
    )


def heat_map(
    experiment: Experiment, questions: Sequence[int], names: Sequence[str], links: dict[str, list[str]]
) -> Figure:
    """A lane for each run, in the table's order, so that repeats lie together. `names` are the questions'."""
    rows = experiment.rows
    runs = [run for row in rows for run in row.runs]
    lane = max(4, min(20, 360 // len(runs)))
    ends = list(accumulate(len(row.runs) for row in rows))
    named = list(zip(rows, ends, strict=True))[:: -(-13 * len(rows) // (lane * len(runs)))]
    labels = [literal(row_name(row, 32), 80) + " " for row, _ in named]
    trace = {
        "type": "heatmap",
        "z": np.vstack([row.run_scores for row in rows])[:, questions].round(2).tolist(),
        # Plotly would merge lanes or columns of the same name.
        "x": [f"{number}. {literal(name, 110)}" for number, name in enumerate(names, 1)],
        "y": [f"{number}. {literal(run.name, 80)}" for number, run in enumerate(runs, 1)],
        "zmin": 0,
        "zmax": 1,
        "colorscale": _HEAT,
        "colorbar": {"thickness": 8, "outlinewidth": 0, "tickvals": [0, 1], "ypad": 6},
        "xgap": int(len(questions) <= 150),
        "ygap": int(lane > 8),
        "meta": links,
        "hovertemplate": "%{x}<br>%{y}: %{z}<extra></extra>",
    }
    borders = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": end - 0.5, "y1": end - 0.5, "line": {"width": 1}}
        for end in (ends[:-1] if experiment.has_repeats else ())
    ]
    bare = {"type": "category", "ticks": "", "showgrid": False, "fixedrange": True}
    middles = [end - (len(row.runs) + 1) / 2 for row, end in named]
    return figure(
        [trace],
        caption_of(experiment, has_intervals=False),
        lane * len(runs) + 42,
        {"l": round(14 + 5.9 * max(map(len, labels))), "r": 44, "t": 8, "b": 34},
        shapes=borders,
        xaxis=axis(f"{len(questions):,} questions, the easiest first", showticklabels=False) | bare,
        yaxis={"autorange": "reversed", "tickvals": middles, "ticktext": labels} | bare,
    )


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
