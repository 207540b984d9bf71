"""What a judge has yet to be asked about some runs, and where its verdicts go. It sends nothing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore, answers_id, stored_verdicts
from camebench_core.grading.judge.prompts import JudgedAnswer, JudgeRequest, judge_requests
from camebench_core.grading.offline import check_gradable
from camebench_core.runs.run import Run
from camebench_core.scoring import Prompt, Verdict


class RunPrompts(NamedTuple):
    """What any judge would be asked about a run. It is far smaller than the run, so a study's can all be held."""

    answers_id: str
    requests: list[JudgeRequest]


def prompts_of(run: Run) -> RunPrompts:
    check_gradable(run)
    return RunPrompts(answers_id(run), list(judge_requests(run).values()))


class PendingVerdicts:
    """An answer that several runs share is asked about once."""

    def __init__(self, runs: Iterable[RunPrompts], judge: Judge, store: VerdictStore) -> None:
        self._judge, self._store = judge, store
        self._waiting: dict[str, list[tuple[str, JudgeRequest]]] = defaultdict(list)
        """By the key of a pending request: the runs and answers that wait for it."""
        self._reused: dict[str, JudgedAnswer] = {}
        self._unrecorded: set[str] = set()
        self.pending: dict[str, Prompt] = {}
        stored = set()
        for run in runs:
            self._unrecorded.add(run.answers_id)
            requests = [request.under(judge.template) for request in run.requests]
            verdicts = stored_verdicts(requests, judge, store)
            for request in requests:
                if isinstance(request.prompt, Prompt):
                    key = judge.key_of(request.prompt)
                    if isinstance(verdict := verdicts.get(request.answer_id), JudgedAnswer):
                        self._reused[judge.answer_key(request.answer_id)] = verdict
                        stored.add(key)
                    else:
                        self.pending[key] = request.prompt
                        self._waiting[key].append((run.answers_id, request))
        self.stored = len(stored)
        self.grader_id = store.grader_id(judge)

    def start(self) -> None:
        """Records the verdicts that are reused, and the runs that need no other."""
        if self._reused:
            self._store.save(self._judge, {}, self._reused)
        self._record(self._unrecorded - {run for waiting in self._waiting.values() for run, _ in waiting})

    def save(self, key: str, verdict: Verdict) -> None:
        waiting = [] if verdict.error else self._waiting[key]
        self._record({run for run, _ in waiting})
        answers = {self._judge.answer_key(request.answer_id): request.judged(verdict) for _, request in waiting}
        self._store.save(self._judge, {key: verdict}, answers)

    def _record(self, runs: set[str]) -> None:
        """Makes the judge one of these runs' graders. Verdicts that a run merely shares with another don't."""
        for each in runs & self._unrecorded:
            self._store.note_judged(self._judge, each)
            self._unrecorded.discard(each)
