"""Finds the question that each row of a table answers. Rows say little, so where two questions fit, none is taken."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from camebench_core.formats.came import UNKNOWN_TYPE, named_by_path, turn_prefix
from camebench_core.formats.entries import Entry, RunFile
from camebench_core.formats.question_index import LoadedQuestion, QuestionIndex, letters
from camebench_core.formats.registry import benchmark_of
from camebench_core.model import Question, Trajectory
from camebench_core.problems import some_of
from camebench_core.runs.paths import folder_name
from camebench_core.text.numbers import sole_value
from camebench_core.text.words import words


class Matched(NamedTuple):
    entry: Entry
    trajectory: Trajectory
    question: Question


class Unmatched(NamedTuple):
    entry: Entry
    reason: str
    ambiguous: bool = False


_NEARLY_THE_SAME = 85


def _has_other_gold(row: Question, loaded: Question) -> bool:
    """Tools reformat the gold, so only words that each has and the other lacks count as a contradiction."""
    if not row.gold or not loaded.gold or not loaded.listed_gold:
        return False
    if (value := sole_value(row.gold)) is not None and sole_value(loaded.gold) is not None:
        return value != sole_value(loaded.gold)
    ours, theirs = ({word.folded for word in words(gold)} for gold in (row.gold, loaded.gold))
    return bool(ours - theirs and theirs - ours)


def match_rows(file: RunFile, known: QuestionIndex) -> Iterator[Matched | Unmatched]:
    asked = [known.asked(entry.question.id, entry.question.text) for entry in file.entries]
    # Where only one trajectory has all of a file's questions, the file is about that one.
    possible = [{trajectory.id for trajectory, _ in fits} for fits in asked if fits]
    common = set.intersection(*possible) if possible else set()
    asked = _reworded(file, asked) if possible else _numbered(file, known) or asked
    homes = _homes(file.entries, asked)
    occurrences: dict[tuple[str, str], dict[object, int]] = defaultdict(dict)
    for entry, candidates in zip(file.entries, asked, strict=True):
        if isinstance(fits := _fits(entry, candidates, known), str):
            yield Unmatched(entry, fits)
            continue
        fits = [fit for fit in fits if fit.trajectory.id == homes.get(_group(entry))] or fits
        if len(common) == 1:
            fits = [fit for fit in fits if fit.trajectory.id in common] or fits
        if len(names := list(dict.fromkeys(trajectory.id for trajectory, _ in fits))) > 1:
            reason = f"fits {some_of(names)} alike: give its row a “trajectory” field"
            yield Unmatched(entry, reason, ambiguous=True)
            continue
        # A benchmark may ask a question twice, and its rows then come in order.
        earlier = occurrences[names[0], fits[0].question.id]
        number = earlier.setdefault((file.has_retries and entry.question.id) or len(earlier), len(earlier))
        yield Matched(entry, *fits[min(number, len(fits) - 1)])


def _reworded(file: RunFile, asked: list[list[LoadedQuestion]]) -> list[list[LoadedQuestion]]:
    """Copies of a benchmark fix its typos. Such a row means a question left over, with its gold and like text."""
    if all(asked):
        return asked
    taken = {id(fit.question) for fits in asked for fit in fits}
    left: dict[str, list[LoadedQuestion]] = defaultdict(list)
    for trajectory in {fits[0].trajectory for fits in asked if fits}:
        for question in trajectory.questions:
            if question.gold and id(question) not in taken:
                left[letters(question.gold)].append(LoadedQuestion(trajectory, question))
    return [
        fits
        or [
            fit
            for fit in left.get(letters(entry.question.gold or ""), ())
            if fuzz.ratio(fit.question.text, entry.question.text) >= _NEARLY_THE_SAME
        ]
        for entry, fits in zip(file.entries, asked, strict=True)
    ]


def _numbered(file: RunFile, known: QuestionIndex) -> list[list[LoadedQuestion]] | None:
    """Ids that count a benchmark's questions are trusted only where the rows' golds show that they count alike."""
    trajectories = list(known.trajectories.values())
    if not trajectories or any(entry.question.text for entry in file.entries):
        return None
    benchmark = benchmark_of(trajectories[0])
    found = [benchmark.numbered(entry.question.id, trajectories) for entry in file.entries]
    pairs = [(entry.question.gold, fit.question.gold) for entry, fit in zip(file.entries, found, strict=True) if fit]
    agree = [letters(ours) == letters(theirs) for ours, theirs in pairs if ours and theirs]
    return [[fit] if fit else [] for fit in found] if agree and sum(agree) >= 0.9 * len(agree) else None


def _fits(entry: Entry, fits: list[LoadedQuestion], known: QuestionIndex) -> list[LoadedQuestion] | str:
    """The questions that the row could mean, or why there is none."""
    asked = entry.question
    if not fits:
        return "is not in the benchmark"
    if len(fits) > 1 and asked.type != UNKNOWN_TYPE:
        fits = [fit for fit in fits if fit.question.type == asked.type] or fits
    if not (fits := [fit for fit in fits if not _has_other_gold(asked, fit.question)]):
        return "has another gold answer than the loaded question with this id"
    if prefixes := set(filter(None, map(turn_prefix, entry.prediction.turn_ids or ()))):
        fits = [fit for fit in fits if not fit[0].turn_ids or turn_prefix(fit[0].turn_ids[0]) in prefixes]
        if not fits:
            return "retrieves turns of a trajectory that is not loaded"
    name = entry.trajectory or named_by_path(entry.file)
    is_unique = fits[0].question.rules.ids_are_unique
    if name in known.trajectories or f"traj-{name}" in known.trajectories:
        named = [fit for fit in fits if fit.trajectory.id in (name, f"traj-{name}")]
        is_evident = is_unique or (prefixes and not entry.trajectory)
        return named or (fits if is_evident else f"is not a question of {name}")
    if name and not prefixes and not is_unique:
        return f"belongs to {name}, which is not loaded"
    return [fit for fit in fits if fit.trajectory.id == folder_name([entry.file])] or fits if len(fits) > 1 else fits


def _group(entry: Entry) -> tuple[str, int | None]:
    return entry.trajectory, entry.conversation


def _homes(entries: Sequence[Entry], asked: list[list[LoadedQuestion]]) -> dict[tuple[str, int | None], str]:
    """The trajectory of each group of rows, by its questions: the group "0" need not be the first."""
    counts: dict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)
    for entry, fits in zip(entries, asked, strict=True):
        if _group(entry) != ("", None):
            counts[_group(entry)].update({fit.trajectory.id for fit in fits})
    leading = {group: found.most_common(2) for group, found in counts.items() if found}
    return {group: most[0][0] for group, most in leading.items() if len(most) == 1 or most[0][1] > most[1][1]}
