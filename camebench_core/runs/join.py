"""The last step of loading a run: joins what its files say of each question."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace

from camebench_core.formats.entries import Doubt, Entry, Prediction, RunFile, Setting
from camebench_core.formats.registry import benchmark_of
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Problem, capped, counted
from camebench_core.runs.ambiguity import Ambiguous, Option
from camebench_core.runs.depth import as_retrieved
from camebench_core.runs.error_texts import with_error_text
from camebench_core.runs.matching import match
from camebench_core.runs.reading import RunFiles
from camebench_core.runs.row_matching import Matched
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import natural_key, shorten

_MOST_TRIED = 24
_MUST_AGREE = {
    "answer": "answer",
    "turn_ids": "retrieve turns for",
    "snippets": "give snippets for",
    "recorded": "score",
}


def join(read: RunFiles, benchmark: Benchmark | None) -> Run:
    """Raises `Ambiguous` where the files can be read in several ways."""
    return unambiguous(provisional_join(read, benchmark), read, benchmark)


def unambiguous(run: Run, read: RunFiles, benchmark: Benchmark | None) -> Run:
    if doubt := _doubt_about(run):
        raise Ambiguous(doubt[1].question, doubt[0], list(_options(run, read, benchmark, {}, _MOST_TRIED)))
    return run


def _doubt_about(run: Run) -> tuple[str, Doubt] | None:
    doubts = ((each.file, each.doubt) for each in run.readings if each.doubt)
    return next((each for each in doubts if not (each[1].unless_scored and run.has_recorded_scores)), None)


def _options(
    run: Run, read: RunFiles, benchmark: Benchmark | None, chosen: FieldMapping, most: int
) -> Iterator[Option]:
    """An answer may lead to a further question, such as the score of the chosen system."""
    if (doubt := _doubt_about(run)) is None:
        yield Option(chosen, run)
    for at, option in enumerate(doubt[1].options if doubt else ()):
        fields = {**chosen, **option}
        if at >= most or fields == chosen:
            yield Option(fields, None)
            continue
        with suppress(InputError):
            narrower = read.with_fields(option)
            yield from _options(provisional_join(narrower, benchmark), narrower, benchmark, fields, max(most // 3, 2))


def provisional_join(read: RunFiles, benchmark: Benchmark | None) -> Run:
    """Takes the first option where a reading is in doubt. That tells which questions it holds, and gives no figure."""
    problems = list(read.problems)
    files, matched, unmatched = match(read, benchmark, problems)
    trajectories = {row.trajectory.id: row.trajectory for row in matched}
    by_question, repeated = _last_of_each_file(matched, problems)
    roles = {file.name: file.roles for file in files}
    is_judged = any("verdict" in own for own in roles.values())
    run = Run(
        name=read.name,
        trajectories={name: trajectories[name] for name in sorted(trajectories, key=natural_key)},
        predictions={
            key: with_error_text(
                trajectories[key.trajectory].question[key.id],
                _combine(key, [row.entry for row in rows.values()], roles, is_judged),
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
        store=(*read.store, *(note for file in files for note in file.store)),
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
    repeats, repeated = [], set()
    for row in matched:
        key = QuestionKey(row.trajectory.id, row.question.id)
        if earlier := by_question[key].get(row.entry.file):
            where = f" (first on line {earlier.entry.line})" if earlier.entry.line else ""
            repeats.append(row.entry.warning(f"question {row.entry.name} is repeated{where}; the last one is used"))
            repeated.add(key)
        by_question[key][row.entry.file] = row
    problems += capped(repeats, lambda count: f"{counted(count, 'more row repeats', 'more rows repeat')} a question")
    return by_question, len(repeated)


def _combine(
    key: QuestionKey, entries: list[Entry], roles: Mapping[str, Mapping[str, str]], is_judged: bool
) -> Prediction:
    """Each file adds what it knows. Two that disagree are two runs."""
    if is_judged:  # one figure never mixes a judge's verdicts with F1s
        entries = [_as_second_figure(entry) if "verdict" not in roles[entry.file] else entry for entry in entries]
    if len(entries) == 1:
        return entries[0].prediction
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
