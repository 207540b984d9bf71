"""The graders that need no model, and the choice among them."""

from collections.abc import Sequence
from dataclasses import replace

from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade, Grader, shared_measure, ungradable
from camebench_core.problems import InputError, Need, Remedy
from camebench_core.runs.run import Run
from camebench_core.text.words import listed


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


def _why_only_recorded(run: Run) -> InputError | None:
    """A run with several answers to a question has its recorded scores, and no one answer to grade anew."""
    for reading in run.readings:
        if reading.trials > 1:
            fault = f"The run {run.name} holds several trials, which have to be graded one by one"
            return InputError(fault, advice="Choose one with the field “only”, or set them in a table.")
        if reading.rival_answers:
            fields = listed([f"“{name}”" for name in reading.rival_answers])
            fault = f"{fields} hold different answers, so it isn't known which to grade"
            return InputError(fault, reading.file, remedy=Remedy(Need.NAME_A_FIELD, "prediction"))
    return None


def offline_graders(*runs: Run) -> list[Grader]:
    """Those that have scores for all these runs, the default first."""
    graders: list[Grader] = (
        [RECORDED] if all(run.has_recorded_scores or _why_only_recorded(run) for run in runs) else []
    )
    return graders if any(map(_why_only_recorded, runs)) else [*graders, FUZZY]


def check_gradable(*runs: Run) -> None:
    if error := next(filter(None, map(_why_only_recorded, runs)), None):
        raise error


def offline_grader(kind: str, *runs: Run) -> Grader:
    if kind == "auto" and (shared := offline_graders(*runs)):
        return shared[0]
    if kind != RECORDED.kind:
        check_gradable(*runs)
        return FUZZY
    if lacking := [run.name for run in runs if not run.has_recorded_scores]:
        raise InputError(f"The run {lacking[0]} has no {RECORDED.label}. Use the fuzzy or the llm grader.")
    return RECORDED
