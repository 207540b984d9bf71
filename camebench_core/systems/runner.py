"""Ingests each trajectory, asks the system each question, and writes down what it returned."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from camebench_core.llm.client import Refused
from camebench_core.model import Benchmark, Question
from camebench_core.multimap import multimap
from camebench_core.runs.run import QuestionKey
from camebench_core.systems.budget import Budget
from camebench_core.systems.calls import CAUGHT, Caller, TimedOut
from camebench_core.systems.loading import traceback_of
from camebench_core.systems.memory import Memory
from camebench_core.systems.out_file import OutFile
from camebench_core.systems.outputs import EXPECTED, WrongReturn, read_output, read_store
from camebench_core.systems.rows import PlainRow
from camebench_core.systems.secrets import Secrets
from camebench_core.systems.system import Arguments, System
from camebench_core.text.words import shorten

_MOST_FAILURES = 10
_FAILED_INGESTION = 5
"""What it counts as, so that one doesn't stop the run and two do."""
_GRACE_SECONDS = 3
_Task = Callable[[], Callable[[], None]]
"""Runs in a worker, and returns what is then to be done in the thread that writes the files."""


class Target:
    """One combination of settings, and the file of its run."""

    def __init__(self, arguments: Arguments, file: OutFile, keys: Sequence[QuestionKey]) -> None:
        self.arguments, self.file = arguments, file
        self.has_worked = not all(row.system_failed for row in file.rows.values())
        self.todo = {key for key in keys if key not in file.rows or file.rows[key].system_failed}
        # Failures that were seen before don't stop it again, or it could never get past them.
        self._seen_before = set(file.rows)
        self._failures = 0.0
        self._has_begun = False

    @property
    def is_hopeless(self) -> bool:
        return not self.has_worked and round(self._failures, 6) >= _MOST_FAILURES

    def write(self, row: PlainRow, weight: float, store: tuple[Mapping[str, Any], ...]) -> None:
        if not self._has_begun:
            self.file.replace([kept for key, kept in self.file.rows.items() if key not in self.todo])
            self._has_begun = True
        self.file.append(row, store)
        self.has_worked = self.has_worked or not row.system_failed
        self._failures += 0 if row.key in self._seen_before else weight


@dataclass(eq=False)
class _Ingestion:
    memory: Memory
    asked: list[tuple[Target, Question]]
    answered: int = 0
    stores: dict[Target, tuple[Mapping[str, Any], ...]] = field(default_factory=dict)
    """The system's notes, for each target that has yet to write them."""


