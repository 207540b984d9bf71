"""The graders that need no model, and the choice among them."""

from collections.abc import Sequence
from dataclasses import replace

from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, Grader, shared_measure, ungradable
from camebench_core.problems import InputError
from camebench_core.runs.run import Run


class RecordedGrader:
    """The scores that a run's own judge gave."""

    kind = id = "recorded"
    label = "recorded scores"
    unjudged = 0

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


class FuzzyGrader:
    """Each benchmark's own metric."""

    kind = id = "fuzzy"
    label = "fuzzy grader"
    unjudged = 0

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        if fixed := ungradable(answer, prediction):
            return fixed
        score = answer.question.rules.offline_score(answer.question, answer.text or "", answer.match)
        grade = Grade.of(answer, score)
        return replace(grade, unclear=True) if answer.match.unclear else grade

    def measure(self, grades: Sequence[Grade]) -> str:
        return shared_measure(grade.answer.question.rules.offline_measure for grade in grades)


RECORDED, FUZZY = RecordedGrader(), FuzzyGrader()


def has_trials(run: Run) -> bool:
    """Such a run has their mean scores, but only one answer to each question."""
    return any(reading.trials > 1 for reading in run.readings)


def offline_graders(*runs: Run) -> list[Grader]:
    """Those that have scores for all these runs, the default first."""
    graders: list[Grader] = [RECORDED] if all(run.has_recorded_scores for run in runs) else []
    return graders if any(map(has_trials, runs)) else [*graders, FUZZY]


def check_single_trials(*runs: Run) -> None:
    if run := next(filter(has_trials, runs), None):
        advice = "Choose one with the field “only”, or set them in a table."
        raise InputError(f"The run {run.name} holds several trials, which have to be graded one by one", advice=advice)


def offline_grader(kind: str, *runs: Run) -> Grader:
    if kind == "auto" and (shared := offline_graders(*runs)):
        return shared[0]
    if kind != RECORDED.kind:
        check_single_trials(*runs)
        return FUZZY
    if lacking := [run.name for run in runs if not run.has_recorded_scores]:
        raise InputError(f"The run {lacking[0]} has no {RECORDED.label}. Use the fuzzy or the llm grader.")
    return RECORDED
