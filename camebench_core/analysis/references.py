"""Where "it" and "the 2th hotel I raised" point."""

from collections.abc import Mapping

from camebench_core.model import Trajectory, remembered
from camebench_core.text.finding import states


@remembered
def _introductions(trajectory: Trajectory) -> dict[tuple[str, tuple[str, ...]], int]:
    return {}


def introductions(trajectory: Trajectory, position: int) -> Mapping[str, int]:
    """For each entity that a turn is about and doesn't name, the earlier turn that introduced it."""
    turn = trajectory.turns[position]
    found = {
        name: _introduced(trajectory, name, turn.partitions) for name in turn.entities if not states(turn.text, name)
    }
    return {name: index for name, index in found.items() if index < position}


def _introduced(trajectory: Trajectory, entity: str, partitions: tuple[str, ...]) -> int:
    """The entity's first turn that names it, in these partitions if it has one there."""
    known = _introductions(trajectory)
    if (entity, partitions) not in known:
        turns, own = trajectory.turns, trajectory.entities[entity]
        near = [index for index in own if turns[index].partitions == partitions]
        naming = (index for index in (*near[:30], *own[:30]) if states(turns[index].text, entity))
        known[entity, partitions] = next(naming, own[0])
    return known[entity, partitions]
