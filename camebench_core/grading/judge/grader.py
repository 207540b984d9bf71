"""An LLM judge's stored verdicts, as a grader."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from camebench_core.caching import derived
from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, answers, shared_measure, ungradable
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.prompts import prompt_for
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import Prompt, Verdict


class VerdictStore(Protocol):
    def find(self, keys: Iterable[str]) -> dict[str, Verdict]: ...

    def save(self, judge: Judge, key: str, verdict: Verdict) -> None: ...


@derived
def prompts_of(run: Run) -> Mapping[QuestionKey, Prompt]:
    return {answer.key: prompt for answer in answers(run) if (prompt := prompt_for(answer))}


@dataclass(frozen=True, eq=False)
class JudgeGrader:
    id: str
    label: str
    verdicts: Mapping[QuestionKey, Verdict]
    kind = "llm"

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if settled := ungradable(answer, prediction):
            return settled
        if evident := answer.evident_score:
            return Grade.of(answer, evident, "Not sent to the judge: the answer is empty or a plain abstention.")
        verdict = self.verdicts.get(answer.key)
        if verdict is None or verdict.error:
            return Grade.of(
                answer, None, f"The judge gave no verdict: {verdict.error}" if verdict else "Not judged yet."
            )
        score, match = answer.question.rules.judged(answer.match, verdict)
        return Grade.of(answer, score, verdict.reason, match)

    def measure(self, grades: Sequence[Grade]) -> str:
        return shared_measure(grade.answer.question.rules.judged_measure for grade in grades)


def llm_grader(run: Run, judge: Judge, store: VerdictStore) -> JudgeGrader:
    """The judge's stored verdicts on this run. It sends nothing."""
    keys = {question: judge.key_of(prompt) for question, prompt in prompts_of(run).items()}
    stored = store.find(keys.values())
    return JudgeGrader(
        judge.id, judge.label, {question: stored[key] for question, key in keys.items() if key in stored}
    )
