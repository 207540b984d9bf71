"""Collects a judge's verdicts on a run, asking only for those that aren't stored."""

import threading
from queue import Empty, SimpleQueue

from camebench_core.grading.judge.endpoint import Connection, Judge, RetryPolicy
from camebench_core.grading.judge.grader import VerdictStore, prompts_of
from camebench_core.problems import InputError
from camebench_core.runs.run import Run
from camebench_core.scoring import Prompt, Verdict


class JudgeJob:
    """Runs in the background, so that a page or a command can show its progress and cancel it."""

    def __init__(self, run: Run, judge: Judge, store: VerdictStore) -> None:
        self.judge = judge
        self._store = store
        prompts = {judge.key_of(prompt): prompt for prompt in prompts_of(run).values()}
        settled = {key for key, verdict in store.find(prompts).items() if not verdict.error}
        self._pending: SimpleQueue[tuple[str, Prompt]] = SimpleQueue()
        for key, prompt in prompts.items():
            if key not in settled:
                self._pending.put((key, prompt))
        self.requests = self._pending.qsize()
        self.stored = len(settled)
        self.finished: list[Verdict] = []
        self.refusal: InputError | None = None
        self._stop = threading.Event()
        self._over = threading.Event()

    @property
    def failed(self) -> int:
        return sum(bool(verdict.error) for verdict in self.finished)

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
            connection = Connection(self.judge, key, policy, self._stop)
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
                key, prompt = self._pending.get_nowait()
                if (verdict := connection.ask(prompt)) is None:
                    return
                self._store.save(self.judge, key, verdict)
                self.finished.append(verdict)
        except Empty:
            return
        except InputError as refusal:
            self.refusal = refusal
            self._stop.set()
