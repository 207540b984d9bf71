"""Collects a model's replies, handing each over to be stored as it arrives."""

import threading
from collections.abc import Callable, Mapping
from queue import Empty, SimpleQueue

from camebench_core.llm.client import Connection, Reply, Request, RetryPolicy
from camebench_core.llm.endpoint import Endpoint
from camebench_core.problems import InputError

Keep = Callable[[str, Reply], str]
"""Stores the reply to the request with this key, and returns why it is of no use, or nothing."""


class Job:
    """Runs in the background, so that a page or a command can show its progress and cancel it."""

    def __init__(self, endpoint: Endpoint, pending: Mapping[str, Request], stored: int, keep: Keep) -> None:
        self.endpoint = endpoint
        self._keep = keep
        self._pending: SimpleQueue[tuple[str, Request]] = SimpleQueue()
        for pair in pending.items():
            self._pending.put(pair)
        self.requests = len(pending)
        self.stored = stored
        self.finished: list[str] = []
        """For each request that is over, why it failed, or nothing."""
        self.refusal: InputError | None = None
        self._stop = threading.Event()
        self._over = threading.Event()

    @property
    def failed(self) -> int:
        return sum(map(bool, self.finished))

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set() and self.refusal is None

    def start(self, key: str, policy: RetryPolicy = RetryPolicy()) -> None:  # noqa: B008 (it is frozen)
        threading.Thread(target=self._run, args=(key.strip(), policy), daemon=True).start()

    def cancel(self) -> None:
        """Sends no more. Replies that are on their way are paid for, so they are still stored."""
        self._stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job is over."""
        return self._over.wait(seconds)

    def _run(self, key: str, policy: RetryPolicy) -> None:
        try:
            connection = Connection(self.endpoint, key, policy, self._stop)
            # The first request goes alone: a wrong key costs one, and the server's limits are learnt once.
            self._work(connection, most=1)
            workers = [
                threading.Thread(target=self._work, args=(connection, self.requests), daemon=True)
                for _ in range(policy.concurrency)
            ]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            connection.close()
        except InputError as refusal:
            self.refusal = refusal
        finally:
            self._over.set()

    def _work(self, connection: Connection, most: int) -> None:
        try:
            for _ in range(most):
                key, request = self._pending.get_nowait()
                if (reply := connection.ask(request)) is None:
                    return
                self.finished.append(self._keep(key, reply))
        except Empty:
            return
        except InputError as refusal:
            self.refusal = refusal
            self._stop.set()
