"""Finds the turns and sessions that a run means by the ids that it retrieved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from camebench_core.formats.format import Reference
from camebench_core.formats.registry import benchmark_of
from camebench_core.model import Trajectory
from camebench_core.problems import Problem, capped, counted, some_of
from camebench_core.runs.row_matching import Matched


def with_known_ids(matched: list[Matched], problems: list[Problem]) -> list[Matched]:
    """Makes retrieval unknown, not empty, where ids mean nothing to us."""
    groups: dict[tuple[str, Trajectory], list[Matched]] = defaultdict(list)
    for row in matched:
        groups[row.entry.file, row.trajectory].append(row)
    # Some scripts leave the field empty in every row. Only a count of no tokens says that they mean it.
    retrieving = {
        row.entry.file for row in matched if row.entry.prediction.turn_ids or row.entry.prediction.context_tokens == 0
    }
    found: list[Problem] = []
    result = [
        row
        for (file, trajectory), rows in groups.items()
        for row in _resolved(rows, trajectory, found, retrieves_turns=file in retrieving)
    ]
    problems += capped(
        found, lambda count: f"the same holds for {counted(count, 'more trajectory', 'more trajectories')}"
    )
    return result


def _meaning(name: str, trajectory: Trajectory) -> Reference:
    index = trajectory.locate(name)
    return (
        benchmark_of(trajectory).resolve(name, trajectory) if index is None else Reference(trajectory.turn_ids[index])
    )


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _resolved(
    rows: list[Matched], trajectory: Trajectory, problems: list[Problem], *, retrieves_turns: bool
) -> Iterator[Matched]:
    given = {name: row.entry for row in reversed(rows) for name in row.entry.prediction.turn_ids or ()}
    meant = {name: _meaning(name, trajectory) for name in given}
    unknown = [name for name in reversed(given) if not any(meant[name])] if trajectory.turn_ids else []
    has_turns = any(each.turn for each in meant.values())
    names_sessions = any(each.partition for each in meant.values())
    usable = retrieves_turns and (has_turns or not (unknown or names_sessions))
    if unknown and not names_sessions:
        outcome = "" if usable else ", so retrieval is not scored"
        problems.append(given[unknown[0]].warning(f"{trajectory.id} has no turn {some_of(unknown)}{outcome}"))
    if numbers := [name for name, each in meant.items() if name.isdigit() and each.turn not in (None, name)]:
        message = f"read bare numbers as turn numbers, such as {numbers[0]} as {meant[numbers[0]].turn}"
        problems.append(given[numbers[0]].warning(message))
    resolve = benchmark_of(trajectory).resolve
    for row in rows:
        prediction = row.entry.prediction
        turn_ids, sessions = prediction.turn_ids, prediction.sessions
        if turn_ids is None and sessions is None:
            yield row
            continue
        if sessions is None and names_sessions:
            sessions = turn_ids
        if sessions is not None:
            sessions = _distinct(resolve(name, trajectory).partition or name for name in sessions)
        is_known = turn_ids is not None and usable and (turn_ids or not prediction.snippets)
        turn_ids = _distinct(meant[name].turn or name for name in turn_ids or ()) if is_known else None
        yield row._replace(
            entry=replace(row.entry, prediction=replace(prediction, turn_ids=turn_ids, sessions=sessions))
        )
