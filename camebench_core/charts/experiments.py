"""Many runs in a picture: the score against a setting or a cost, and each run on each question."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from camebench_core.charts.style import COLOURS, SYMBOLS, Figure, axis, layout, literal, translucent
from camebench_core.experiments.table import Experiment, ScoreRow
from camebench_core.experiments.trends import Trend

_MOST_WITH_INTERVALS = 24
_MOST_NAMED_ABOVE = 6
# From light to dark, so that right and wrong differ without their hues.
_HEAT = [[0, "#f9dcc4"], [0.5, "#8fb8de"], [1, "#1a5fa8"]]


def _label(name: str, row: ScoreRow, length: int) -> str:
    return literal(name, length) + (f" ({row.mark})" if row.mark else "")


def trend_figure(lines: Sequence[Trend], across: str, measure: str, link: Callable[[ScoreRow], str]) -> Figure:
    places = [place for line in lines for place, _ in line.points]
    traces = []
    for number, line in enumerate(lines):
        colour, rows = COLOURS[number % len(COLOURS)], [row for _, row in line.points]
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": _label(line.name or "all", rows[0], 44),
                "x": [place for place, _ in line.points],
                "y": [row.f1 for row in rows],
                "error_y": {
                    "visible": len(places) <= _MOST_WITH_INTERVALS,
                    "array": [row.interval[1] - row.f1 for row in rows],
                    "arrayminus": [row.f1 - row.interval[0] for row in rows],
                    "color": translucent(colour, 0.4),
                    "thickness": 1,
                    "width": 3,
                },
                "line": {"color": colour, "width": 1.5, "dash": "dot" if rows[0].mark else "solid"},
                "marker": {"size": 9, "symbol": SYMBOLS[number % len(SYMBOLS)]},
                "text": [_label(row.name, row, 80) for row in rows],
                "customdata": [{"href": link(row)} for row in rows],
                "hovertemplate": f"%{{text}}<br>{measure} %{{y:.4f}} at %{{x:,.4~r}}<extra></extra>",
            }
        )
    is_wide = min(places) > 0 and max(places) / min(places) >= 16
    ticks = {"tickvals": sorted(set(places))} if len(set(places)) <= 8 and all(p == round(p) for p in places) else {}
    # A few names go above the chart, so that long ones don't squeeze it.
    above = {"orientation": "h", "yanchor": "bottom", "y": 1.02} if len(lines) <= _MOST_NAMED_ABOVE else {}
    return {
        "data": traces,
        "layout": layout(
            300,
            margin={"l": 52, "r": 8, "t": 6, "b": 44},
            showlegend=len(lines) > 1,
            legend={"itemclick": False, "itemdoubleclick": False, **above},
            xaxis=axis(literal(across)) | ticks | {"type": "log" if is_wide else "linear", "showgrid": False},
            yaxis=axis(measure),
        ),
    }


def heat_map(
    experiment: Experiment, questions: Sequence[int], names: Sequence[str], links: dict[str, list[str]]
) -> Figure:
    """A lane for each run, in the table's order, so that repeats lie together. `names` are the questions'."""
    rows = experiment.rows
    runs = [run for row in rows for run in row.runs]
    lane = max(4, min(20, 360 // len(runs)))
    ends = list(accumulate(len(row.runs) for row in rows))
    named = list(zip(rows, ends, strict=True))[:: -(-13 * len(rows) // (lane * len(runs)))]
    labels = [_label(row.name, row, 32) + " " for row, _ in named]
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
    return {
        "data": [trace],
        "layout": layout(
            lane * len(runs) + 16,
            margin={"l": round(14 + 5.9 * max(map(len, labels))), "r": 8, "t": 8, "b": 8},
            shapes=borders,
            xaxis={"visible": False, "type": "category", "fixedrange": True},
            yaxis={
                "type": "category",
                "autorange": "reversed",
                "tickvals": [end - (len(row.runs) + 1) / 2 for row, end in named],
                "ticktext": labels,
                "ticks": "",
                "showgrid": False,
                "fixedrange": True,
            },
        ),
    }