class Runner:
    def __init__(
        self, system: System, benchmark: Benchmark, budget: Budget | None, secrets: Secrets, caller: Caller
    ) -> None:
        self._system, self._benchmark, self._budget = system, benchmark, budget
        self._secrets, self._caller = secrets, caller
        self._ready: deque[_Task] = deque()
        self._open: set[Memory] = set()
        self._stop = threading.Event()
        self._told: dict[str, str] = {}

    def run(self, targets: Sequence[Target], keys: Sequence[QuestionKey], tell: Callable[[str], None]) -> None:
        """Asks what each file lacks or holds a failure for. `tell` gets the first failure, with its traceback."""
        planned = list(self._plan(targets, keys))
        turns = sum(len(each.memory.trajectory.turns) for each in planned if self._system.shape != "function")
        self._tell = tell
        self._turns = _progress_bar("Ingestion", turns, "turn")
        self._questions = _progress_bar("Questions", sum(len(each.asked) for each in planned), "question")
        with self._turns, self._questions:
            self._work(deque(planned))
        for target in targets:
            target.file.replace(self._in_order(target.file.rows))

    def _plan(self, targets: Sequence[Target], keys: Sequence[QuestionKey]) -> Iterator[_Ingestion]:
        sharing = multimap((repr(target.arguments.ingestion), target) for target in targets)
        for name, group in groupby(keys, lambda key: key.trajectory):
            trajectory, its = self._benchmark.trajectories[name], list(group)
            for same in sharing.values():
                if asked := [(each, trajectory.question[key.id]) for key in its for each in same if key in each.todo]:
                    yield _Ingestion(Memory(self._system, trajectory, same[0].arguments.ingestion, self._caller), asked)

    def _work(self, planned: deque[_Ingestion]) -> None:
        """Questions go before new ingestions, so that no more memories are open than there are workers."""
        running: set[Future[Callable[[], None]]] = set()
        try:
            while running or self._ready or planned:
                while len(running) < self._caller.workers and (self._ready or planned):
                    task = self._ready.popleft() if self._ready else partial(self._ingest, planned.popleft())
                    running.add(self._caller.submit(task))
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    running.remove(future)
                    future.result()()
        finally:
            self._stop.set()
            try:
                for future in wait(running, _GRACE_SECONDS).done:
                    if not future.exception():
                        future.result()()
            finally:
                for memory in list(self._open):
                    self._close(memory)

    def _ingest(self, ingestion: _Ingestion) -> Callable[[], None]:
        memory, asked = ingestion.memory, [pair for pair in ingestion.asked if not pair[0].is_hopeless]
        if not asked:
            return lambda: None
        self._open.add(memory)
        try:
            memory.ingest(list(dict.fromkeys(question for _, question in asked)), self._advance)
        except CAUGHT as error:
            self._close(memory)
            return partial(self._fail_all, memory, asked, self._failure(error, memory.trajectory.id))
        try:
            store = read_store(memory.notes(), memory.trajectory, self._clean)
            ingestion.stores = {target: store for target, _ in asked}
        except CAUGHT as error:
            self._failure(error, f"warning: the store of {memory.trajectory.id} is not recorded", "notes")
        ingestion.asked = asked
        return lambda: self._ready.extend(partial(self._ask, ingestion, *pair) for pair in asked)

    def _advance(self, turns: int) -> None:
        if self._stop.is_set():
            raise KeyboardInterrupt
        with self._turns.get_lock():
            self._turns.update(turns)

    def _fail_all(self, memory: Memory, asked: Sequence[tuple[Target, Question]], message: str) -> None:
        weight = _FAILED_INGESTION * len({target for target, _ in asked}) / len(asked)
        for target, question in asked:
            target.write(target.file.spec.row(memory.trajectory, question, None, error=message), weight, ())
        self._questions.update(len(asked))

    def _ask(self, ingestion: _Ingestion, target: Target, question: Question) -> Callable[[], None]:
        row = None if target.is_hopeless else self._row(ingestion.memory, target, question)

        def record() -> None:
            if row:
                target.write(row, 1, ingestion.stores.pop(target, ()))
                self._questions.update()
            ingestion.answered += 1
            if ingestion.answered == len(ingestion.asked):
                self._ready.appendleft(partial(self._close, ingestion.memory))

        return record

    def _row(self, memory: Memory, target: Target, question: Question) -> PlainRow:
        row = partial(target.file.spec.row, memory.trajectory, question, ingestion_seconds=memory.seconds)
        try:
            start = time.perf_counter()
            returned = memory.search(question, target.arguments.search)
            latency = round(time.perf_counter() - start, 6)
            answer, context = read_output(returned, memory.trajectory, self._clean)
        except CAUGHT as error:
            return row(None, error=self._failure(error, f"{memory.trajectory.id}, {question.id}"))
        if context and answer is None:
            context = context.within(self._budget)
        return row(context, prediction=answer, latency=latency)

    def _close(self, memory: Memory) -> Callable[[], None]:
        try:
            memory.close()
        except CAUGHT as error:
            self._failure(error, f"warning: close() failed for {memory.trajectory.id}", "close")
        self._open.discard(memory)
        return lambda: None

    def _failure(self, error: BaseException, place: str, kind: str = "question") -> str:
        """Its message. The first of each kind is told in full."""
        if isinstance(error, Refused):
            raise error
        hide = self._secrets.from_error
        if isinstance(error, WrongReturn):
            message = details = f"{self._system.name} {shorten(hide(str(error)), 300)}. {EXPECTED}"
        else:
            message = hide(str(error) if isinstance(error, TimedOut) else f"{type(error).__name__}: {error}")
            details = hide(traceback_of(error))
        if self._told.setdefault(kind, place) is place:
            with self._questions.external_write_mode(sys.stderr):
                self._tell(f"{place}: {details}")
        return self._clean(message)

    def _clean(self, text: str) -> str:
        return self._secrets.from_output(text.encode(errors="replace").decode())

    def _in_order(self, rows: Mapping[QuestionKey, PlainRow]) -> Iterator[PlainRow]:
        """The benchmark's. From a system of texts, an empty list is no texts, and says nothing of turns."""
        of_texts = not any(row.turn_ids for row in rows.values()) and any(row.memory_snippets for row in rows.values())
        for trajectory in self._benchmark.trajectories.values():
            for question in trajectory.questions:
                if row := rows.get(QuestionKey(trajectory.id, question.id)):
                    is_empty = of_texts and row.turn_ids == ()
                    yield replace(row, turn_ids=None, memory_snippets=()) if is_empty else row


class _Lines:
    """In a log, a progress bar becomes an occasional plain line."""

    def write(self, text: str) -> None:
        if line := text.replace("\x1b[A", "").strip():
            print(line, file=sys.stderr)


def _progress_bar(title: str, total: int, unit: str) -> Any:
    from tqdm import tqdm

    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    file, interval = (sys.stderr, 0.1) if is_live else (_Lines(), 10)
    return tqdm(desc=title, total=total, unit=unit, disable=not total, file=file, mininterval=interval)
