"""An LLM judge's stored verdicts, as a grader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from camebench_core.caching import derived
from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, answers, shared_measure, ungradable
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.prompts import JudgedAnswer, JudgeRequest, judge_requests
from camebench_core.grading.judge.store import VerdictStore
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import Match, Prompt, Score, Verdict, WholeMatch


@dataclass(frozen=True, eq=False)
class JudgeGrader:
    id: str
    judge: Judge
    asked: Mapping[QuestionKey, JudgeRequest]
    verdicts: Mapping[QuestionKey, Verdict]
    """Each is a `JudgedAnswer` or a failure."""
    kind = "llm"

    @cached_property
    def _judged(self) -> dict[QuestionKey, JudgedAnswer]:
        return {key: verdict for key, verdict in self.verdicts.items() if isinstance(verdict, JudgedAnswer)}

    @cached_property
    def unjudged(self) -> int:
        return sum(isinstance(each.prompt, Prompt) and key not in self._judged for key, each in self.asked.items())

    @property
    def is_blank(self) -> bool:
        """It has no verdict. A mean of the answers that need none would be made of abstentions alone."""
        return bool(self.unjudged) and not self._judged

    @property
    def name(self) -> str:
        """The same for every run."""
        return self.judge.label

    @property
    def label(self) -> str:
        partial = f" (partial: {len(self._judged):,} of {len(self._judged) + self.unjudged:,} judged)"
        return self.name + partial if self.unjudged else self.name

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if fixed := ungradable(answer, prediction):
            return Grade.of(answer, None, fixed.explanation) if self.is_blank else fixed
        request, verdict = self.asked[answer.key], self.verdicts.get(answer.key)
        if isinstance(verdict, JudgedAnswer):
            return Grade.of(answer, verdict.score, verdict.reason, _as_judged(request, verdict))
        if isinstance(request.prompt, Score) and not self.is_blank:
            return Grade.of(answer, request.prompt, "Not sent to the judge: the answer is empty or a plain abstention.")
        return Grade.of(answer, None, f"The judge gave no verdict: {verdict.error}" if verdict else "Not judged yet.")

    def measure(self, grades: Sequence[Grade]) -> str:
        judged = [self._judged[grade.answer.key] for grade in grades if grade.answer.key in self._judged]
        names = ["accuracy" if each.score.is_verdict else "F1" for each in judged]
        return shared_measure(names or (grade.answer.question.rules.judged_measure for grade in grades))


def _as_judged(request: JudgeRequest, verdict: JudgedAnswer) -> Match | None:
    """The items that the judge saw, with its pairs. None if the gold is no longer split as it was then."""
    if request.is_whole and not isinstance(request.match, WholeMatch):
        return None
    match, now = request.match, request.judged(verdict)
    if (now.items, now.gold_items) == (verdict.items, verdict.gold_items):
        return request.rules.judged(match, verdict)[1]
    if isinstance(match, WholeMatch) or len(match.gold) != verdict.gold_items:
        return None
    return Match(match.gold, verdict.items, verdict.pairs)


def llm_grader(run: Run, judge: Judge, store: VerdictStore) -> JudgeGrader:
    """The judge's stored verdicts on this run. It sends nothing."""
    requests = {key: each.under(judge.template) for key, each in judge_requests(run).items()}
    stored = store.verdicts_on(requests.values(), judge)
    verdicts = {key: stored[each.answer_id] for key, each in requests.items() if each.answer_id in stored}
    return JudgeGrader(store.grader_id(judge), judge, requests, verdicts)


def judge_graders(run: Run, store: VerdictStore) -> list[JudgeGrader]:
    """Those that have judged this run."""
    graders = (llm_grader(run, judge, store) for judge in store.judges_of(answers_id(run)))
    return [grader for grader in graders if not grader.is_blank]


@derived
def answers_id(run: Run) -> str:
    """From the content, so that a run judged by a command has that grader in the app, under any name."""
    return fingerprint(sorted(f"{answer.question.text}\0{answer.text}" for answer in answers(run) if answer.text))
