"""Finds the trajectory of the harness's files, which hold whole questions and so can be checked or stand alone."""

import re
from collections.abc import Iterator, Sequence

from camebench_core.formats.came import domain_named, named_by_path, turn_prefix
from camebench_core.formats.entries import RunFile
from camebench_core.model import Question, Trajectory
from camebench_core.problems import Problem, some_of
from camebench_core.runs.paths import folder_name
from camebench_core.text.words import natural_key


def attach(
    files: Sequence[RunFile], loaded: Sequence[Trajectory], problems: list[Problem]
) -> Iterator[tuple[RunFile, Trajectory]]:
    groups: list[_Group] = []
    for file in files:
        group = next((group for group in groups if group.accepts(file)), None)
        if group is None:
            groups.append(group := _Group())
        group.add(file)
    attached = [(group, group.find_among(loaded, problems)) for group in groups]
    taken = {trajectory.id for _, trajectory in attached if trajectory}
    for group, trajectory in attached:
        if trajectory is None:
            name = wanted = group.name()
            while name in taken:
                name = f"{wanted} ({len(taken) + 1})" if name == wanted else name + "'"
            taken.add(name)
            trajectory = group.alone(name)
        yield from ((file, trajectory) for file in group.files)


def _declared_name(file: RunFile) -> str:
    is_domain = re.fullmatch(r"(?:travel(?:[_ -]?planning)?|debate|came[_-]?bench)?", file.dataset_name, re.I)
    return named_by_path(file.name) if is_domain else file.dataset_name


def _turn_ids(file: RunFile) -> list[str]:
    return [*(file.haystack or ()), *(turn_id for entry in file.entries for turn_id in entry.question.answer_turn_ids)]


class _Group:
    """Files that are about the same trajectory."""

    def __init__(self) -> None:
        self.files: list[RunFile] = []
        self.questions: dict[str, Question] = {}
        self.turn_ids: dict[str, None] = {}
        self.declared = ""

    def accepts(self, file: RunFile) -> bool:
        shared = [entry.question for entry in file.entries if entry.question.id in self.questions]
        if not all(question.agrees_with(self.questions[question.id]) for question in shared):
            return False
        if self.declared and (declared := _declared_name(file)) and declared != self.declared:
            return False
        # Debates on one topic share their first turn ids, so sharing some proves nothing.
        return bool(shared) or (bool(file.haystack) and set(_turn_ids(file)) == self.turn_ids.keys())

    def add(self, file: RunFile) -> None:
        self.files.append(file)
        self.questions.update((entry.question.id, entry.question) for entry in file.entries)
        self.turn_ids.update(dict.fromkeys(_turn_ids(file)))
        self.declared = self.declared or _declared_name(file)

    @property
    def prefix(self) -> str:
        return turn_prefix(next(iter(self.turn_ids), ""))

    def name(self) -> str:
        return self.declared or folder_name([file.name for file in self.files]) or self.prefix or "trajectory"

    def find_among(self, loaded: Sequence[Trajectory], problems: list[Problem]) -> Trajectory | None:
        mismatches = {trajectory.id: self._mismatch(trajectory) for trajectory in loaded}
        fitting = [trajectory for trajectory in loaded if not mismatches[trajectory.id]]
        if len(fitting) > 1:
            fitting = [trajectory for trajectory in fitting if trajectory.id == self.name()] or fitting
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            message = f"fits {some_of([trajectory.id for trajectory in fitting])} alike, so it is attached to none"
            messages = [f"{message}. Put it in a folder named after its trajectory."]
        else:
            messages = [
                f"is not about the loaded {each.id} ({mismatches[each.id]}), so it is shown without turns"
                for each in loaded
                if each.id == self.name() or (self.prefix and self.prefix == turn_prefix(next(iter(each.turn_ids), "")))
            ]
        problems += (Problem("warning", self.files[0].name, None, message) for message in messages)
        return None

    def _mismatch(self, trajectory: Trajectory) -> str:
        """Why these files can't be about this trajectory; empty if they can."""
        shared = [question for question in self.questions.values() if question.id in trajectory.question]
        if not shared:
            return "they share no question"
        if not self.turn_ids and self.declared not in ("", trajectory.id):
            return "it names another trajectory, and no turns"
        # A turn or two may have been lost to a broken line.
        foreign = sum(turn_id not in trajectory.position for turn_id in self.turn_ids)
        if trajectory.turns and foreign > len(self.turn_ids) // 20:
            return "its turn ids differ"
        differing = next((q.id for q in shared if not q.agrees_with(trajectory.question[q.id])), None)
        return f"question {differing} differs" if differing else ""

    def alone(self, name: str) -> Trajectory:
        questions = sorted(
            self.questions.values(), key=lambda question: (natural_key(question.type), natural_key(question.id))
        )
        retrieved = (
            turn_id for file in self.files for entry in file.entries for turn_id in entry.prediction.turn_ids or ()
        )
        turn_ids = {**self.turn_ids, **dict.fromkeys(t for t in retrieved if turn_prefix(t) == self.prefix)}
        names = [*(file.dataset_name for file in self.files), self.prefix]
        domain = next(filter(None, map(domain_named, names)), None)
        ordered = sorted(turn_ids, key=natural_key) if self.prefix else turn_ids
        return Trajectory(name, tuple(questions), known_turn_ids=tuple(ordered), domain=domain)
