"""Asks a memory system each question, and writes down what it retrieved."""

import re
import reprlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

import msgspec

from camebench_core.model import Benchmark, Question, Trajectory
from camebench_core.problems import InputError, Progress, some_of
from camebench_core.runs.run import QuestionKey
from camebench_core.systems.context import Context
from camebench_core.systems.loading import CAUGHT, System, traceback_of
from camebench_core.systems.out_file import OutFile
from camebench_core.systems.rows import Origin, PlainRow, Recipe

_OUR_SETTINGS = ("system", "reader", "budget", "evidence")
_SECRET_NAME = re.compile(
    r"(?i:(?:api|access|secret|private|openai).?key|token|secret|password|authorization)$|[A-Z]_KEY$"
)
_SECRET_TEXT = re.compile(r"\b(?:sk-|hf_)[\w-]{20,}|(?<=://)[^/@\s:]*:[^/@\s]+(?=@)")
"""A provider's key, or the login in a URL."""
_HIDDEN = "[hidden]"
_MOST_FAILURES = 10
_FAILED_SET_UP = 5
"""What a trajectory that can't be set up counts as, so that one doesn't stop the run and two do."""
_EXPECTED = "Expected a list of turn ids (turn.id) or a list of texts, as strings, best first."


class WrongReturn(Exception):
    pass


def chosen_questions(benchmark: Benchmark, trajectory_ids: Sequence[str], limit: int | None) -> list[QuestionKey]:
    if unknown := [name for name in trajectory_ids if name not in benchmark.trajectories]:
        known = some_of(list(benchmark.trajectories), 14)
        raise InputError(f"{benchmark.name} has no trajectory {some_of(unknown)}. It has {known}.")
    chosen = [each for each in benchmark.trajectories.values() if not trajectory_ids or each.id in trajectory_ids]
    if empty := [each.id for each in chosen if each.questions and not each.turns]:
        raise InputError(f"{benchmark.name} lacks the turns of {some_of(empty)}, so there is nothing to retrieve from.")
    if not (keys := [QuestionKey(each.id, question.id) for each in chosen for question in each.questions]):
        raise InputError(f"{benchmark.name} has no questions to ask.")
    return keys[:limit]


