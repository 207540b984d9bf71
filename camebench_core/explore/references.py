"""Where "it" and "the 2th hotel I raised" point."""

from collections.abc import Mapping

from camebench_core.caching import derived
from camebench_core.model import Trajectory
from camebench_core.text.item_search import states


def introductions(trajectory: Trajectory, position: int) -> Mapping[str, int]:
    """For each entity that a turn is about and doesn't name, the earlier turn that introduced it."""
    turn = trajectory.turns[position]
    unnamed = (name for name in turn.entities if not states(turn.text, name))
    found = {name: _introduction(trajectory, name, turn.partitions) for name in unnamed}
    return {name: index for name, index in found.items() if index < position}


@derived
def _introduction(trajectory: Trajectory, entity: str, partitions: tuple[str, ...]) -> int:
    """The entity's first turn that names it, in these partitions if it has one there."""
    turns, own = trajectory.turns, trajectory.entities[entity]
    near = [index for index in own if turns[index].partitions == partitions]
    return next((index for index in (*near[:30], *own[:30]) if states(turns[index].text, entity)), own[0])
