"""Flows as Sankey diagrams."""

from collections import Counter
from typing import Any

from camebench_core.charts.style import NEUTRAL, Figure, action_colour, figure, literal, translucent
from camebench_core.explore.flows import Flows
from camebench_core.problems import counted


def sankey_figure(flows: Flows, about: str, *, targets_are_actions: bool) -> Figure:
    """Sources on the left and targets on the right, so that an action that follows itself makes no loop."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for (source, target), occurrences in flows.items():
        sources[source] += len(occurrences)
        targets[target] += len(occurrences)
    nodes = [(end, *each) for end, counts in (("from", sources), ("to", targets)) for each in counts.most_common()]
    number = {(end, name): index for index, (end, name, _) in enumerate(nodes)}

    def click(**ends: str) -> dict[str, Any]:
        return {"set": {"from": None, "to": None, "turn": None, "entity": None, **ends}}

    node = {
        "label": [f"{literal(name, 32)} · {count:,}" for _, name, count in nodes],
        "color": [action_colour(name) if end == "from" or targets_are_actions else NEUTRAL for end, name, _ in nodes],
        "customdata": [click(**{end: name}) for end, name, _ in nodes],
        "pad": 12,
        "thickness": 14,
        "line": {"width": 0},
        "hovertemplate": "%{label}<extra></extra>",
    }
    link = {
        "source": [number["from", source] for source, _ in flows],
        "target": [number["to", target] for _, target in flows],
        "value": [len(occurrences) for occurrences in flows.values()],
        "color": [translucent(action_colour(source), 0.32) for source, _ in flows],
        "label": [
            f"{literal(source)} → {literal(target)}: {counted(len(own), 'step')}"
            for (source, target), own in flows.items()
        ],
        "customdata": [click(**{"from": source, "to": target}) for source, target in flows],
        "hovertemplate": "%{label}<extra></extra>",
    }
    trace = {"type": "sankey", "arrangement": "fixed", "node": node, "link": link, "textfont": {"shadow": "none"}}
    height, goal = (340, "next action") if targets_are_actions else (570, "object")
    caption = f"From action to {goal} in {about}, over {counted(sources.total(), 'pair')}"
    return figure([trace], caption, height, {"l": 2, "r": 2, "t": 10, "b": 12})
