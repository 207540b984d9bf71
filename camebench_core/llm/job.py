"""Jobs collect a model's replies in the background, and have each stored as it arrives."""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from camebench_core.llm.client import Connection, Refused
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.reply import Reply
from camebench_core.llm.request import Request
from camebench_core.llm.served import identify
from camebench_core.llm.store import ReplyStore
from camebench_core.llm.transport import RetryPolicy
from camebench_core.model import estimate_tokens
from camebench_core.problems import InputError, Progress, counted

_in_flight: set[str] = set()
_changed = threading.Condition()


@contextmanager
def claimed(keys: Collection[str]) -> Iterator[None]:
    """Waits for whoever holds one of these, so that no request is on its way twice.

    Look in the store again inside the block, and save before leaving it.
    """
    with _changed:
        _changed.wait_for(lambda: _in_flight.isdisjoint(keys))
        _in_flight.update(keys)
    try:
        yield
    finally:
        with _changed:
            _in_flight.difference_update(keys)
            _changed.notify_all()


class Job(ABC):
    def __init__(
        self, title: str, endpoint: Endpoint, pending: Mapping[str, Request], stored: int, models: ReplyStore
    ) -> None:
        """`pending` holds the requests by the key that their replies are stored under."""
        self.title, self.endpoint, self.stored, self._models = title, endpoint, stored, models
        self._pending = iter(list(pending.items()))  # shared by the workers, each of which takes the next
        self.requests = len(pending)
        self.tokens = estimate_tokens(sum(len(each.system) + len(each.user) for each in pending.values()))
        self.finished: list[str] = []
        """For each request that is over, why it failed, or nothing."""
        self.refusal: InputError | None = None
        self.is_waiting = False
        self._key, self._policy = "", RetryPolicy()
        self._replied = ""
        self._stop, self._over = threading.Event(), threading.Event()

    @abstractmethod
    def _load(self, key: str) -> bool:
        """Takes the reply from the store, if another job has put it there meanwhile."""

    @abstractmethod
    def _save(self, key: str, reply: Reply) -> str:
        """Stores the reply, and returns why it is of no use, or nothing."""

    def _finish(self) -> None:  # noqa: B027
        """What follows once every request is over."""

    @property
    def cost(self) -> str:
        """What to tell the user before the job starts."""
        reused = f"; {counted(self.stored, 'stored reply', 'stored replies')} will be reused" if self.stored else ""
        return (
            f"{counted(self.requests, 'request')} will go to {self.endpoint.host}, "
            f"with about {counted(self.tokens, 'token')} in all{reused}"
        )

    @property
    def status(self) -> str:
        failed = f", {self.failed:,} failed" if self.failed else ""
        state = "stopping at " if self.cancelled else "waiting, " if self.is_waiting else ""
        return f"{self.title}: {state}{len(self.finished):,} of {self.requests:,}{failed}"

    @property
    def failures(self) -> Counter[str]:
        return Counter(filter(None, self.finished))

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set() and self.refusal is None and len(self.finished) < self.requests

    def start(self, key: str = "", policy: RetryPolicy | None = None, after: Sequence["Job"] = ()) -> None:
        self._key, self._policy = key, policy or self._policy
        threading.Thread(target=self._run, args=(after,), daemon=True).start()

    def cancel(self) -> None:
        """Sends no more, and is soon over. Replies on their way are paid for, so even a late one is stored."""
        self._stop.set()
        timer = threading.Timer(self._policy.grace, self._over.set)
        timer.daemon = True
        timer.start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job is over."""
        return self._over.wait(seconds)

    def complete(self, progress: Progress, announce: Callable[[str], None], policy: RetryPolicy | None = None) -> None:
        """Starts the job and waits for it. An interrupt cancels it, and a refusal is raised."""
        if self.requests:
            announce(f"{self.title}: {self.cost}.")
        self.start(policy=policy)
        try:
            while not self.wait(0.2):
                progress(len(self.finished) / max(self.requests, 1), self.status)
        except BaseException:
            self.cancel()
            self.wait()
            raise
        if self.refusal:
            raise self.refusal

    def _run(self, after: Sequence["Job"]) -> None:
        try:
            while not all(job.wait(0) for job in after) and not self._stop.wait(0.1):
                self.is_waiting = True
            self.is_waiting = False
            if self.requests:
                self._send_all()
            if len(self.finished) == self.requests:
                self._finish()
        except InputError as refusal:
            self.refusal = refusal
        finally:
            self._over.set()

    def _send_all(self) -> None:
        self._check_model()
        with Connection(self.endpoint, self._key, self._policy, self._stop) as connection:
            # The first request goes alone: a wrong key costs one, and the server's limits are learnt once.
            self._work(connection, once=True)
            if connection.is_guessing:
                self._work(connection, once=True)
            workers = [
                threading.Thread(target=self._work, args=(connection,), daemon=True)
                for _ in range(self._policy.concurrency)
            ]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()

    def _work(self, connection: Connection, *, once: bool = False) -> None:
        try:
            while not self._stop.is_set() and (pending := next(self._pending, None)):
                key, request = pending
                with claimed([key]):
                    if self._load(key):
                        self.finished.append("")
                    elif reply := connection.ask(request):
                        if reply.model and reply.model != self._replied:
                            self._check_model(reply.model)
                        self.finished.append(self._save(key, reply))
                        if once:
                            return
        except InputError as refusal:
            self.refusal = refusal
            self.cancel()

    def _check_model(self, replied: str = "") -> None:
        if (now := identify(self.endpoint, self._models, self._key, replied)) != self.endpoint:
            raise Refused(
                f"{now.host} now serves another model under the name {now.model}, and two models' replies are "
                "never mixed. Start again to use the new one, or load the earlier one."
            )
        self._replied = replied


class JobQueue:
    """The workspace's jobs, which every page of every tab can watch and cancel."""

    def __init__(self) -> None:
        self._run_ids: dict[Job, str] = {}
        self._lock = threading.Lock()

    @property
    def jobs(self) -> list[Job]:
        """The oldest first, with those that are over until they are collected."""
        with self._lock:
            return list(self._run_ids)

    def add(self, job: Job, key: str = "", run_id: str = "") -> None:
        """It waits for the earlier jobs at its host, unless it is a single request."""
        with self._lock:
            earlier = [each for each in self._run_ids if each.endpoint.host == job.endpoint.host and job.requests > 1]
            job.start(key, after=earlier)
            self._run_ids[job] = run_id

    def collect(self, job: Job) -> None:
        """Once somebody has been told how it ended."""
        with self._lock:
            self._run_ids.pop(job, None)

    def forget(self, run_id: str) -> None:
        """Cancels the jobs of a run that is being deleted."""
        for job in self.jobs:
            if self._run_ids.get(job) == run_id:
                job.cancel()
                self.collect(job)
