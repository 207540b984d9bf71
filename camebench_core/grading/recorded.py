"""The scores that a run's own judge gave."""

from collections.abc import Sequence

from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade
from camebench_core.runs.run import Run


class RecordedGrader:
    kind = id = "recorded"
    label = "recorded scores"
    unjudged = 0

    def has_scores(self, run: Run) -> bool:
        return run.has_recorded_scores

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if prediction.error and not prediction.judge_error:
            return Grade.of_failed_generation(answer, prediction.error)
        if prediction.recorded:
            return Grade.of(answer, prediction.recorded, prediction.judge_reasoning)
        failure = prediction.judge_error
        return Grade.of(answer, None, f"The run's judge failed: {failure}" if failure else "No score was recorded.")

    def measure(self, grades: Sequence[Grade]) -> str:
        scores = [grade.score for grade in grades if grade.score]
        named = (grade.answer.prediction.recorded_as for grade in grades if grade.answer.prediction)
        return next(filter(None, named), "accuracy" if scores and all(score.is_verdict for score in scores) else "F1")


RECORDED = RecordedGrader()
