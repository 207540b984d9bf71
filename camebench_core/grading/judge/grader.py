"""An LLM judge's stored verdicts, as a grader."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from camebench_core.caching import derived
from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, answers, shared_measure, ungradable
from camebench_core.grading.judge.earlier import earlier_askings
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.prompts import JudgeRequest, judge_requests
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import Prompt, Score, Verdict


class VerdictStore(Protocol):
    def find(self, keys: Iterable[str], *, earlier: bool = False) -> dict[str, Verdict]:
        """With `earlier`, only among those that release 1.0 stored."""

    def save(self, judge: Judge, key: str, verdict: Verdict) -> None: ...

    def note_judged(self, judge: Judge, answers_id: str) -> None: ...

    def judges_of(self, answers_id: str) -> list[Judge]: ...

    def earlier_judges(self) -> list[Judge]: ...

    def is_kept_since_upgrade(self, run_id: str) -> bool: ...


@dataclass(frozen=True, eq=False)
class JudgeGrader:
    id: str
    judge: Judge
    asked: Mapping[QuestionKey, JudgeRequest]
    verdicts: Mapping[QuestionKey, Verdict]
    """The failed ones too."""
    earlier: bool = False
    kind = "llm"

    @cached_property
    def judged(self) -> int:
        return sum(not verdict.error for verdict in self.verdicts.values())

    @cached_property
    def unjudged(self) -> int:
        return sum(isinstance(asking.prompt, Prompt) for asking in self.asked.values()) - self.judged

    @property
    def is_blank(self) -> bool:
        """It has no verdict. A mean of the answers that need none would be made of abstentions alone."""
        return bool(self.unjudged) and not self.judged

    @property
    def name(self) -> str:
        """The same for every run."""
        return f"{self.judge.label} (earlier rules)" if self.earlier else self.judge.label

    @property
    def label(self) -> str:
        partial = f" (partial: {self.judged:,} of {self.judged + self.unjudged:,} judged)"
        return self.name + partial if self.unjudged else self.name

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if settled := ungradable(answer, prediction):
            return Grade.of(answer, None, settled.explanation) if self.is_blank else settled
        asking, verdict = self.asked[answer.key], self.verdicts.get(answer.key)
        if isinstance(asking.prompt, Score) and not self.is_blank:
            return Grade.of(answer, asking.prompt, "Not sent to the judge: the answer is empty or a plain abstention.")
        if verdict is None or verdict.error:
            return Grade.of(
                answer, None, f"The judge gave no verdict: {verdict.error}" if verdict else "Not judged yet."
            )
        score, match = asking.rules.judged(asking.match, verdict)
        return Grade.of(answer, score, verdict.reason, match if type(match) is type(answer.match) else None)

    def measure(self, grades: Sequence[Grade]) -> str:
        return shared_measure(
            self.asked.get(grade.answer.key, grade.answer.question).rules.judged_measure for grade in grades
        )


def llm_grader(run: Run, judge: Judge, store: VerdictStore) -> JudgeGrader:
    """The judge's stored verdicts on this run. It sends nothing."""
    return _grader(judge_grader_id(judge, store), judge, judge_requests(run), store, earlier=False)


def judge_graders(run: Run, store: VerdictStore, run_id: str = "") -> list[JudgeGrader]:
    """Those that have judged this run."""
    graders = [llm_grader(run, judge, store) for judge in store.judges_of(answers_id(run))]
    # 1.0 didn't record which run it judged, so any verdict counts, unless the run came later and they are a mere few.
    for judge in store.earlier_judges():
        readings = (_grader(judge.id, judge, asked, store, earlier=True) for asked in earlier_askings(run))
        grader = next((reading for reading in readings if reading.judged), None)
        if grader and not (grader.unjudged and store.is_kept_since_upgrade(run_id)):
            graders.append(grader)
    return [grader for grader in graders if not grader.is_blank]


def judge_grader_id(judge: Judge, store: VerdictStore) -> str:
    """Links from 1.0 name the judge, and go on showing what it said then."""
    return f"{judge.id}-2" if judge in store.earlier_judges() else judge.id


def _grader(
    grader_id: str, judge: Judge, asked: Mapping[QuestionKey, JudgeRequest], store: VerdictStore, *, earlier: bool
) -> JudgeGrader:
    keys = {question: judge.key_of(each.prompt) for question, each in asked.items() if isinstance(each.prompt, Prompt)}
    stored = store.find(keys.values(), earlier=earlier)
    verdicts = {question: stored[key] for question, key in keys.items() if key in stored}
    return JudgeGrader(grader_id, judge, asked, verdicts, earlier)


@derived
def answers_id(run: Run) -> str:
    """From the content, so that a run judged by a command has that grader in the app, under any name."""
    return fingerprint(sorted(f"{answer.question.text}\0{answer.text}" for answer in answers(run) if answer.text))
