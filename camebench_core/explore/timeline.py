"""A trajectory as marks in lanes, few enough to read however long it is."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from camebench_core.caching import derived
from camebench_core.model import Trajectory, Turn, seconds
from camebench_core.text.words import natural_key

LANES: Mapping[str, Callable[[Turn], tuple[str, ...]]] = {
    "partition": lambda turn: turn.partitions,
    "speaker": lambda turn: (turn.role,) if turn.role else (),
    "entity": lambda turn: turn.entities,
}
NO_LANE, OTHER_LANES = "(none)", "(all others)"
MOST_LANES = 52
_MOST_OTHER_LANES = 24
_FEW_LANES = 3
_MOST_SINGLE_TURNS = 260
_MOST_MARKS = 750
COLUMNS = 110
_MOST_SWITCHES = 160


@dataclass(frozen=True)
class TurnFilter:
    """Within a field any value will do; an empty field lets every turn through."""

    partitions: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()

    def positions(self, trajectory: Trajectory) -> Sequence[int]:
        return range(len(trajectory.turns)) if self == TurnFilter() else _filtering(trajectory)(self)


@derived
def _filtering(trajectory: Trajectory) -> Callable[[TurnFilter], list[int]]:
    @lru_cache(maxsize=1)  # paging through a filtered transcript asks for the same turns again and again
    def passing(chosen: TurnFilter) -> list[int]:
        partitions, entities = set(chosen.partitions), set(chosen.entities)
        return [
            index
            for index, turn in enumerate(trajectory.turns)
            if (not chosen.speakers or turn.role in chosen.speakers)
            and (not chosen.actions or turn.action in chosen.actions)
            and (not partitions or not partitions.isdisjoint(turn.partitions))
            and (not entities or not entities.isdisjoint(turn.entities))
        ]

    return passing


@dataclass(frozen=True)
class Mark:
    """One turn, or the turns of one lane that fall in one column."""

    lane: int
    x: float
    first: int
    last: int
    actions: Mapping[str, int]
    """Turns by action, the commonest first."""
    first_hit: int | None
    """Of the search or, in a system's lanes, of its disagreements with the truth."""


@dataclass(frozen=True)
class Timeline:
    lanes: list[str]
    marks: list[Mark]
    path: list[tuple[float, int]]
    """The corners of the line that follows the dialogue from lane to lane; empty where it would be a tangle."""
    by_time: bool
    binned: bool
    undated: int
    """Turns that a time axis has no place for."""


@dataclass(frozen=True)
class Believed:
    """Where a system filed the turns, by position."""

    title: str
    lanes: Mapping[int, tuple[str, ...]]
    disagreeing: Collection[int]


def lane_kinds(trajectory: Trajectory) -> list[str]:
    present = {"partition": trajectory.partitions, "speaker": True, "entity": trajectory.entities}
    return [kind for kind in LANES if present[kind]]


def within(positions: Sequence[int], first: int, last: int) -> Sequence[int]:
    return positions[bisect_left(positions, first) : bisect_right(positions, last)]


def among(wanted: Sequence[int], positions: Sequence[int]) -> tuple[list[int], list[int]]:
    """Those of the wanted turns that are among these, and those that aren't."""
    passing = positions if isinstance(positions, range) or not wanted else set(positions)
    inside: list[int] = []
    outside: list[int] = []
    for position in wanted:
        (inside if position in passing else outside).append(position)
    return inside, outside


@dataclass(frozen=True)
class Stepper:
    """The way through some turns, such as a search's hits, from the selected turn. It goes round at the ends."""

    total: int
    number: int | None
    """The selected turn's, from 1, if it is one of them."""
    previous: int
    next: int


def stepper(positions: Sequence[int], selected: int | None) -> Stepper | None:
    if not positions:
        return None
    before, through = (
        (0, 0) if selected is None else (bisect_left(positions, selected), bisect_right(positions, selected))
    )
    number = through if through > before else None
    return Stepper(len(positions), number, positions[before - 1], positions[through % len(positions)])


@derived
def clock(trajectory: Trajectory) -> Sequence[float | None]:
    """Each turn's time in seconds. Turns that share a time are spread over the minute that follows it."""
    times: list[float | None] = []
    for time, group in groupby(trajectory.turns, key=lambda turn: turn.time):
        size = len(list(group))
        spread = 1 if time and time.second else 60
        times += [seconds(time) + spread * step / size if time else None for step in range(size)]
    return times


def panels(
    trajectory: Trajectory,
    positions: Sequence[int],
    lane_kind: str,
    *,
    by_time: bool,
    hits: Sequence[int] = (),
    believed: Believed | None = None,
) -> list[Timeline]:
    """The lanes that were asked for. Below them, a system's lanes or, where there is room, the entities'."""
    main = timeline(trajectory, positions, lane_kind, by_time=by_time, hits=hits)
    if believed:
        filed = [index for index in positions if believed.lanes.get(index)]
        below = _laid_out(trajectory, filed, believed.lanes.__getitem__, "system", by_time, believed.disagreeing)
        below = _in_order_of(main.lanes, below)
    elif lane_kind == "entity" or len(main.lanes) > _FEW_LANES:
        return [main]
    else:
        below = timeline(trajectory, positions, "entity", by_time=by_time)
    return [main, below] if set(below.lanes) - {NO_LANE} else [main]


