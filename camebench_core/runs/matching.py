"""The second step of loading a run: finds the question and the turns that each of its rows means."""

from collections.abc import Sequence

from camebench_core.formats.entries import RunFile
from camebench_core.formats.question_index import QuestionIndex
from camebench_core.model import Benchmark
from camebench_core.problems import MOST_LISTED, InputError, Need, Problem, Remedy, capped, counted
from camebench_core.runs.harness_trajectories import attach
from camebench_core.runs.reading import RunFiles
from camebench_core.runs.retrieved import with_known_ids
from camebench_core.runs.row_matching import Matched, Unmatched, match_rows
from camebench_core.runs.standalone import can_stand_alone, match_standalone


class NoQuestionMatches(InputError):
    """The run is sound, but it needs another benchmark."""


def match(
    read: RunFiles, benchmark: Benchmark | None, problems: list[Problem]
) -> tuple[list[RunFile], list[Matched], list[Unmatched]]:
    loaded = list(benchmark.trajectories.values()) if benchmark else []
    whole = [each for each in read.sources if isinstance(each, RunFile) and each.haystack is not None and each.entries]
    rows: list[Matched | Unmatched] = [
        Matched(entry, trajectory, trajectory.question[entry.question.id])
        if entry.question.id in trajectory.question
        else Unmatched(entry, f"is not a question of {trajectory.id}")
        for file, trajectory in attach(whole, loaded, problems)
        for entry in file.entries
    ]
    own = {row.trajectory.id: row.trajectory for row in rows if isinstance(row, Matched)}
    known = QuestionIndex([*(trajectory for trajectory in loaded if trajectory.id not in own), *own.values()])
    files = read.given(known, problems)
    tables = [file for file in files if file.haystack is None]
    rows += (row for file in tables for row in match_rows(file, known))
    if not any(isinstance(row, Matched) for row in rows):
        rows = _alone(tables, [row for row in rows if isinstance(row, Unmatched)], benchmark, problems)
    matched = [row for row in rows if isinstance(row, Matched)]
    unmatched = [row for row in rows if isinstance(row, Unmatched)]
    left_out = [entry.warning(f"question {entry.name} {reason}. It was left out.") for entry, reason, _ in unmatched]
    problems += capped(left_out, lambda count: f"{counted(count, 'more row')} matched no question")
    _report_renamed(matched, problems)
    return files, with_known_ids(matched, problems), unmatched


def _alone(
    tables: Sequence[RunFile], unmatched: list[Unmatched], benchmark: Benchmark | None, problems: list[Problem]
) -> list[Matched | Unmatched]:
    first = next((row for row in unmatched if row.ambiguous), unmatched[0])
    if not first.ambiguous and any(can_stand_alone(entry) for file in tables for entry in file.entries):
        if benchmark:
            problems.append(
                Problem("info", tables[0].name, None, f"is not about {benchmark.name}, so it is shown without turns")
            )
        return match_standalone(tables, problems)
    if benchmark is None:
        raise NoQuestionMatches(
            "holds no gold answers or scores, so it needs its benchmark",
            first.entry.file,
            remedy=Remedy(Need.OPEN_ITS_DATA),
        )
    advice = "" if first.ambiguous else " Open the benchmark that this run answers."
    example = f"question {first.entry.name} {first.reason}"
    message = f"none of its questions could be matched in {benchmark.name}: {example}.{advice}"
    raise NoQuestionMatches(message, first.entry.file, first.entry.line)


def _report_renamed(matched: list[Matched], problems: list[Problem]) -> None:
    renamed = {
        (row.entry.trajectory, row.trajectory.id): row.entry
        for row in reversed(matched)
        if row.entry.trajectory
        and row.trajectory.id not in (row.entry.trajectory, f"traj-{row.entry.trajectory}")
        and not row.question.rules.ids_are_unique
    }
    for (stated, loaded), entry in list(renamed.items())[:MOST_LISTED]:
        message = f"names the trajectory {stated}, and was matched with {loaded} by its turn ids or question text"
        problems.append(entry.warning(message))
