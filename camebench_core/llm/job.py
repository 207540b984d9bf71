"""Collects a model's replies, handing each over to be stored as it arrives."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from queue import Empty, SimpleQueue

from camebench_core.llm.client import Connection
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.transport import RetryPolicy
from camebench_core.model import estimate_tokens
from camebench_core.problems import InputError, Progress, counted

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
        self.tokens = estimate_tokens(sum(len(each.system) + len(each.user) for each in pending.values()))
        self.stored = stored
        self.finished: list[str] = []
        """For each request that is over, why it failed, or nothing."""
        self.refusal: InputError | None = None
        self._policy = RetryPolicy()
        self._stop = threading.Event()
        self._over = threading.Event()

    @property
    def cost(self) -> str:
        """What to tell the user before the job starts."""
        reused = f"; {counted(self.stored, 'stored reply', 'stored replies')} will be reused" if self.stored else ""
        return (
            f"{counted(self.requests, 'request')} will go to {self.endpoint.host}, "
            f"with about {counted(self.tokens, 'token')} in all{reused}"
        )

    @property
    def failures(self) -> Counter[str]:
        return Counter(filter(None, self.finished))

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set() and self.refusal is None and len(self.finished) < self.requests

    def start(self, key: str = "", policy: RetryPolicy | None = None) -> None:
        """Without a key, the environment's is used if this is the environment's endpoint."""
        self._policy = policy or self._policy
        if not self.requests:
            self._over.set()
            return
        threading.Thread(target=self._run, args=((key or self.endpoint.configured_key).strip(),), daemon=True).start()

    def cancel(self) -> None:
        """Sends no more, and is soon over. Replies on their way are paid for, so even a late one is stored."""
        self._stop.set()
        giving_up = threading.Timer(self._policy.grace, self._over.set)
        giving_up.daemon = True
        giving_up.start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job is over."""
        return self._over.wait(seconds)

    def complete(self, doing: str, progress: Progress, announce: Callable[[str], None], key: str = "") -> None:
        """Starts the job and waits for it. An interrupt cancels it, and a refusal is raised."""
        if self.requests:
            announce(f"{doing}: {self.cost}.")
        try:
            self.start(key)
            while not self.wait(0.2):
                done = len(self.finished)
                progress(done / self.requests, f"{doing}: {done:,} of {self.requests:,}, {self.failed:,} failed")
        except BaseException:
            self.cancel()
            self.wait()
            raise
        if self.refusal:
            raise self.refusal

    def _run(self, key: str) -> None:
        try:
            connection = Connection(self.endpoint, key, self._policy, self._stop)
            # The first request goes alone: a wrong key costs one, and the server's limits are learnt once.
            self._work(connection, most=1)
            if connection.is_guessing:
                self._work(connection, most=1)
            workers = [
                threading.Thread(target=self._work, args=(connection, self.requests), daemon=True)
                for _ in range(self._policy.concurrency)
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
            self.cancel()
