"""Finds the question that each row of a table answers. Rows say little, so where two questions fit, none is taken."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from camebench_core.formats import locomo, longmemeval
from camebench_core.formats.came import UNKNOWN_TYPE, named_by_path, turn_prefix
from camebench_core.formats.entries import Entry, RunFile
from camebench_core.model import Question, Trajectory
from camebench_core.problems import some_of
from camebench_core.runs.paths import folder_name
from camebench_core.text.values import sole_value
from camebench_core.text.words import fold, natural_key, words


class Placed(NamedTuple):
    entry: Entry
    trajectory: Trajectory
    question: Question


class Unplaced(NamedTuple):
    entry: Entry
    reason: str
    ambiguous: bool = False


_Fit = tuple[Trajectory, Question]


def _wording(text: str) -> str:
    return " ".join(fold(text).split())


def _has_other_gold(row: Question, loaded: Question) -> bool:
    """Tools reformat the gold, so only words that each has and the other lacks count as a contradiction."""
    if not row.gold or not loaded.gold or not loaded.listed_gold:
        return False
    if (value := sole_value(row.gold)) is not None and sole_value(loaded.gold) is not None:
        return value != sole_value(loaded.gold)
    ours, theirs = ({word.folded for word in words(gold)} for gold in (row.gold, loaded.gold))
    return bool(ours - theirs and theirs - ours)


class Locator:
    def __init__(self, trajectories: Sequence[Trajectory]) -> None:
        self._trajectories = trajectories
        self._names = {trajectory.id for trajectory in trajectories}
        self._by_id: dict[str, list[_Fit]] = defaultdict(list)
        self._by_text: dict[str, list[_Fit]] = defaultdict(list)
        for trajectory in trajectories:
            for question in trajectory.questions:
                self._by_id[question.id].append((trajectory, question))
                self._by_text[_wording(question.text)].append((trajectory, question))

    def place(self, file: RunFile) -> Iterator[Placed | Unplaced]:
        found = [(entry, self._fits(entry)) for entry in file.entries]
        # Where only one trajectory has all of a file's questions, the file is about that one.
        asked = (self._asked(entry.question) for entry in file.entries)
        possible = [{trajectory.id for trajectory, _ in fits} for fits in asked if fits]
        common = set.intersection(*possible) if possible else set()
        occurrences: Counter[tuple[str, str]] = Counter()
        for entry, fits in found:
            if isinstance(fits, str):
                yield Unplaced(entry, fits)
                continue
            if len(common) == 1:
                fits = [fit for fit in fits if fit[0].id in common] or fits
            if len(names := list(dict.fromkeys(trajectory.id for trajectory, _ in fits))) > 1:
                reason = f"fits {some_of(names)} alike: give its row a “trajectory” field"
                yield Unplaced(entry, reason, ambiguous=True)
                continue
            first = (names[0], fits[0][1].id)
            occurrences[first] += 1
            yield Placed(entry, *fits[min(occurrences[first], len(fits)) - 1])

    def _asked(self, asked: Question) -> list[_Fit]:
        return self._by_id.get(asked.id) or (self._by_text.get(_wording(asked.text), []) if asked.text else [])

    def _fits(self, entry: Entry) -> list[_Fit] | str:
        """The questions that the row could mean, or why there is none."""
        asked = entry.question
        fits = self._asked(asked)
        if len(fits) > 1 and asked.type != UNKNOWN_TYPE:
            fits = [fit for fit in fits if fit[1].type == asked.type] or fits
        if not fits:
            return "is not in the benchmark"
        if not (fits := [fit for fit in fits if not _has_other_gold(asked, fit[1])]):
            return "has another gold answer than the loaded question with this id"
        if prefixes := set(filter(None, map(turn_prefix, entry.prediction.turn_ids or ()))):
            fits = [fit for fit in fits if not fit[0].turn_ids or turn_prefix(fit[0].turn_ids[0]) in prefixes]
            if not fits:
                return "retrieves turns of a trajectory that is not loaded"
        name = entry.trajectory or named_by_path(entry.file)
        if name in self._names or f"traj-{name}" in self._names:
            named = [fit for fit in fits if fit[0].id in (name, f"traj-{name}")]
            return named or (fits if prefixes and not entry.trajectory else f"is not a question of {name}")
        if name and not prefixes and not fits[0][1].rules.ids_are_unique:
            return f"belongs to {name}, which is not loaded"
        if entry.conversation is not None and entry.conversation < len(self._trajectories):
            fits = [fit for fit in fits if fit[0] is self._trajectories[entry.conversation]] or fits
        return [fit for fit in fits if fit[0].id == folder_name([entry.file])] or fits


def can_stand_alone(entry: Entry) -> bool:
    return entry.prediction.recorded is not None or entry.question.gold is not None or bool(entry.question.trap)


def place_alone(files: Sequence[RunFile]) -> list[Placed]:
    """Makes trajectories out of what the rows themselves say, for a run whose benchmark isn't loaded."""
    questions: dict[str, dict[str, Question]] = defaultdict(dict)
    turn_ids: dict[str, set[str]] = defaultdict(set)
    named = []
    for file in files:
        occurrences: Counter[tuple[str, str]] = Counter()
        for entry in file.entries:
            name, question = _trajectory_name(entry), entry.question
            if not question.id:
                occurrences[key := (name, locomo.question_id(question.text, question.type, 1))] += 1
                question = replace(question, id=locomo.question_id(question.text, question.type, occurrences[key]))
            if question.gold is not None or question.id not in questions[name]:
                questions[name][question.id] = question
            turn_ids[name].update(entry.prediction.turn_ids or ())
            named.append((entry, name, question.id))
    trajectories = {
        name: Trajectory(
            name, tuple(asked.values()), (), tuple(sorted(turn_ids[name], key=natural_key)), _domain(asked)
        )
        for name, asked in questions.items()
    }
    return [Placed(entry, trajectories[name], questions[name][question_id]) for entry, name, question_id in named]


def _trajectory_name(entry: Entry) -> str:
    if entry.trajectory:
        return entry.trajectory
    if entry.conversation is not None:
        return f"conversation-{entry.conversation}"
    if (
        entry.question.rules.ids_are_unique and entry.question.id
    ):  # as in LongMemEval, where each has a history of its own
        return entry.question.id
    prefix = turn_prefix(next(iter(entry.prediction.turn_ids or ()), ""))
    return named_by_path(entry.file) or folder_name([entry.file]) or prefix or "trajectory"


def _domain(questions: dict[str, Question]) -> str | None:
    types = {question.type for question in questions.values()}
    if types <= locomo.QUESTION_TYPES.keys():
        return locomo.DOMAIN
    return longmemeval.DOMAIN if types <= longmemeval.QUESTION_TYPES.keys() else None
