"""Retrieval against k and against tokens."""

from collections.abc import Sequence

from camebench_core.charts.style import (
    COLOURS,
    LEGEND_ABOVE,
    Figure,
    axis,
    error_bars,
    figure,
    literal,
    scatter,
    series,
)
from camebench_core.problems import counted
from camebench_core.results.advice import TrialResult
from camebench_core.results.retrieval import RetrievalSummary


def recall_figure(summary: RetrievalSummary, trials: Sequence[TrialResult] = (), *, by_tokens: bool) -> Figure:
    """Against tokens, each trial is a point that leads to it."""
    curve, evaluation = summary.curve, summary.evaluation
    points = [each for each in curve if not by_tokens or each.tokens is not None]
    places, traces = [each.tokens if by_tokens else each.k for each in points], []
    for number, measure in enumerate(curve[0].values):
        trace = series(number, measure.name, places, [each.values[measure] for each in points], size=6)
        trace["hovertext"] = [f"k = {each.k}" for each in points]
        trace["hovertemplate"] = f"{measure.name} %{{y:.3f}} at %{{hovertext}}<extra></extra>"
        traces.append(trace)
    traces[0]["error_y"] = error_bars(traces[0]["y"], [each.interval for each in points], COLOURS[0])
    name = evaluation.run.name + (f" ({evaluation.mark})" if evaluation.mark else "")
    questions = counted(evaluation.summary.graded, "question") + ", estimated" * evaluation.is_estimate
    caption = f"Retrieval of {name}, over {questions}; 95% intervals for {traces[0]['name']}"
    for name, symbol, is_ceiling in (("trials", "star", False), ("ceilings", "star-open", True)):
        if by_tokens and (shown := [each for each in trials if each.is_ceiling == is_ceiling]):
            trace = scatter("markers", [each.tokens for each in shown], [each.test.run for each in shown], name=name)
            trace["marker"] = {"size": 9, "symbol": symbol, "color": COLOURS[3]}
            trace["hovertext"] = [literal(each.trial.title, 200) for each in shown]
            trace["hovertemplate"] = "%{hovertext}: %{y:.3f} at %{x:,.0f} tokens<extra></extra>"
            trace["customdata"] = [{"set": {"trial": each.trial.name}} for each in shown]
            traces.append(trace)
    across = axis("tokens a question" if by_tokens else "k", rangemode="tozero", showgrid=False)
    up = axis("share found", range=[0, 1.04])
    return figure(traces, caption, 250, {"l": 48}, showlegend=True, legend=LEGEND_ABOVE, xaxis=across, yaxis=up)
