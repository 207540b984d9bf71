"""What was done to what, counted by step."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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

Flows = Mapping[tuple[str, str], Sequence[Sequence[Step]]]
"""For each source and target, its occurrences, each as the steps that make it up."""


@dataclass(frozen=True)
class EntityHistory:
    entity: str
    steps: list[Step]


@dataclass(frozen=True)
class Selection:
    """Some of a trajectory's steps, and what is counted from them."""

    trajectory: Trajectory
    steps: Sequence[Step]

    @cached_property
    def action_flows(self) -> Flows:
        return action_flows(self.trajectory, self.steps)

    @cached_property
    def object_flows(self) -> Flows:
        return object_flows(self.steps)

    @cached_property
    def lives(self) -> list[EntityHistory]:
        return lives(self.steps)

    @cached_property
    def positions(self) -> list[int]:
        return positions_of(self.steps)


def selection(trajectory: Trajectory, partition: str = "", speaker: str = "") -> Selection:
    """Without filters it is the largest and the most asked for, so that one is counted only once."""
    if partition or speaker:
        return Selection(trajectory, steps_of(trajectory, partition, speaker))
    return _everything(trajectory)


@derived
def _everything(trajectory: Trajectory) -> Selection:
    return Selection(trajectory, steps_of(trajectory))


def positions_of(steps: Iterable[Step]) -> list[int]:
    return [index for step in steps for index in range(step.start, step.stop)]


def steps_of(trajectory: Trajectory, partition: str = "", speaker: str = "") -> list[Step]:
    """The labelled steps in this partition, in which this speaker speaks."""
    turns = trajectory.turns
    return [
        step
        for step in trajectory.steps
        if step.action
        and (not partition or partition in step.partitions)
        and (not speaker or any(turns[index].role == speaker for index in range(step.start, step.stop)))
    ]


def action_flows(trajectory: Trajectory, steps: Sequence[Step]) -> Flows:
    """Each of these steps with the one that came next in the dialogue, whether or not that is among them."""
    following = _following(trajectory)
    pairs = [(step, following[step.start]) for step in steps if step.start in following]
    name = _grouping((step.action for pair in pairs for step in pair), _MOST_ACTIONS)
    return _collect(((name[first.action], name[second.action]), (first, second)) for first, second in pairs)


@derived
def _following(trajectory: Trajectory) -> Mapping[int, Step]:
    return {first.start: second for first, second in pairwise(steps_of(trajectory))}


def object_flows(steps: Sequence[Step]) -> Flows:
    """A step with several objects counts once for each."""
    action = _grouping((step.action for step in steps), _MOST_ACTIONS)
    entity = _grouping((name for step in steps for name in step.entities or (NOTHING,)), _MOST_OBJECTS)
    return _collect(
        ((action[step.action], entity[name]), (step,)) for step in steps for name in step.entities or (NOTHING,)
    )


def lives(steps: Sequence[Step]) -> list[EntityHistory]:
    """The entities with most steps first."""
    found: dict[str, list[Step]] = {}
    for step in steps:
        for name in step.entities:
            found.setdefault(name, []).append(step)
    return sorted((EntityHistory(*pair) for pair in found.items()), key=lambda life: -len(life.steps))


def stacked(life: EntityHistory, apart: float) -> list[tuple[Step, int]]:
    """The steps to draw, each with its row, so that those of a row lie `apart` turns from each other.

    Where steps crowd, the least informative are left out. A decision never is.
    """
    firsts = {(step.partitions, step.action, step.role): step for step in reversed(life.steps)}
    sure = {step.start for step in (life.steps[0], life.steps[-1])}
    sure.update(step.start for step in life.steps if is_decision(step.action))
    drawn = sorted(sure)
    for start in dict.fromkeys(step.start for step in (*reversed(firsts.values()), *life.steps)):
        near = bisect_left(drawn, start + apart) - bisect_right(drawn, start - apart)
        if start not in sure and near < _MOST_NEIGHBOURS:
            insort(drawn, start)
    row_ends: list[int] = []
    rows = {}
    for start in drawn:
        rows[start] = row = next((row for row, end in enumerate(row_ends) if start - end >= apart), len(row_ends))
        row_ends[row : row + 1] = [start]
    return [(step, rows[step.start]) for step in life.steps if step.start in rows]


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


def _collect(occurrences: Iterable[tuple[tuple[str, str], Sequence[Step]]]) -> Flows:
    flows: dict[tuple[str, str], list[Sequence[Step]]] = {}
    for key, steps in occurrences:
        flows.setdefault(key, []).append(steps)
    return flows
