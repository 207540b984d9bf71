"""Collects a judge's verdicts on runs, asking only for those that aren't stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import answers_id
from camebench_core.grading.judge.prompts import (
    JudgedAnswer,
    JudgeRequest,
    judge_requests,
    read_label,
    read_verdict,
    reply_schema,
)
from camebench_core.grading.judge.store import VerdictStore
from camebench_core.grading.offline import check_gradable
from camebench_core.llm.job import Job
from camebench_core.llm.reply import Reply
from camebench_core.llm.request import Request
from camebench_core.llm.store import ReplyStore
from camebench_core.llm.transport import RetryPolicy
from camebench_core.runs.run import Run
from camebench_core.scoring import Prompt, Verdict


class RunPrompts(NamedTuple):
    """What any judge would be asked about a run. It is far smaller than the run, so a study's can all be held."""

    answers_id: str
    requests: list[JudgeRequest]


def prompts_of(run: Run) -> RunPrompts:
    check_gradable(run)
    return RunPrompts(answers_id(run), list(judge_requests(run).values()))


class JudgeJob(Job):
    """An answer that several runs share is asked about once."""

    def __init__(self, title: str, runs: Iterable[RunPrompts], judge: Judge, store: VerdictStore) -> None:
        self.judge, self._store, self.grader_id = judge, store, store.grader_id(judge)
        self.prompts: dict[str, Prompt] = {}
        """Those that have no verdict yet, by key."""
        self._waiting: dict[str, list[tuple[str, JudgeRequest]]] = defaultdict(list)
        """The runs and answers that wait for each of them."""
        self._reused: dict[str, JudgedAnswer] = {}
        self._unrecorded: set[str] = set()
        stored = set()
        for run in runs:
            self._unrecorded.add(run.answers_id)
            requests = [request.under(judge.template) for request in run.requests]
            verdicts = store.verdicts_on(requests, judge)
            for request in requests:
                if isinstance(request.prompt, Prompt):
                    key = judge.key_of(request.prompt)
                    if isinstance(verdict := verdicts.get(request.answer_id), JudgedAnswer):
                        self._reused[request.answer_id] = verdict
                        stored.add(key)
                    else:
                        self.prompts[key] = request.prompt
                        self._waiting[key].append((run.answers_id, request))
        pending = {
            key: Request(prompt.system, prompt.user, None if judge.template else reply_schema(prompt))
            for key, prompt in self.prompts.items()
        }
        super().__init__(title, judge, pending, len(stored), ReplyStore(store.db))

    def start(self, key: str = "", policy: RetryPolicy | None = None, after: Sequence[Job] = ()) -> None:
        self.save_reused()
        super().start(key, policy, after)

    def save_reused(self) -> None:
        """Records the verdicts that are reused, and the runs that need no other."""
        if self._reused:
            self._store.save(self.judge, {}, self._reused)
        self._record(self._unrecorded - {run for waiting in self._waiting.values() for run, _ in waiting})

    def save_verdict(self, key: str, verdict: Verdict) -> None:
        waiting = [] if verdict.error else self._waiting[key]
        self._record({run for run, _ in waiting})
        self._store.save(self.judge, {key: verdict}, {each.answer_id: each.judged(verdict) for _, each in waiting})

    def _load(self, key: str) -> bool:
        verdict = self._store.find([key]).get(key)
        if verdict is None or verdict.error:
            return False
        self.save_verdict(key, verdict)
        return True

    def _save(self, key: str, reply: Reply) -> str:
        if reply.error:
            verdict = Verdict(error=reply.error)
        else:
            verdict = read_label(reply.text) if self.judge.template else read_verdict(reply.text, self.prompts[key])
        self.save_verdict(key, verdict)
        return verdict.error

    def _record(self, runs: set[str]) -> None:
        """Makes the judge one of these runs' graders. Verdicts that a run merely shares with another don't."""
        for each in runs & self._unrecorded:
            self._store.note_judged(self.judge, each)
            self._unrecorded.discard(each)
