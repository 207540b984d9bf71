"""A trajectory as marks in lanes, few enough to read however long it is."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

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
_COLUMNS = 110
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


def lane_kinds(trajectory: Trajectory) -> list[str]:
    present = {"partition": trajectory.partitions, "speaker": True, "entity": trajectory.entities}
    return [kind for kind in LANES if present[kind]]


def within(positions: Sequence[int], first: int, last: int) -> Sequence[int]:
    return positions[bisect_left(positions, first) : bisect_right(positions, last)]


@derived
def clock(trajectory: Trajectory) -> Sequence[float | None]:
    """Each turn's time in milliseconds. Turns that share a time are spread over the minute that follows it."""
    times: list[float | None] = []
    for time, group in groupby(trajectory.turns, key=lambda turn: turn.time):
        size = len(list(group))
        spread = 1_000 if time and time.second else 60_000
        times += [seconds(time) * 1000 + spread * step / size if time else None for step in range(size)]
    return times


def panels(
    trajectory: Trajectory, positions: Sequence[int], lane_kind: str, *, by_time: bool, hits: Sequence[int] = ()
) -> list[Timeline]:
    """The lanes that were asked for and, where those are few, the entities' lanes to fill the room below."""
    main = timeline(trajectory, positions, lane_kind, by_time=by_time, hits=hits)
    if (
        lane_kind == "entity"
        or len(main.lanes) > _FEW_LANES
        or not any(trajectory.turns[index].entities for index in positions)
    ):
        return [main]
    return [main, timeline(trajectory, positions, "entity", by_time=by_time)]


def timeline(
    trajectory: Trajectory, positions: Sequence[int], lane_kind: str, *, by_time: bool, hits: Sequence[int] = ()
) -> Timeline:
    turns, lanes_of = trajectory.turns, LANES[lane_kind]
    times = clock(trajectory) if by_time else None
    placed = [index for index in positions if times[index] is not None] if times else positions
    rows = [(index, name) for index in placed for name in lanes_of(turns[index]) or (NO_LANE,)]
    lanes, lane_of = _lanes(Counter(name for _, name in rows), in_given_order=lane_kind != "partition")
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


def _lanes(sizes: Counter[str], *, in_given_order: bool) -> tuple[list[str], dict[str, int]]:
    most = _MOST_OTHER_LANES if in_given_order else MOST_LANES
    kept = {name for name, _ in sizes.most_common(most if len(sizes) <= most else most - 1)}
    names = [name for name in sizes if name in kept]
    names.sort(key=lambda name: (name == NO_LANE, () if in_given_order else natural_key(name)))
    lane_of = dict.fromkeys(sizes, len(names)) | {name: lane for lane, name in enumerate(names)}
    return [*names, *([OTHER_LANES] if len(kept) < len(sizes) else [])], lane_of


def _columns(x: np.ndarray, lane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As many columns as keep the marks within bounds, and each turn's x moved to the middle of its column."""
    low, span, count = x.min(), max(float(np.ptp(x)), 1.0), _COLUMNS
    while True:
        column = np.minimum(((x - low) / span * count).astype(int), count - 1)
        if len(np.unique(lane * count + column)) <= _MOST_MARKS:
            return column, low + (column + 0.5) * span / count
        count = count * 4 // 5


def _marks(
    trajectory: Trajectory, index: np.ndarray, lane: np.ndarray, column: np.ndarray, x: np.ndarray, hits: Sequence[int]
) -> list[Mark]:
    cell = lane * (int(column.max()) + 1) + column
    order = np.argsort(cell, kind="stable")
    turns, hit = trajectory.turns, set(hits)
    marks = []
    for rows in np.split(order, np.flatnonzero(np.diff(cell[order])) + 1):
        members = index[rows].tolist()
        actions = dict(Counter([turns[member].action for member in members]).most_common())
        first_hit = next((member for member in members if member in hit), None) if hit else None
        marks.append(Mark(int(lane[rows[0]]), float(x[rows[0]]), members[0], members[-1], actions, first_hit))
    return marks