def timeline(
    trajectory: Trajectory, positions: Sequence[int], lane_kind: str, *, by_time: bool, hits: Sequence[int] = ()
) -> Timeline:
    turns, lanes_of = trajectory.turns, LANES[lane_kind]
    return _laid_out(trajectory, positions, lambda index: lanes_of(turns[index]), lane_kind, by_time, hits)


def _laid_out(
    trajectory: Trajectory,
    positions: Sequence[int],
    lanes_at: Callable[[int], tuple[str, ...]],
    lane_kind: str,
    by_time: bool,
    hits: Collection[int],
) -> Timeline:
    times = clock(trajectory) if by_time else None
    placed = [index for index in positions if times[index] is not None] if times else positions
    rows = [(index, name) for index in placed for name in lanes_at(index) or (NO_LANE,)]
    most = MOST_LANES if lane_kind in ("partition", "system") else _MOST_OTHER_LANES
    lanes, lane_of = _lanes(Counter(name for _, name in rows), most, in_given_order=lane_kind != "partition")
    if not rows:
        return Timeline([], [], [], by_time, False, len(positions))
    index = np.array([position for position, _ in rows])
    lane = np.array([lane_of[name] for _, name in rows])
    x = np.array([times[position] for position, _ in rows], dtype=float) if times else index + 1.0
    binned = len(placed) > _MOST_SINGLE_TURNS
    column, x = _columns(x, lane) if binned else (index, x)
    marks = _marks(trajectory, index, lane, column, x, hits)
    switches = np.flatnonzero(np.diff(lane)).tolist()
    follows = lane_kind == "partition" and len(switches) <= _MOST_SWITCHES
    corners = [0, *(corner for switch in switches for corner in (switch, switch + 1)), len(rows) - 1] if follows else []
    path = [(float(x[corner]), int(lane[corner])) for corner in corners]
    return Timeline(lanes, marks, path, by_time, binned, len(positions) - len(placed))


def _in_order_of(names: list[str], panel: Timeline) -> Timeline:
    """Lanes that have these names come first, in this order, so that two panels can be read against each other."""
    rank = {name: index for index, name in enumerate(names) if name != OTHER_LANES}
    lanes = sorted(panel.lanes, key=lambda name: rank.get(name, len(names)))
    moved = [lanes.index(name) for name in panel.lanes]
    return replace(panel, lanes=lanes, marks=[replace(mark, lane=moved[mark.lane]) for mark in panel.marks])


def _lanes(sizes: Counter[str], most: int, *, in_given_order: bool) -> tuple[list[str], dict[str, int]]:
    kept = {name for name, _ in sizes.most_common(most if len(sizes) <= most else most - 1)}
    names = [name for name in sizes if name in kept]
    names.sort(key=lambda name: (name == NO_LANE, () if in_given_order else natural_key(name)))
    lane_of = dict.fromkeys(sizes, len(names)) | {name: lane for lane, name in enumerate(names)}
    return [*names, *([OTHER_LANES] if len(kept) < len(sizes) else [])], lane_of


def _columns(x: np.ndarray, lane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As many columns as keep the marks within bounds, and each turn's x moved to the middle of its column."""
    low, span, count = x.min(), max(float(np.ptp(x)), 1.0), COLUMNS
    while True:
        column = np.minimum(((x - low) / span * count).astype(int), count - 1)
        if len(np.unique(lane * count + column)) <= _MOST_MARKS:
            return column, low + (column + 0.5) * span / count
        count = count * 4 // 5


def _marks(
    trajectory: Trajectory,
    index: np.ndarray,
    lane: np.ndarray,
    column: np.ndarray,
    x: np.ndarray,
    hits: Collection[int],
) -> list[Mark]:
    cell = lane * (int(column.max()) + 1) + column
    order = np.argsort(cell, kind="stable")
    starts = np.flatnonzero(np.diff(cell[order], prepend=-1))
    turns, hit, ordered = trajectory.turns, set(hits), index[order].tolist()
    places = zip(lane[order[starts]].tolist(), x[order[starts]].tolist(), strict=True)
    marks = []
    for (start, stop), place in zip(pairwise([*starts.tolist(), len(ordered)]), places, strict=True):
        members = ordered[start:stop]
        own = [turns[member].action for member in members]
        actions = dict(Counter(own).most_common()) if len(own) > 1 else {own[0]: 1}
        first_hit = next((member for member in members if member in hit), None) if hit else None
        marks.append(Mark(*place, members[0], members[-1], actions, first_hit))
    return marks
