"""The rows of a table of runs: each is one run, or a group of repeats."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from camebench_core.experiments.grid import ScoredRun, ScoreGrid, Scores
from camebench_core.experiments.settings import describe, is_repeat, varying, written
from camebench_core.formats.entries import Setting
from camebench_core.problems import InputError, some_of
from camebench_core.results.cost import Cost, pooled_cost
from camebench_core.results.statistics import Interval, Sample


@dataclass(frozen=True, eq=False)
class ScoreRow:
    """A row of the table: one run, or several repeats."""

    name: str
    settings: Mapping[str, Setting]
    """Those that all its runs share."""
    runs: Sequence[ScoredRun]
    run_scores: Scores
    """For each of its runs, each question's score."""
    cost: Cost
    errors: int
    """Failed generations, in all its runs."""
    trajectories: NDArray[np.intp]
    mark: str
    """Why it is never ranked with the others, if there is a reason."""
    is_estimate: bool
    beside: float | None
    """Its mean under `ScoreGrid.beside`."""
    places: list[int]
    """Those of its runs in the grid."""
    is_labelled: bool = False

    @cached_property
    def scores(self) -> Scores:
        """Each question's, averaged over the repeats."""
        scores: Scores = self.run_scores.mean(axis=0)
        return scores

    @cached_property
    def f1(self) -> float:
        return float(self.scores.mean())

    @cached_property
    def sd(self) -> float | None:
        return float(self.run_scores.mean(axis=1).std(ddof=1)) if len(self.runs) > 1 else None

    @cached_property
    def interval(self) -> Interval:
        return Sample(self.scores, self.trajectories, [self.run_scores]).score_interval()


def default_group(runs: Sequence[ScoredRun]) -> list[str]:
    """Every setting but the seed, where some runs differ in nothing else."""
    names = list(dict.fromkeys(name for run in runs for name in run.settings if not is_repeat(name)))
    for members in _groups(runs, names):
        if any(map(is_repeat, varying(runs[index].settings for index in members))):
            return [name for name in varying(run.settings for run in runs) if name in names] or names
    return []


def _groups(runs: Sequence[ScoredRun], group: Sequence[str]) -> list[list[int]]:
    """A run that has none of these settings repeats no other, nor does a marked run an unmarked one."""
    members: dict[object, list[int]] = defaultdict(list)
    twins = twins_among(runs)
    for index, run in enumerate(runs):
        values = tuple((name, written(run.settings[name])) for name in group if name in run.settings)
        members[(values, run.run_scores.record.mark) if values and index not in twins else index].append(index)
    return list(members.values())


def twins_among(runs: Sequence[ScoredRun]) -> set[int]:
    """Those that no setting tells from another. One may be the other's correction, so they are no repeats."""
    keys = [
        (frozenset((name, written(value)) for name, value in run.settings.items()), run.run_scores.record.mark)
        for run in runs
    ]
    uses = Counter(keys)
    return {index for index, key in enumerate(keys) if key[0] and uses[key] > 1}


def rows_of(grid: ScoreGrid, group: Sequence[str]) -> list[ScoreRow]:
    known = list(dict.fromkeys(name for run in grid.runs for name in run.settings))
    if unknown := [name for name in group if name not in known]:
        have = f"They have {some_of(known, 12)}." if known else "They have no settings at all."
        raise InputError(f"No run has the setting “{unknown[0]}”. {have}")
    rows, twins = [], twins_among(grid.runs)
    uses: Counter[str] = Counter()
    for members in _groups(grid.runs, group):
        runs = [grid.runs[index] for index in members]
        differing = varying(run.settings for run in runs)
        settings = {name: value for name, value in runs[0].settings.items() if name not in differing}
        shown = {key: settings[key] for key in group if key in settings and members[0] not in twins}
        name = describe(shown) or runs[0].name
        uses[name] += 1
        cost, errors = pooled_cost([grid.costs[at] for at in members]), sum(grid.errors[at] for at in members)
        name = f"{name} ({uses[name]})" if uses[name] > 1 else name
        rows.append(
            ScoreRow(
                *(name, settings, runs, grid.scores[members], cost, errors, grid.trajectories),
                mark=max(grid.marks[at] for at in members),
                is_estimate=any(map(grid.is_estimate, runs)),
                beside=float(grid.beside[1][members].mean()) if grid.beside else None,
                places=members,
            )
        )
    return rows