class Running:
    """One system on one benchmark."""

    def __init__(self, system: System, benchmark: Benchmark, reader: str | None, budget: int | None) -> None:
        self._system, self._benchmark, self._budget = system, benchmark, budget
        own = {
            f"system.{name}" if name in _OUR_SETTINGS else name: _without_secrets(value, name)
            for name, value in system.settings.items()
        }
        ours = {name: value for name, value in (("reader", reader), ("budget", budget)) if value}
        # A copy, since the system may change a list or an object that it was given.
        settings = msgspec.json.decode(msgspec.json.encode({"system": system.name, **own, **ours}))
        self._origin = Origin(benchmark.fingerprint, system.code)
        self.recipe = Recipe(settings, lambda key: self._origin, system.sees_evidence)

    def retrieve(
        self, keys: Sequence[QuestionKey], out: OutFile, progress: Progress, explain: Callable[[str], None]
    ) -> None:
        """Asks what `out` lacks or holds a failure for. `explain` gets the first failure, with its traceback."""
        todo = {key: None for key in keys if key not in out.rows or not out.rows[key].has_context}
        # Failures that were seen before don't stop it again, or it could never get past them.
        seen_before = {key for key in todo if key in out.rows and out.rows[key].origin == self._origin}
        has_worked, failures, explained = any(row.has_context for row in out.rows.values()), 0.0, False
        progress(0, f"Running {self._system.name}")
        for done, (row, weight, explanation) in enumerate(self._rows(list(todo)), len(keys) - len(todo) + 1):
            if done == len(keys) - len(todo) + 1:  # not before, since the failures show that an edit was a repair
                out.replace(kept for key, kept in out.rows.items() if key not in todo)
            out.append(row)
            progress(done / len(keys), f"Running {self._system.name}: {done:,} of {len(keys):,} questions")
            if explanation and not explained:
                explain(f"{row.trajectory}, {row.question_id}: {explanation}")
                explained = True
            has_worked = has_worked or row.has_context
            failures += 0 if row.key in seen_before else weight
            if not has_worked and round(failures, 6) >= _MOST_FAILURES:
                break
        if not has_worked:
            raise InputError(f"{self._system.name} failed on every question that it was asked, so the run stopped.")
        out.replace(self._tidied(out.rows))

    def _rows(self, keys: Sequence[QuestionKey]) -> Iterator[tuple[PlainRow, float, str]]:
        """Each row, how much it counts as a failure, and the full story of that failure."""
        for name, group in groupby(keys, lambda key: key.trajectory):
            trajectory, asked = self._benchmark.trajectories[name], list(group)
            try:
                retrieve = self._system.set_up(trajectory)
            except CAUGHT as error:
                yield from (self._failed(key, error, _FAILED_SET_UP / len(asked)) for key in asked)
                continue
            for key in asked:
                try:
                    outcome = self._row(trajectory, trajectory.question[key.id], retrieve), 0.0, ""
                except CAUGHT as error:
                    outcome = self._failed(key, error, 1.0)
                yield outcome

    def _row(self, trajectory: Trajectory, question: Question, retrieve: Callable[[Question], object]) -> PlainRow:
        start = time.perf_counter()
        returned = retrieve(question)
        latency = round(time.perf_counter() - start, 6)
        return self.recipe.row(question, _context(trajectory, returned).within(self._budget), latency)

    def _failed(self, key: QuestionKey, error: BaseException, weight: float) -> tuple[PlainRow, float, str]:
        if isinstance(error, WrongReturn):
            message = story = f"{self._system.name} returned {error}. {_EXPECTED}"
        else:
            message, story = f"{type(error).__name__}: {error}", traceback_of(error)
        trajectory = self._benchmark.trajectories[key.trajectory]
        return self.recipe.failed_row(trajectory, trajectory.question[key.id], message), weight, story

    def _tidied(self, rows: Mapping[QuestionKey, PlainRow]) -> Iterator[PlainRow]:
        """In the benchmark's order. From a system of texts, an empty list is no texts, and says nothing of turns."""
        of_texts = not any(row.turn_ids for row in rows.values()) and any(row.memory_snippets for row in rows.values())
        for trajectory in self._benchmark.trajectories.values():
            for question in trajectory.questions:
                if row := rows.get(QuestionKey(trajectory.id, question.id)):
                    is_empty = of_texts and row.turn_ids == ()
                    yield msgspec.structs.replace(row, turn_ids=None, memory_snippets=()) if is_empty else row


def _without_secrets(value: object, name: str = "") -> object:
    if _SECRET_NAME.search(name):
        return _HIDDEN
    if isinstance(value, dict):
        return {key: _without_secrets(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_secrets(inner) for inner in value]
    return _SECRET_TEXT.sub(_HIDDEN, value) if isinstance(value, str) else value


def _context(trajectory: Trajectory, returned: object) -> Context:
    if not isinstance(returned, list | tuple):
        raise WrongReturn(_described(returned))
    if wrong := [item for item in returned if not isinstance(item, str)]:
        raise WrongReturn(f"a list that holds {_described(wrong[0])}")
    strings = [str(item) for item in returned]
    others = [text for text in strings if text not in trajectory.position]
    if not others:
        return Context.of_turns(trajectory, strings)
    # A mistaken id must not reach the reader as if it were a memory.
    if len(others) < len(strings) or _shape(others[0]) == _shape(trajectory.turn_ids[0]):
        raise WrongReturn(f"{others[0][:80]!r} as a turn id, which no turn of {trajectory.id} has")
    if all(re.fullmatch("[0-9]{1,9}", text) and int(text) <= len(trajectory.turns) for text in others):
        raise WrongReturn(f"{reprlib.repr(others)}, which look like positions in the history")
    return Context.of_texts(trajectory, (text.encode(errors="replace").decode() for text in strings if text.strip()))


def _described(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}, {reprlib.repr(value)}"


def _shape(turn_id: str) -> str:
    """Without its numbers and the parts of a UUID."""
    return re.sub(r"[0-9a-f]{4,}|[0-9]+", "0", turn_id[:200])
