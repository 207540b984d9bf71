"""A figure as it leaves the app: on white with its caption, and as the rows that it draws."""

import html
import textwrap
from typing import Any

from camebench_core.charts.style import Figure, literal

COLUMN, SCREEN = 350, 700
"""Widths in pixels. The first is 3.6 inches, so the text is about 8 points in a paper's column."""
_LINE, _LETTER = 15, 5.4


def printed(figure: Figure, width: int = COLUMN) -> Figure:
    """The caption stands above and the legend below, each with the room that it needs."""
    layout = figure["layout"]
    caption = textwrap.wrap(layout["meta"]["caption"], int((width - 8) / _LETTER))
    traces = [_without_links(trace) for trace in figure["data"]]
    named = [each for each in traces if layout["showlegend"] and each.get("name") and each.get("showlegend", True)]
    entry = 54 + 6.2 * max((len(html.unescape(each["name"])) for each in named), default=0)
    rows = -(-len(named) // max(1, int(width // entry)))
    above, below = 8 + _LINE * len(caption), rows and 12 + 19 * rows
    margin, height = layout["margin"], layout["height"] + above + below
    place = {"x": 0.01, "xref": "container", "xanchor": "left", "yref": "container", "yanchor": "top"}
    # Plotly cuts off a wide legend that has several rows, so each column is a legend of its own.
    legends = {}
    for number, trace in enumerate(named):
        trace["legend"] = f"legend{number // rows + 1}".removesuffix("1" * (number < rows))
        across = (4 + number // rows * entry - margin["l"]) / (width - margin["l"] - margin["r"])
        style = {"traceorder": "normal", "bgcolor": "rgba(0,0,0,0)"}
        legends[trace["legend"]] = place | style | {"x": across, "xref": "paper", "y": below / height}
    title = {"text": "<br>".join(literal(line, 200) for line in caption), "font": {"size": 11}}
    return {
        "data": traces,
        "layout": _without_links(layout)
        | legends
        | {
            "template": {},
            "width": width,
            "height": height,
            "margin": margin | {"t": margin["t"] + above, "b": margin["b"] + below, "autoexpand": False},
            "paper_bgcolor": "white",
            "font": {"size": 11, "family": "Helvetica, Arial, sans-serif", "color": "black"},
            "title": title | place | {"y": 1 - (14 if len(caption) > 1 else 5) / height},
        },
    }


def _without_links(part: Figure) -> Figure:
    kept = {key: value for key, value in part.items() if key not in ("customdata", "meta")}
    return {key: _without_links(value) if isinstance(value, dict) else value for key, value in kept.items()}


def rows_of(figure: Figure) -> list[dict[str, Any]]:
    """One for each mark."""
    rows = [
        row for trace in figure["data"] if trace.get("hoverinfo") != "skip" for row in _rows(trace, figure["layout"])
    ]
    return [{html.unescape(key): _plain(value) for key, value in row.items()} for row in rows]


def _plain(value: Any) -> Any:
    return html.unescape(value).replace("<br>", " ") if isinstance(value, str) else value


def _rows(trace: Figure, layout: Figure) -> list[dict[str, Any]]:
    if trace["type"] == "sankey":
        names, link = [label.rpartition(" · ")[0] for label in trace["node"]["label"]], trace["link"]
        ends = zip(link["source"], link["target"], link["value"], strict=True)
        return [{"from": names[source], "to": names[target], "steps": steps} for source, target, steps in ends]
    if trace["type"] == "heatmap":
        return [
            {"run": run, "question": question, "score": score}
            for run, scores in zip(trace["y"], trace["z"], strict=True)
            for question, score in zip(trace["x"], scores, strict=True)
        ]
    rows = []
    for index, text in enumerate(trace["hovertext"]):
        row = {"series": trace.get("name", ""), "point": text}
        interval = [None, None]
        for name in "xy":
            value, axis = trace[name][index], layout[f"{name}axis"]
            if title := axis["title"]["text"]:
                row[title] = axis["ticktext"][round(value)] if "ticktext" in axis else value
            if error := trace.get(f"error_{name}"):
                interval = [value - error["arrayminus"][index], value + error["array"][index]]
        rows.append(row | dict(zip(("interval_low", "interval_high"), interval, strict=True)))
    return rows
