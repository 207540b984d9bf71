"""Answers, grades, and what a grader must offer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

from camebench_core.answers.reply import spoken
from camebench_core.caching import derived
from camebench_core.formats.entries import Prediction
from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import TIE, Match, Score

Status = Literal["correct", "partial", "wrong", "abstained", "error", "ungraded", "missing"]
_PLAINLY_SHORT = 80
"""A longer reply that seems to abstain may hold an answer after all, so a judge reads it."""


@dataclass(frozen=True, eq=False)
class Answer:
    """One question of a run, with the offline match of its items."""

    trajectory: Trajectory
    question: Question
    prediction: Prediction | None
    match: Match

    @cached_property
    def key(self) -> QuestionKey:
        return QuestionKey(self.trajectory.id, self.question.id)

    @property
    def text(self) -> str | None:
        return self.prediction.answer if self.prediction else None

    @property
    def graded_text(self) -> str:
        """The parts of the reply that hold its answer."""
        text = self.text or ""
        return "; ".join(text[start:end] for start, end in self.match.parts) if self.match.parts else text

    @cached_property
    def abstained(self) -> bool:
        return self.question.rules.abstained(self.question, self.text or "", self.match)

    @property
    def evident_score(self) -> Score | None:
        """The score of an answer that needs no judging."""
        if self.match.unclear:
            return None
        start, end = spoken(self.text or "")
        if self.abstained and end - start < _PLAINLY_SHORT:
            return self.question.rules.flat_score(float(self.question.expects_abstention))
        is_answered = self.match.answer or (self.question.expects_abstention and start < end)
        return None if is_answered else self.question.rules.flat_score(0.0)


@dataclass(frozen=True, eq=False)
class Grade:
    answer: Answer
    status: Status
    score: Score | None
    match: Match
    """As the grader paired the items. Recorded scores don't say, so theirs is the offline match."""
    explanation: str = ""
    unclear: bool = False
    """The score rests on a guess at what the reply answers."""

    @classmethod
    def of(cls, answer: Answer, score: Score | None, explanation: str = "", match: Match | None = None) -> "Grade":
        return cls(answer, _status(answer, score, match), score, match or answer.match, explanation)

    @classmethod
    def of_failed_generation(cls, answer: Answer, error: str) -> "Grade":
        match = replace(answer.match, answer=(), pairs=())
        return cls(answer, "error", answer.question.rules.flat_score(0.0), match, f"Generation failed: {error}")


class Grader(Protocol):
    @property
    def kind(self) -> str:
        """Its name in the commands and their JSON."""

    @property
    def id(self) -> str:
        """Its name in links."""

    @property
    def label(self) -> str:
        """Its name for people, which also says whether it has `unjudged` answers."""

    @property
    def unjudged(self) -> int:
        """How many answers still wait for a verdict. With any, its figures are partial."""

    def grade(self, answer: Answer, prediction: Prediction) -> Grade: ...

    def measure(self, grades: Sequence[Grade]) -> str:
        """What a mean of these grades is called."""


@derived
def answers(run: Run) -> tuple[Answer, ...]:
    return tuple(
        Answer(
            trajectory,
            question,
            prediction,
            question.rules.match(question, prediction.answer if prediction else None, trajectory),
        )
        for trajectory, question, prediction in run.questions()
    )


def grade_answer(answer: Answer, grader: Grader) -> Grade:
    if answer.prediction is None:
        return Grade(answer, "missing", None, answer.match, "The run doesn't hold this question.")
    return grader.grade(answer, answer.prediction)


def ungradable(answer: Answer, prediction: Prediction) -> Grade | None:
    """The grade of an answer that leaves a grader of ours nothing to compare."""
    if prediction.error:
        return Grade.of_failed_generation(answer, prediction.error)
    if answer.text is None:
        return Grade.of(answer, None, "The run gives no answer here.")
    is_known = answer.match.gold or (answer.question.expects_abstention and answer.question.text)
    return None if is_known else Grade.of(answer, None, "The gold answer is not known: open the run's benchmark.")


def shared_measure(names: Iterable[str]) -> str:
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else "F1"


def _status(answer: Answer, score: Score | None, judged: Match | None) -> Status:
    if score is None:
        return "ungraded"
    if score.f1 >= 1 - TIE:
        return "correct"
    abstained = not judged.answer if judged and answer.question.listed_gold else answer.abstained
    if abstained and not answer.question.expects_abstention:
        return "abstained"
    return "partial" if score.f1 > TIE else "wrong"
