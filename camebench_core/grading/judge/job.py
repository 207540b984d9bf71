"""Collects a judge's verdicts on a run, asking only for those that aren't stored."""

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import Judging, VerdictStore
from camebench_core.grading.judge.prompts import read_verdict, reply_schema
from camebench_core.llm.job import Job
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.transport import RetryPolicy
from camebench_core.runs.run import Run
from camebench_core.scoring import Verdict


class JudgeJob(Job):
    def __init__(self, run: Run, judge: Judge, store: VerdictStore) -> None:
        self.judge = judge
        self._judging = Judging(run, judge, store)
        self.grader_id = self._judging.grader_id
        pending = {
            key: Request(prompt.system, prompt.user, reply_schema(prompt))
            for key, prompt in self._judging.pending.items()
        }
        super().__init__(judge, pending, self._judging.stored, self._save)

    def start(self, key: str = "", policy: RetryPolicy | None = None) -> None:
        if not self.requests:  # no verdict will arrive to record that this run was judged
            self._judging.adopt()
        super().start(key, policy)

    def _save(self, key: str, reply: Reply) -> str:
        verdict = Verdict(error=reply.error) if reply.error else read_verdict(reply.text, self._judging.pending[key])
        self._judging.save(key, verdict)
        return verdict.error
