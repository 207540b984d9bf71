"""The jobs that several tabs share, so that each can be watched and cancelled from any of them."""

import threading

from camebench_core.llm.job import Job
from camebench_core.problems import InputError


class Jobs:
    """At most one for each run."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def running(self, run_id: str) -> Job | None:
        job = self._jobs.get(run_id)
        return job if job and not job.wait(0) else None

    def start(self, run_id: str, job: Job, key: str) -> None:
        with self._lock:
            if self.running(run_id):
                raise InputError("A job is already running for this run. Wait for it, or cancel it.")
            self._jobs[run_id] = job
            job.start(key)

    def collect(self, run_id: str) -> Job | None:
        """The run's job if it is over, to one caller only."""
        with self._lock:
            return None if self.running(run_id) else self._jobs.pop(run_id, None)

    def forget(self, run_id: str) -> None:
        """Cancels the job of a run that is being deleted."""
        with self._lock:
            if job := self._jobs.pop(run_id, None):
                job.cancel()
