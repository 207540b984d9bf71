"""Collects a judge's verdicts on runs, asking only for those that aren't stored."""

from collections.abc import Iterable

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore
from camebench_core.grading.judge.judging import Judging, RunPrompts
from camebench_core.grading.judge.prompts import read_verdict, reply_schema
from camebench_core.llm.job import Job
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.transport import RetryPolicy
from camebench_core.scoring import Verdict


class JudgeJob(Job):
    def __init__(self, runs: Iterable[RunPrompts], judge: Judge, store: VerdictStore) -> None:
        self.judge = judge
        self._judging = Judging(runs, judge, store)
        self.grader_id = self._judging.grader_id
        pending = {
            key: Request(prompt.system, prompt.user, reply_schema(prompt))
            for key, prompt in self._judging.pending.items()
        }
        super().__init__(judge, pending, self._judging.stored, self._save)

    def start(self, key: str = "", policy: RetryPolicy | None = None) -> None:
        self._judging.start()
        super().start(key, policy)

    def _save(self, key: str, reply: Reply) -> str:
        verdict = Verdict(error=reply.error) if reply.error else read_verdict(reply.text, self._judging.pending[key])
        self._judging.save(key, verdict)
        return verdict.error
