"""Collects a judge's verdicts on a run, asking only for those that aren't stored."""

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore, prompts_of
from camebench_core.grading.judge.prompts import read_verdict, reply_schema
from camebench_core.llm.client import Reply, Request
from camebench_core.llm.job import Job
from camebench_core.runs.run import Run
from camebench_core.scoring import Verdict


class JudgeJob(Job):
    def __init__(self, run: Run, judge: Judge, store: VerdictStore) -> None:
        self.judge = judge
        self._store = store
        self._prompts = {judge.key_of(prompt): prompt for prompt in prompts_of(run).values()}
        settled = {key for key, verdict in store.find(self._prompts).items() if not verdict.error}
        pending = {
            key: Request(prompt.system, prompt.user, reply_schema(prompt))
            for key, prompt in self._prompts.items()
            if key not in settled
        }
        super().__init__(judge, pending, len(settled), self._save)

    def _save(self, key: str, reply: Reply) -> str:
        verdict = Verdict(error=reply.error) if reply.error else read_verdict(reply.text, self._prompts[key])
        self._store.save(self.judge, key, verdict)
        return verdict.error
