"""Grades, and the graders that give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from camebench_core.grading.matching import Match, Pairs, abstains, match_items, token_score
from camebench_core.model import Question, Trajectory, remembered
from camebench_core.problems import InputError
from camebench_core.runs.model import Prediction, QuestionKey, Run, Score

Status = Literal["correct", "partial", "wrong", "abstained", "error", "ungraded", "missing"]
TIE = 1e-6
"""Scores this close are equal: the harness records 32-bit floats."""


@dataclass(frozen=True)
class Verdict:
    """What an LLM judge said about one answer, or in `error` why it said nothing usable."""

    pairs: Pairs = ()
    correct: bool | None = None
    reason: str = ""
    error: str = ""


@dataclass(frozen=True, eq=False)
class Grader:
    kind: Literal["recorded", "fuzzy", "llm"]
    id: str
    label: str
    verdicts: Mapping[QuestionKey, Verdict] = field(default_factory=dict)


RECORDED = Grader("recorded", "recorded", "recorded scores")
FUZZY = Grader("fuzzy", "fuzzy", "fuzzy grader")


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

    @cached_property
    def abstained(self) -> bool:
        if self.question.judged_whole or not self.match.gold:
            gold_abstains = not self.question.expects_abstention and abstains(self.question.gold or "", self.question)
            return not gold_abstains and abstains(self.text or "", self.question)
        return not self.match.answer and abstains(self.text or "", self.question)

    def scored(self, share: float) -> Score:
        return Score.verdict(share == 1) if self.question.judged_whole else Score(share, share, share)

    @property
    def obstacle(self) -> str:
        """Why no grader of ours can score this."""
        if self.text is None:
            return "The run gives no answer here."
        is_known = self.match.gold or (self.question.expects_abstention and self.question.text)
        return "" if is_known else "The gold answer is not known: open the run's benchmark, or give it as --data."

    @property
    def evident_score(self) -> Score | None:
        """The score of an answer that needs no judging."""
        if not (self.text or "").strip():
            return self.scored(0.0)
        return (
            self.scored(float(self.question.expects_abstention))
            if self.abstained and len(self.text or "") < 80
            else None
        )


@dataclass(frozen=True, eq=False)
class Grade:
    answer: Answer
    status: Status
    score: Score | None
    match: Match
    """As the grader paired the items. Recorded scores don't say, so theirs is the offline match."""
    explanation: str = ""


@remembered
def answers(run: Run) -> tuple[Answer, ...]:
    return tuple(
        Answer(
            trajectory,
            question,
            prediction,
            match_items(question, prediction.answer if prediction else None, trajectory),
        )
        for trajectory, question, prediction in run.questions()
    )


def offline_grader(name: str, *runs: Run) -> Grader:
    """`auto` takes recorded scores only if all these runs have them."""
    lacking = [run.name for run in runs if not run.has_recorded_scores]
    if name == "recorded" and lacking:
        raise InputError(f"The run {lacking[0]} has no recorded scores. Use the fuzzy or the llm grader.")
    return FUZZY if name == "fuzzy" or lacking else RECORDED


def grade_answer(answer: Answer, grader: Grader) -> Grade:
    prediction = answer.prediction
    if prediction is None:
        return Grade(answer, "missing", None, answer.match, "The run doesn't hold this question.")
    if prediction.error and not (grader.kind == "recorded" and prediction.judge_error):
        return Grade(
            answer,
            "error",
            answer.scored(0.0),
            replace(answer.match, answer=(), pairs=()),
            f"Generation failed: {prediction.error}",
        )
    match = answer.match
    if grader.kind == "recorded":
        score, explanation = prediction.recorded, prediction.judge_reasoning
        if score is None:
            explanation = (
                f"The run's judge failed: {prediction.judge_error}"
                if prediction.judge_error
                else "No score was recorded."
            )
    elif answer.obstacle:
        score, explanation = None, answer.obstacle
    elif grader.kind == "fuzzy":
        score, explanation = _fuzzy(answer), ""
    else:
        score, match, explanation = _judged(answer, grader.verdicts.get(answer.key))
    return Grade(answer, _status(answer, score), score, match, explanation)


def _fuzzy(answer: Answer) -> Score:
    if not answer.question.judged_whole:
        return answer.match.score
    if answer.question.expects_abstention or answer.abstained:
        share = float(answer.question.expects_abstention and answer.abstained)
        return Score(share, share, share)
    return token_score(answer.question.gold or "", answer.text or "")


def _judged(answer: Answer, verdict: Verdict | None) -> tuple[Score | None, Match, str]:
    if evident := answer.evident_score:
        return evident, answer.match, "Not sent to the judge: the answer is empty or a plain abstention."
    if verdict is None or verdict.error:
        return None, answer.match, f"The judge gave no verdict: {verdict.error}" if verdict else "Not judged yet."
    if answer.question.judged_whole:
        return Score.verdict(bool(verdict.correct)), answer.match, verdict.reason
    match = replace(answer.match, pairs=verdict.pairs)
    return match.score, match, verdict.reason


def _status(answer: Answer, score: Score | None) -> Status:
    if score is None:
        return "ungraded"
    if score.f1 >= 1 - TIE:
        return "correct"
    if score.f1 > TIE:
        return "partial"
    return "abstained" if answer.abstained and not answer.question.expects_abstention else "wrong"
