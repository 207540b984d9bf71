"""What was done to what, counted by step."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from camebench_core.model import Step, Trajectory

OTHERS = "(all others)"
NOTHING = "(no entity)"
_MOST_ACTIONS = 9
_MOST_OBJECTS = 21

Flows = Mapping[tuple[str, str], Sequence[Sequence[Step]]]
"""For each source and target, its occurrences, each as the steps that make it up."""


@dataclass(frozen=True)
class Life:
    entity: str
    steps: list[Step]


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


def action_flows(steps: Sequence[Step]) -> Flows:
    name = _grouping((step.action for step in steps), _MOST_ACTIONS)
    return _collect(((name[first.action], name[second.action]), (first, second)) for first, second in pairwise(steps))


def object_flows(steps: Sequence[Step]) -> Flows:
    """A step with several objects counts once for each."""
    action = _grouping((step.action for step in steps), _MOST_ACTIONS)
    entity = _grouping((name for step in steps for name in step.entities or (NOTHING,)), _MOST_OBJECTS)
    return _collect(
        ((action[step.action], entity[name]), (step,)) for step in steps for name in step.entities or (NOTHING,)
    )


def lives(steps: Sequence[Step]) -> list[Life]:
    """The entities with most steps first."""
    found: dict[str, list[Step]] = {}
    for step in steps:
        for name in step.entities:
            found.setdefault(name, []).append(step)
    return sorted((Life(*pair) for pair in found.items()), key=lambda life: -len(life.steps))


def turns_behind(flows: Flows, source: str, target: str) -> list[int]:
    """An empty source or target stands for any."""
    chosen = (
        occurrences for (start, end), occurrences in flows.items() if source in ("", start) and target in ("", end)
    )
    return sorted(
        {
            index
            for occurrences in chosen
            for steps in occurrences
            for step in steps
            for index in range(step.start, step.stop)
        }
    )


def _grouping(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name as itself, or as `OTHERS` if it is in the long tail."""
    ranked = [name for name, _ in Counter(names).most_common()]
    return {name: name if rank < most - 1 or len(ranked) <= most else OTHERS for rank, name in enumerate(ranked)}


def _collect(occurrences: Iterable[tuple[tuple[str, str], Sequence[Step]]]) -> Flows:
    flows: dict[tuple[str, str], list[Sequence[Step]]] = {}
    for key, steps in occurrences:
        flows.setdefault(key, []).append(steps)
    return flows
