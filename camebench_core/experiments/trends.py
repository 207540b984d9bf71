"""How the score goes with a numeric setting or with the cost."""

from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter

from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.settings import describe, is_number, is_repeat, typed, varying, written
from camebench_core.experiments.table import Experiment

TOKENS, LATENCY = "context tokens", "latency (s)"


@dataclass(frozen=True)
class Trend:
    name: str
    points: list[tuple[float, ScoreRow]]
    """From left to right."""


def _place(row: ScoreRow, axis: str) -> float | None:
    if axis in (TOKENS, LATENCY):
        return row.cost.context_tokens if axis == TOKENS else row.cost.latency
    value = typed(written(row.settings.get(axis, "")))
    return value if is_number(value) else None


def axes_of(experiment: Experiment) -> list[str]:
    """Those along which the rows differ, the settings first."""
    settings = [name for name in varying(row.settings for row in experiment.rows) if not is_repeat(name)]
    return [
        axis
        for axis in dict.fromkeys((*settings, TOKENS, LATENCY))
        if len({_place(row, axis) for row in experiment.rows} - {None}) > 1
    ]


def lines_of(experiment: Experiment, axis: str) -> list[Trend]:
    """The rows of a line differ only along the axis or, where that is a cost, in the numeric setting that drives it."""
    swept = axis if axis not in (TOKENS, LATENCY) else axes_of(experiment)[0]
    apart = [name for name in varying(row.settings for row in experiment.rows) if name != swept]
    if experiment.has_repeats:  # a row of a single run has a seed, which is no reason for a line of its own
        apart = [name for name in apart if name in experiment.group or not is_repeat(name)]
    points: dict[tuple[str, str], list[tuple[float, ScoreRow]]] = defaultdict(list)
    for row in experiment.rows:
        if (place := _place(row, axis)) is not None:
            name = describe({key: row.settings[key] for key in apart if key in row.settings})
            points[name if swept in row.settings else row.name, row.mark].append((place, row))
    return [
        Trend(each[0][1].name if len(each) == 1 and each[0][1].is_labelled else name, sorted(each, key=itemgetter(0)))
        for (name, _), each in points.items()
    ]
