"""Counts which action follows which, and which entities each is about."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from camebench_core.caching import derived
from camebench_core.domains.travel import is_decision
from camebench_core.model import Step, Trajectory

OTHERS = "(all others)"
NOTHING = "(no entity)"
_MOST_ACTIONS = 9
_MOST_OBJECTS = 21
_MOST_NEIGHBOURS = 5

Flows = dict[tuple[str, str], list[tuple[Step, ...]]]
"""For each source and target, its occurrences, each as the steps that make it up."""


class Selection:
    """The labelled steps in this partition, in which this speaker speaks, and what is counted from them."""

    def __init__(self, trajectory: Trajectory, partition: str = "", speaker: str = "") -> None:
        self.trajectory = trajectory
        self.steps = [
            step
            for step in trajectory.steps
            if step.action
            and (not partition or partition in step.partitions)
            and (not speaker or any(turn.role == speaker for turn in trajectory.turns[step.start : step.stop]))
        ]

    @cached_property
    def action_flows(self) -> Flows:
        """Each step with the one that came next in the dialogue, whether or not that is selected."""
        starts = {step.start for step in self.steps}
        pairs = [pair for pair in pairwise(_everything(self.trajectory).steps) if pair[0].start in starts]
        name = _grouping((step.action for pair in pairs for step in pair), _MOST_ACTIONS)
        flows: Flows = {}
        for first, second in pairs:
            flows.setdefault((name[first.action], name[second.action]), []).append((first, second))
        return flows

    @cached_property
    def object_flows(self) -> Flows:
        """A step with several objects counts once for each."""
        pairs = [(step, name) for step in self.steps for name in step.entities or (NOTHING,)]
        action = _grouping((step.action for step in self.steps), _MOST_ACTIONS)
        entity = _grouping((name for _, name in pairs), _MOST_OBJECTS)
        flows: Flows = {}
        for step, name in pairs:
            flows.setdefault((action[step.action], entity[name]), []).append((step,))
        return flows

    @cached_property
    def histories(self) -> dict[str, list[Step]]:
        """The steps on each entity, those with most steps first."""
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            for name in step.entities:
                found.setdefault(name, []).append(step)
        return dict(sorted(found.items(), key=lambda history: -len(history[1])))

    @cached_property
    def positions(self) -> list[int]:
        return positions_of(self.steps)


@derived
def _everything(trajectory: Trajectory) -> Selection:
    return Selection(trajectory)


def selection(trajectory: Trajectory, partition: str = "", speaker: str = "") -> Selection:
    """Without filters it is the largest and the most asked for, so that one is counted only once."""
    return Selection(trajectory, partition, speaker) if partition or speaker else _everything(trajectory)


def positions_of(steps: Iterable[Step]) -> list[int]:
    return [index for step in steps for index in range(step.start, step.stop)]


def stacked(steps: Sequence[Step], apart: float) -> list[tuple[Step, int]]:
    """The steps to draw, each with its row, so that those of a row lie `apart` turns from each other.

    Where steps crowd, the least informative are left out. A decision never is.
    """
    firsts = {(step.partitions, step.action, step.role): step for step in reversed(steps)}
    sure = {step.start for step in (steps[0], steps[-1])}
    sure.update(step.start for step in steps if is_decision(step.action))
    drawn = sorted(sure)
    for start in dict.fromkeys(step.start for step in (*reversed(firsts.values()), *steps)):
        near = bisect_left(drawn, start + apart) - bisect_right(drawn, start - apart)
        if start not in sure and near < _MOST_NEIGHBOURS:
            insort(drawn, start)
    row_ends: list[int] = []
    rows = {}
    for start in drawn:
        rows[start] = row = next((row for row, end in enumerate(row_ends) if start - end >= apart), len(row_ends))
        row_ends[row : row + 1] = [start]
    return [(step, rows[step.start]) for step in steps if step.start in rows]


def turns_behind(flows: Flows, source: str, target: str) -> list[int]:
    """An empty source or target stands for any."""
    chosen = (
        occurrences for (start, end), occurrences in flows.items() if source in ("", start) and target in ("", end)
    )
    return sorted(set(positions_of(step for occurrences in chosen for steps in occurrences for step in steps)))


def _grouping(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name as itself, or as `OTHERS` if it is in the long tail."""
    ranked = [name for name, _ in Counter(names).most_common()]
    return {name: name if rank < most - 1 or len(ranked) <= most else OTHERS for rank, name in enumerate(ranked)}
