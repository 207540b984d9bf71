"""The offline grader: each benchmark's own metric."""

from collections.abc import Sequence
from dataclasses import replace

from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, shared_measure, ungradable
from camebench_core.runs.run import Run


class FuzzyGrader:
    kind = id = "fuzzy"
    label = "fuzzy grader"
    unjudged = 0

    def has_scores(self, run: Run) -> bool:
        return True

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if fixed := ungradable(answer, prediction):
            return fixed
        score = answer.question.rules.offline_score(answer.question, answer.text or "", answer.match)
        grade = Grade.of(answer, score)
        return replace(grade, unclear=True) if answer.match.unclear else grade

    def measure(self, grades: Sequence[Grade]) -> str:
        return shared_measure(grade.answer.question.rules.offline_measure for grade in grades)


FUZZY = FuzzyGrader()
