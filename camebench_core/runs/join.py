"""Joins a run's files with each other and with a benchmark."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace

from camebench_core.formats.entries import Entry, Prediction, RunFile
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Need, Problem, Remedy, counted, some_of
from camebench_core.runs.attach import attach
from camebench_core.runs.locate import Locator, Placed, Unplaced, can_stand_alone, place_alone
from camebench_core.runs.reading import RunFiles
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.names import name_key
from camebench_core.text.words import natural_key, shorten

_MOST_LISTED = 20
_MUST_AGREE = {
    "answer": "answer",
    "turn_ids": "retrieve turns for",
    "snippets": "give snippets for",
    "recorded": "score",
}


class NoQuestionMatches(InputError):
    """The run is sound, but it needs another benchmark."""


def join(read: RunFiles, benchmark: Benchmark | None) -> Run:
    problems = list(read.problems)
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

    trajectories = {row.trajectory.id: row.trajectory for row in placed}
    predictions, repeated = _merge(_with_known_turns(placed, problems), problems)
    return Run(
        name=read.name,
        trajectories={name: trajectories[name] for name in sorted(trajectories, key=natural_key)},
        predictions=predictions,
        problems=tuple(problems),
        formats={file.name: file.format for file in read.files},
        unknown=len({(row.entry.trajectory, row.entry.question.id or row.entry.question.text) for row in unplaced}),
        repeated=repeated,
    )


def _name(entry: Entry) -> str:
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
    message = (
        f"none of its questions could be matched in {benchmark.name}: {_name(first.entry)} {first.reason}.{advice}"
    )
    raise NoQuestionMatches(message, first.entry.file, first.entry.line)


def _report_unplaced(unplaced: list[Unplaced], problems: list[Problem]) -> None:
    for row in unplaced[:_MOST_LISTED]:
        problems.append(
            Problem("warning", row.entry.file, row.entry.line, f"{_name(row.entry)} {row.reason}. It was left out.")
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


def _merge(placed: list[Placed], problems: list[Problem]) -> tuple[dict[QuestionKey, Prediction], int]:
    by_file: dict[QuestionKey, dict[str, Entry]] = defaultdict(dict)
    repeated = set()
    for entry, trajectory, question in placed:
        key = QuestionKey(trajectory.id, question.id)
        if earlier := by_file[key].get(entry.file):
            repeated.add(key)
            first = f" (first on line {earlier.line})" if earlier.line else ""
            problems.append(
                Problem("warning", entry.file, entry.line, f"{_name(entry)} is repeated{first}; the last one is used")
            )
        by_file[key][entry.file] = entry
    return {key: _combine(key, list(entries.values())) for key, entries in by_file.items()}, len(repeated)


def _combine(key: QuestionKey, entries: list[Entry]) -> Prediction:
    """Each file adds what it knows. Two that disagree are two runs."""
    if len(entries) == 1:
        return entries[0].prediction
    combined = {}
    for field in fields(Prediction):
        given = [
            (entry, value) for entry in entries if (value := getattr(entry.prediction, field.name)) != field.default
        ]
        if not given:
            continue
        (first, value), *others = given
        combined[field.name] = value
        for other, differing in others:
            if field.name in _MUST_AGREE and differing != value:
                shown = f" ({shorten(value, 60)!r} and {shorten(differing, 60)!r})" if field.name == "answer" else ""
                raise InputError(
                    f"{first.place} and {other.place} {_MUST_AGREE[field.name]} question {key.id} of {key.trajectory} "
                    f"differently{shown}. They look like two runs: load them one at a time."
                )
    return Prediction(**combined)
