"""The workspace's jobs, which every page of every tab can watch and cancel."""

import threading

from camebench_core.llm.job import Job


class JobQueue:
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
