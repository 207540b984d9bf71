"""Retrieval against k and against tokens."""

from collections.abc import Sequence

from camebench_core.charts.style import (
    COLOURS,
    DASHES,
    LEGEND_ABOVE,
    SYMBOLS,
    Figure,
    axis,
    error_bars,
    layout,
    literal,
)
from camebench_core.problems import counted
from camebench_core.results.advice import TrialResult
from camebench_core.results.retrieval import RetrievalSummary


def recall_figure(summary: RetrievalSummary, trials: Sequence[TrialResult] = (), *, by_tokens: bool) -> Figure:
    """Against tokens, each trial is a point that leads to it."""
    curve, evaluation = summary.curve, summary.evaluation
    points = [each for each in curve if not by_tokens or each.tokens is not None]
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": measure.name,
            "x": [each.tokens if by_tokens else each.k for each in points],
            "y": [each.values[measure] for each in points],
            "hovertext": [f"k = {each.k}" for each in points],
            "line": {"color": COLOURS[number], "width": 1.5, "dash": DASHES[number]},
            "marker": {"size": 6, "symbol": SYMBOLS[number]},
            "hovertemplate": f"{measure.name} %{{y:.3f}} at %{{hovertext}}<extra></extra>",
        }
        for number, measure in enumerate(curve[0].values)
    ]
    traces[0]["error_y"] = error_bars(traces[0]["y"], [each.interval for each in points], COLOURS[0])
    name = evaluation.run.name + (f" ({evaluation.mark})" if evaluation.mark else "")
    questions = counted(evaluation.summary.graded, "question") + ", estimated" * evaluation.is_estimate
    caption = f"Retrieval of {name}, over {questions}; 95% intervals for {traces[0]['name']}"
    for name, symbol, is_ceiling in (("trials", "star", False), ("ceilings", "star-open", True)):
        if by_tokens and (shown := [each for each in trials if each.is_ceiling == is_ceiling]):
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [each.tokens for each in shown],
                    "y": [each.test.run for each in shown],
                    "hovertext": [literal(each.trial.title, 200) for each in shown],
                    "customdata": [{"set": {"trial": each.trial.name}} for each in shown],
                    "marker": {"size": 9, "symbol": symbol, "color": COLOURS[3]},
                    "hovertemplate": "%{hovertext}: %{y:.3f} at %{x:,.0f} tokens<extra></extra>",
                }
            )
    return {
        "data": traces,
        "layout": layout(
            250,
            caption,
            margin={"l": 48, "r": 8, "t": 6, "b": 40},
            showlegend=True,
            legend=LEGEND_ABOVE,
            xaxis=axis("tokens a question" if by_tokens else "k") | {"rangemode": "tozero", "showgrid": False},
            yaxis=axis("share found") | {"range": [0, 1.04]},
        ),
    }
