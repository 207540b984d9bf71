"""A system's memory of one trajectory: one ingestion, and the searches that share it."""

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from camebench_core.model import Question, Trajectory
from camebench_core.systems.calls import Caller
from camebench_core.systems.inputs import Turn, history_of, question_of
from camebench_core.systems.system import Settings, System


class Memory:
    def __init__(self, system: System, trajectory: Trajectory, settings: Settings, caller: Caller) -> None:
        self.trajectory = trajectory
        self.seconds: float | None = None
        """How long the ingestion took. A function has none."""
        self._system, self._settings, self._caller = system, settings, caller
        # New each time, so that a system with a lasting store never finds an earlier run's notes under it.
        self._history_id = str(uuid.uuid4())
        self._history: list[Turn] = []
        self._object: Any = None
        self._closing = threading.Lock()

    def ingest(self, questions: Sequence[Question], advance: Callable[[int], None]) -> None:
        """`advance` gets each number of turns that were ingested."""
        system, call = self._system, self._caller.call
        extras = {name: make(self.trajectory, questions) for name, make in system.extras.items()}
        self._settings = {**self._settings, **extras}
        history = history_of(self.trajectory, self._history_id)
        if system.shape == "function":
            self._history = history
            return
        batches = [list(turns) for _, turns in groupby(history, lambda turn: turn.session or turn.id)]
        start, create = time.perf_counter(), partial(system.code, **self._settings)
        if system.shape == "history":
            self._object = call(partial(create, history), in_loop=system.is_async_class, times=len(batches))
            advance(len(self.trajectory.turns))
        else:
            self._object = call(create, in_loop=system.is_async_class)
            for batch in batches:
                size = len(batch)
                call(partial(self._object.add, batch))
                advance(size)
        self.seconds = round(time.perf_counter() - start, 6)

    def search(self, question: Question, settings: Settings) -> object:
        asked = question_of(question, self._history_id)
        if self._system.shape == "function":
            # A copy for each call, so that a function that sorts the history doesn't spoil the next question's.
            return self._caller.call(partial(self._system.code, asked, list(self._history), **self._settings))
        return self._caller.call(partial(getattr(self._object, self._system.search_method), asked, **settings))

    def notes(self) -> object:
        return self._caller.call(notes) if (notes := self._optional("notes", self._object)) else []

    def close(self) -> None:
        """Only the first call does anything."""
        with self._closing:
            closed, self._object, self._history = self._object, None, []
            if close := self._optional("close", closed):
                self._caller.call(close)

    def _optional(self, name: str, owner: object) -> Callable[[], Any] | None:
        method = getattr(owner, name) if owner is not None and self._system.has_optional(name) else None
        return method if callable(method) else None
