"""Joins a run's files with each other and with a benchmark."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields

from camebench_core.formats.entries import Entry, Prediction
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Problem
from camebench_core.runs.locate import Placed
from camebench_core.runs.placing import NoQuestionMatches as NoQuestionMatches
from camebench_core.runs.placing import place, question_name
from camebench_core.runs.reading import RunFiles
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import natural_key, shorten

_MUST_AGREE = {
    "answer": "answer",
    "turn_ids": "retrieve turns for",
    "snippets": "give snippets for",
    "recorded": "score",
}


def join(read: RunFiles, benchmark: Benchmark | None) -> Run:
    problems = list(read.problems)
    placed, unplaced = place(read, benchmark, problems)
    trajectories = {row.trajectory.id: row.trajectory for row in placed}
    predictions, repeated = _merge(placed, problems)
    return Run(
        name=read.name,
        trajectories={name: trajectories[name] for name in sorted(trajectories, key=natural_key)},
        predictions=predictions,
        problems=tuple(problems),
        formats={file.name: file.format for file in read.files},
        unknown=len({(row.entry.trajectory, row.entry.question.id or row.entry.question.text) for row in unplaced}),
        repeated=repeated,
        untouched=_untouched(trajectories, benchmark.trajectories if benchmark else {}),
    )


def _untouched(touched: Mapping[str, Trajectory], loaded: Mapping[str, Trajectory]) -> int:
    others = [trajectory for name, trajectory in loaded.items() if touched.get(name) is not trajectory]
    return sum(len(trajectory.questions) for trajectory in others) if len(others) < len(loaded) else 0


def _merge(placed: list[Placed], problems: list[Problem]) -> tuple[dict[QuestionKey, Prediction], int]:
    by_file: dict[QuestionKey, dict[str, Entry]] = defaultdict(dict)
    repeated = set()
    for entry, trajectory, question in placed:
        key = QuestionKey(trajectory.id, question.id)
        if earlier := by_file[key].get(entry.file):
            repeated.add(key)
            first = f" (first on line {earlier.line})" if earlier.line else ""
            problems.append(
                Problem(
                    "warning",
                    entry.file,
                    entry.line,
                    f"{question_name(entry)} is repeated{first}; the last one is used",
                )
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
