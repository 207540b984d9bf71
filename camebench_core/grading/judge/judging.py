"""What a judge has yet to be asked about some runs, and where its verdicts go. It sends nothing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import VerdictStore, answers_id, judge_grader_id
from camebench_core.grading.judge.prompts import judge_requests
from camebench_core.runs.run import Run
from camebench_core.scoring import Prompt, Verdict


class RunPrompts(NamedTuple):
    """What any judge would be asked about a run. It is far smaller than the run, so a study's can all be held."""

    answers_id: str
    prompts: list[Prompt]


def prompts_of(run: Run) -> RunPrompts:
    return RunPrompts(
        answers_id(run), [each.prompt for each in judge_requests(run).values() if isinstance(each.prompt, Prompt)]
    )


class Judging:
    """An answer that several runs share is asked about once."""

    def __init__(self, runs: Iterable[RunPrompts], judge: Judge, store: VerdictStore) -> None:
        self._judge, self._store = judge, store
        self._askers: dict[str, set[str]] = defaultdict(set)
        self._unadopted: set[str] = set()
        prompts = {}
        for run in runs:
            self._unadopted.add(run.answers_id)
            for prompt in run.prompts:
                key = judge.key_of(prompt)
                prompts[key] = prompt
                self._askers[key].add(run.answers_id)
        settled = {key for key, verdict in store.find(prompts).items() if not verdict.error}
        self.pending = {key: prompt for key, prompt in prompts.items() if key not in settled}
        self.stored = len(settled)
        self.grader_id = judge_grader_id(judge, store)

    def save(self, key: str, verdict: Verdict) -> None:
        if not verdict.error:
            self._adopt(self._askers[key])
        self._store.save(self._judge, key, verdict)

    def adopt_settled(self) -> None:
        """For the runs that lack no verdict, so that none will arrive to record that they were judged."""
        self._adopt(self._unadopted.difference(*(self._askers[key] for key in self.pending)))

    def _adopt(self, runs: set[str]) -> None:
        """Makes the judge one of these runs' graders. Verdicts that a run merely shares with another don't."""
        for each in runs & self._unadopted:
            self._store.note_judged(self._judge, each)
            self._unadopted.discard(each)
