"""The second step of a run's way in: finds the question and the turns that each of its rows means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from camebench_core.formats.entries import Entry, RunFile
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Need, Problem, Remedy, counted, some_of
from camebench_core.runs.attach import attach
from camebench_core.runs.locate import Locator, Placed, Unplaced, can_stand_alone, place_alone
from camebench_core.runs.reading import RunFiles
from camebench_core.text.names import name_key
from camebench_core.text.words import shorten

_MOST_LISTED = 20


class NoQuestionMatches(InputError):
    """The run is sound, but it needs another benchmark."""


def place(read: RunFiles, benchmark: Benchmark | None, problems: list[Problem]) -> tuple[list[Placed], list[Unplaced]]:
    loaded = list(benchmark.trajectories.values()) if benchmark else []
    placed: list[Placed] = []
    unplaced: list[Unplaced] = []
    for file, trajectory in attach(
        [file for file in read.files if file.haystack is not None and file.entries], loaded, problems
    ):
        for entry in file.entries:
            if question := trajectory.question.get(entry.question.id):
                placed.append(Placed(entry, trajectory, question))
            else:
                unplaced.append(Unplaced(entry, f"is not a question of {trajectory.id}"))

    tables = [file for file in read.files if file.haystack is None]
    if tables:
        own = {row.trajectory.id: row.trajectory for row in placed}
        locator = Locator([*(trajectory for trajectory in loaded if trajectory.id not in own), *own.values()])
        rows = [row for file in tables for row in locator.place(file)]
        placed += [row for row in rows if isinstance(row, Placed)]
        unplaced += [row for row in rows if isinstance(row, Unplaced)]
    if not placed:
        placed, unplaced = _alone(tables, unplaced, benchmark, problems), []
    _report_unplaced(unplaced, problems)
    _check_not_the_gold(tables, placed, problems)
    _report_renamed(placed, problems)

    return _with_known_turns(placed, problems), unplaced


def question_name(entry: Entry) -> str:
    return f"question {entry.question.id or repr(shorten(entry.question.text, 60))}"


def _alone(
    tables: Sequence[RunFile], unplaced: list[Unplaced], benchmark: Benchmark | None, problems: list[Problem]
) -> list[Placed]:
    first = next((row for row in unplaced if row.ambiguous), unplaced[0])
    if not first.ambiguous and any(can_stand_alone(entry) for file in tables for entry in file.entries):
        if benchmark:
            problems.append(
                Problem("info", tables[0].name, None, f"is not about {benchmark.name}, so it is shown without turns")
            )
        return place_alone(tables)
    if benchmark is None:
        raise NoQuestionMatches(
            "holds no gold answers or scores, so it needs its benchmark",
            first.entry.file,
            remedy=Remedy(Need.OPEN_ITS_DATA),
        )
    advice = "" if first.ambiguous else " Open the benchmark that this run answers."
    example = f"{question_name(first.entry)} {first.reason}"
    message = f"none of its questions could be matched in {benchmark.name}: {example}.{advice}"
    raise NoQuestionMatches(message, first.entry.file, first.entry.line)


def _report_unplaced(unplaced: list[Unplaced], problems: list[Problem]) -> None:
    for row in unplaced[:_MOST_LISTED]:
        problems.append(
            Problem(
                "warning", row.entry.file, row.entry.line, f"{question_name(row.entry)} {row.reason}. It was left out."
            )
        )
    if rest := unplaced[_MOST_LISTED:]:
        problems.append(
            Problem("warning", rest[0].entry.file, None, f"{counted(len(rest), 'more row')} matched no question")
        )


def _report_renamed(placed: list[Placed], problems: list[Problem]) -> None:
    renamed = {
        (row.entry.trajectory, row.trajectory.id): row.entry
        for row in reversed(placed)
        if row.entry.trajectory and row.trajectory.id not in (row.entry.trajectory, f"traj-{row.entry.trajectory}")
    }
    for (stated, loaded), entry in list(renamed.items())[:_MOST_LISTED]:
        message = f"names the trajectory {stated}, and was matched with {loaded} by its turn ids or question text"
        problems.append(Problem("warning", entry.file, entry.line, message))


def _check_not_the_gold(tables: Sequence[RunFile], placed: list[Placed], problems: list[Problem]) -> None:
    for file in tables:
        rows = (
            [row for row in placed if row.entry.file == file.name] if file.roles.get("prediction") == "answer" else []
        )
        equal = sum(name_key(row.entry.prediction.answer or "") == name_key(row.question.gold or "") for row in rows)
        if len(rows) > 2 and equal >= 0.9 * len(rows):
            message = "“answer” nearly always equals the gold, so it may be the gold"
            problems.append(Problem("warning", file.name, None, message, Remedy(Need.NAME_A_FIELD, "prediction")))


def _with_known_turns(placed: list[Placed], problems: list[Problem]) -> list[Placed]:
    """Reads turn numbers as ids, and makes retrieval unknown, not empty, where ids mean nothing to us."""
    groups: dict[tuple[str, Trajectory], list[Placed]] = defaultdict(list)
    for row in placed:
        groups[row.entry.file, row.trajectory].append(row)
    retrieving = {row.entry.file for row in placed if row.entry.prediction.turn_ids}
    result = []
    for (file, trajectory), rows in groups.items():
        given = {turn_id: row.entry for row in reversed(rows) for turn_id in row.entry.prediction.turn_ids or ()}
        meant = {
            turn_id: trajectory.turn_ids[index]
            for turn_id in given
            if (index := trajectory.locate(turn_id)) is not None
        }
        unknown = [turn_id for turn_id in reversed(given) if turn_id not in meant] if trajectory.turn_ids else []
        usable = file in retrieving and not (unknown and not meant)
        if unknown:
            message = f"{trajectory.id} has no turn {some_of(unknown)}" + (
                "" if usable else ", so retrieval is not scored"
            )
            problems.append(Problem("warning", file, given[unknown[0]].line, message))
        if numbers := [turn_id for turn_id in meant if meant[turn_id] != turn_id]:
            message = f"read bare numbers as turn numbers, such as {numbers[0]} as {meant[numbers[0]]}"
            problems.append(Problem("warning", file, given[numbers[0]].line, message))
        for row in rows:
            prediction = row.entry.prediction
            if prediction.turn_ids is not None:
                known = usable and (prediction.turn_ids or not prediction.snippets)
                turn_ids = (
                    tuple(dict.fromkeys(meant.get(turn_id, turn_id) for turn_id in prediction.turn_ids))
                    if known
                    else None
                )
                row = row._replace(entry=replace(row.entry, prediction=replace(prediction, turn_ids=turn_ids)))
            result.append(row)
    return result
