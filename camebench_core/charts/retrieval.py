"""Retrieval against k and against tokens."""

from collections.abc import Sequence

from camebench_core.charts.style import COLOURS, DASHES, SYMBOLS, Figure, axis, layout, literal
from camebench_core.results.advice import TrialResult
from camebench_core.results.retrieval import AtDepth


def recall_figure(curve: Sequence[AtDepth], trials: Sequence[TrialResult] = (), *, by_tokens: bool) -> Figure:
    """Against tokens, each trial is a point that leads to it."""
    points = [each for each in curve if not by_tokens or each.tokens is not None]
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": measure.name,
            "x": [each.tokens if by_tokens else each.k for each in points],
            "y": [each.values[measure] for each in points],
            "text": [f"k = {each.k}" for each in points],
            "line": {"color": COLOURS[number], "width": 1.5, "dash": DASHES[number]},
            "marker": {"size": 6, "symbol": SYMBOLS[number]},
            "hovertemplate": f"{measure.name} %{{y:.3f}} at %{{text}}<extra></extra>",
        }
        for number, measure in enumerate(curve[0].values)
    ]
    for name, symbol, is_ceiling in (("trials", "star", False), ("ceilings", "star-open", True)):
        if by_tokens and (shown := [each for each in trials if each.is_ceiling == is_ceiling]):
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [each.tokens for each in shown],
                    "y": [each.test.run for each in shown],
                    "text": [literal(each.trial.title) for each in shown],
                    "customdata": [{"set": {"trial": each.trial.name}} for each in shown],
                    "marker": {"size": 9, "symbol": symbol, "color": COLOURS[3]},
                    "hovertemplate": "%{text}: %{y:.3f} at %{x:,.0f} tokens<extra></extra>",
                }
            )
    return {
        "data": traces,
        "layout": layout(
            250,
            margin={"l": 48, "r": 8, "t": 6, "b": 40},
            showlegend=True,
            legend={"itemclick": False, "itemdoubleclick": False, "orientation": "h", "yanchor": "bottom", "y": 1.02},
            xaxis=axis("tokens a question" if by_tokens else "k") | {"rangemode": "tozero", "showgrid": False},
            yaxis=axis("share found") | {"range": [0, 1.04]},
        ),
    }
