"""Collects a judge's verdicts on runs, asking only for those that aren't stored."""

from collections.abc import Iterable, Sequence

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore
from camebench_core.grading.judge.pending import PendingVerdicts, RunPrompts
from camebench_core.grading.judge.prompts import read_label, read_verdict, reply_schema
from camebench_core.llm.job import Job
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.served import ModelStore
from camebench_core.llm.transport import RetryPolicy
from camebench_core.scoring import Verdict


class JudgeJob(Job):
    def __init__(
        self, title: str, runs: Iterable[RunPrompts], judge: Judge, store: VerdictStore, models: ModelStore
    ) -> None:
        self.judge, self._store = judge, store
        self._verdicts = PendingVerdicts(runs, judge, store)
        self.grader_id = self._verdicts.grader_id
        pending = {
            key: Request(prompt.system, prompt.user, None if judge.template else reply_schema(prompt))
            for key, prompt in self._verdicts.pending.items()
        }
        super().__init__(title, judge, pending, self._verdicts.stored, models)

    def start(self, key: str = "", policy: RetryPolicy | None = None, after: Sequence[Job] = ()) -> None:
        self._verdicts.start()
        super().start(key, policy, after)

    def _load(self, key: str) -> bool:
        verdict = self._store.find([key]).get(key)
        if verdict is None or verdict.error:
            return False
        self._verdicts.save(key, verdict)
        return True

    def _save(self, key: str, reply: Reply) -> str:
        if reply.error:
            verdict = Verdict(error=reply.error)
        else:
            prompt = self._verdicts.pending[key]
            verdict = read_label(reply.text) if self.judge.template else read_verdict(reply.text, prompt)
        self._verdicts.save(key, verdict)
        return verdict.error
