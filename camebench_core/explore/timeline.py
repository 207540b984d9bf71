"""A trajectory as marks in lanes, few enough to read however long it is."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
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
        if self == TurnFilter():
            return range(len(trajectory.turns))
        partitions, entities = set(self.partitions), set(self.entities)
        return [
            index
            for index, turn in enumerate(trajectory.turns)
            if (not self.speakers or turn.role in self.speakers)
            and (not self.actions or turn.action in self.actions)
            and (not partitions or not partitions.isdisjoint(turn.partitions))
            and (not entities or not entities.isdisjoint(turn.entities))
        ]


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
    return [each for each in wanted if each in passing], [each for each in wanted if each not in passing]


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
        below = timeline(trajectory, filed, believed, by_time=by_time, hits=believed.disagreeing, like=main.lanes)
    elif lane_kind == "entity" or len(main.lanes) > _FEW_LANES:
        return [main]
    else:
        below = timeline(trajectory, positions, "entity", by_time=by_time)
    return [main, below] if set(below.lanes) - {NO_LANE} else [main]


def timeline(
    trajectory: Trajectory,
    positions: Sequence[int],
    kind: str | Believed,
    *,
    by_time: bool,
    hits: Collection[int] = (),
    like: Sequence[str] = (),
) -> Timeline:
    """Lanes that are named in `like` come first, in that order, so that two panels can be read against each other."""
    turns, times = trajectory.turns, clock(trajectory) if by_time else None
    placed = [index for index in positions if times[index] is not None] if times else positions
    if not placed:
        return Timeline([], [], [], by_time, False, len(positions))
    if isinstance(kind, Believed):
        rows = [(index, name) for index in placed for name in kind.lanes[index]]
    else:
        rows = [(index, name) for index in placed for name in LANES[kind](turns[index]) or (NO_LANE,)]
    sizes = Counter(name for _, name in rows)
    lanes = _lanes(sizes, kind, like)
    lane_of = {name: lanes.index(name if name in lanes else OTHER_LANES) for name in sizes}

    index = np.array([position for position, _ in rows])
    lane = np.array([lane_of[name] for _, name in rows])
    x = np.array([times[position] for position, _ in rows], dtype=float) if times else index + 1.0
    binned = len(placed) > _MOST_SINGLE_TURNS
    column, x = _columns(x, lane) if binned else (index, x)
    marks = _marks(turns, index, lane, column, x, set(hits))

    switches = np.flatnonzero(np.diff(lane)).tolist()
    follows = kind == "partition" and len(switches) <= _MOST_SWITCHES
    corners = [0, *(corner for switch in switches for corner in (switch, switch + 1)), len(rows) - 1] if follows else []
    path = [(float(x[corner]), int(lane[corner])) for corner in corners]
    return Timeline(lanes, marks, path, by_time, binned, len(positions) - len(placed))


def _lanes(sizes: Counter[str], kind: str | Believed, like: Sequence[str]) -> list[str]:
    most = _MOST_OTHER_LANES if kind in ("speaker", "entity") else MOST_LANES
    kept = {name for name, _ in sizes.most_common(most if len(sizes) <= most else most - 1)}
    names = [name for name in sizes if name in kept]
    names.sort(key=lambda name: (name == NO_LANE, natural_key(name) if kind == "partition" else ()))
    names.sort(key=lambda name: like.index(name) if name in like else len(like))
    return [*names, *([OTHER_LANES] if len(kept) < len(sizes) else [])]


def _columns(x: np.ndarray, lane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As many columns as keep the marks within bounds, and each turn's x moved to the middle of its column."""
    low, span, count = x.min(), max(float(np.ptp(x)), 1.0), COLUMNS
    while True:
        column = np.minimum(((x - low) / span * count).astype(int), count - 1)
        if len(np.unique(lane * count + column)) <= _MOST_MARKS:
            return column, low + (column + 0.5) * span / count
        count = count * 4 // 5


def _marks(
    turns: Sequence[Turn], index: np.ndarray, lane: np.ndarray, column: np.ndarray, x: np.ndarray, hits: set[int]
) -> list[Mark]:
    cell = lane * (int(column.max()) + 1) + column
    order = np.argsort(cell, kind="stable")
    starts = np.flatnonzero(np.diff(cell[order], prepend=-1))
    ordered = index[order].tolist()
    places = zip(lane[order[starts]].tolist(), x[order[starts]].tolist(), strict=True)
    marks = []
    for (start, stop), place in zip(pairwise([*starts.tolist(), len(ordered)]), places, strict=True):
        members = ordered[start:stop]
        own = [turns[member].action for member in members]
        actions = dict(Counter(own).most_common()) if len(own) > 1 else {own[0]: 1}
        first_hit = next((member for member in members if member in hits), None) if hits else None
        marks.append(Mark(*place, members[0], members[-1], actions, first_hit))
    return marks
