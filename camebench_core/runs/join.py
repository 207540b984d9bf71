"""The last step of a run's way in: joins what its files say of each question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from camebench_core.formats.entries import Entry, Prediction, RunFile, Setting
from camebench_core.formats.registry import benchmark_of
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Problem
from camebench_core.runs.depth import as_retrieved
from camebench_core.runs.error_texts import with_error_text
from camebench_core.runs.locate import Matched
from camebench_core.runs.matching import match, question_name
from camebench_core.runs.reading import RunFiles
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.runs.totals import check_totals
from camebench_core.text.words import natural_key, shorten

_MOST_LISTED = 20
_MUST_AGREE = {
    "answer": "answer",
    "turn_ids": "retrieve turns for",
    "snippets": "give snippets for",
    "recorded": "score",
}


def join(read: RunFiles, benchmark: Benchmark | None) -> Run:
    problems = list(read.problems)
    files, matched, unmatched = match(read, benchmark, problems)
    trajectories = {row.trajectory.id: row.trajectory for row in matched}
    by_question, repeated = _last_of_each_file(matched, problems)
    roles = {file.name: file.roles for file in files}
    is_scored = any(row.entry.prediction.recorded for row in matched)
    for file in (file for file in files if file.totals):
        own = (rows[file.name] for rows in by_question.values() if file.name in rows)
        problems += check_totals(file, [(row.question, row.entry.prediction) for row in own], is_scored=is_scored)
    run = Run(
        name=read.name,
        trajectories={name: trajectories[name] for name in sorted(trajectories, key=natural_key)},
        predictions={
            key: with_error_text(
                trajectories[key.trajectory].question[key.id],
                _combine(key, [row.entry for row in rows.values()], roles),
            )
            for key, rows in by_question.items()
        },
        problems=tuple(problems),
        readings=tuple(file.reading for file in files),
        unknown=len({(row.entry.trajectory, row.entry.question.id or row.entry.question.text) for row in unmatched}),
        repeated=repeated,
        untouched=_untouched(trajectories, benchmark.trajectories if benchmark else {}),
        settings=_shared_settings(files),
        saw_evidence=any(file.saw_evidence for file in files),
        store=read.store,
        origin_differs=benchmark is not None and any(_is_of_other_data(row, benchmark) for row in matched),
        stated_depths=tuple(sorted({depth for file in files for depth in file.stated_depths})),
    )
    return as_retrieved(run)


def _is_of_other_data(row: Matched, benchmark: Benchmark) -> bool:
    """Elsewhere another digest means only another selection of the same trajectories."""
    is_own = row.entry.origin in ("", benchmark.fingerprint, row.question.fingerprint)
    return not is_own and bool(row.trajectory.turns) and benchmark_of(row.trajectory).has_editions


def _shared_settings(files: Sequence[RunFile]) -> dict[str, Setting]:
    given = {name: value for file in files for name, value in file.settings.items()}
    return {name: value for name, value in given.items() if all(f.settings.get(name, value) == value for f in files)}


def _untouched(touched: Mapping[str, Trajectory], loaded: Mapping[str, Trajectory]) -> tuple[Trajectory, ...]:
    others = [trajectory for name, trajectory in loaded.items() if touched.get(name) is not trajectory]
    return tuple(others) if len(others) < len(loaded) else ()


def _last_of_each_file(
    matched: list[Matched], problems: list[Problem]
) -> tuple[dict[QuestionKey, dict[str, Matched]], int]:
    """Each question's row in each file, and how many questions a file repeats."""
    by_question: dict[QuestionKey, dict[str, Matched]] = defaultdict(dict)
    repeats: list[tuple[QuestionKey, Entry, Entry]] = []
    for row in matched:
        key = QuestionKey(row.trajectory.id, row.question.id)
        if earlier := by_question[key].get(row.entry.file):
            repeats.append((key, earlier.entry, row.entry))
        by_question[key][row.entry.file] = row
    for _, first, entry in repeats[:_MOST_LISTED]:
        where = f" (first on line {first.line})" if first.line else ""
        message = f"{question_name(entry)} is repeated{where}; the last one is used"
        problems.append(Problem("warning", entry.file, entry.line, message))
    if rest := repeats[_MOST_LISTED:]:
        problems.append(Problem("warning", rest[0][2].file, None, f"{len(rest):,} more rows repeat a question"))
    return by_question, len({key for key, _, _ in repeats})


def _combine(key: QuestionKey, entries: list[Entry], roles: Mapping[str, Mapping[str, str]]) -> Prediction:
    """Each file adds what it knows. Two that disagree are two runs."""
    if len(entries) == 1:
        return entries[0].prediction
    if any("verdict" in roles[entry.file] for entry in entries):
        entries = [_as_second_figure(entry) if "verdict" not in roles[entry.file] else entry for entry in entries]
    combined = {}
    for field in fields(Prediction):
        given = [(each, value) for each in entries if (value := getattr(each.prediction, field.name)) != field.default]
        if not given:
            continue
        # What stands beside the answer is what its reader saw.
        (first, value), *others = sorted(given, key=lambda each: "prediction" not in roles[each[0].file])
        combined[field.name] = value
        for other, differing in others:
            # A search's log and a reader's prompt hold one context in two shapes.
            is_reshaped = field.name == "snippets" and roles[first.file] != roles[other.file]
            is_same = differing.strip() == value.strip() if isinstance(value, str) else differing == value
            if field.name in _MUST_AGREE and not is_same and not is_reshaped:
                shown = f" ({shorten(value, 60)!r} and {shorten(differing, 60)!r})" if field.name == "answer" else ""
                raise InputError(
                    f"{first.place} and {other.place} {_MUST_AGREE[field.name]} question {key.id} of {key.trajectory} "
                    f"differently{shown}. They look like two runs: load them one at a time."
                )
    return replace(whole := Prediction(**combined), saw_nothing=whole.saw_nothing and not whole.snippets)


def _as_second_figure(entry: Entry) -> Entry:
    score = entry.prediction.recorded
    if score is None or score.is_verdict:
        return entry
    return replace(entry, prediction=replace(entry.prediction, recorded=None, recorded_overlap=score.f1))
