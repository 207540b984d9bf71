"""The rules for answers that are right or wrong as a whole. A benchmark overrides what it does its own way."""

import json
from collections.abc import Sequence

from camebench_core.answers.abstention import declines
from camebench_core.answers.judge_role import JUDGE_ROLE
from camebench_core.answers.overlap import token_score
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Figure, Item, Match, Prompt, Score, Verdict, WholeMatch

_WHOLE = (
    JUDGE_ROLE
    + "It holds a question, the gold answer and a model's answer. The answer is correct when it commits to the "
    "same facts as the gold, in any wording and at any length; a date may be written in any form. It is wrong when it "
    "contradicts the gold, gives only part of it, or hedges between alternatives. If the gold describes what a good "
    "answer should do, check that the answer does it. If should_abstain is true, the conversation doesn't hold the "
    "answer, and the answer is correct only if it says that it can't tell.\n"
    'Reply with one JSON object and nothing else:\n{"reason": "<one or two sentences>", "correct": <true or false>}'
)


class FreeText:
    offline_measure = "token F1"
    judged_measure = "accuracy"
    ids_are_unique = True

    def overlap(self, question: Question, answer: str) -> Score:
        """The offline metric, for an answer that was due and was given."""
        return token_score(question.gold or "", answer)

    def instructions(self, question: Question) -> str:
        """The judge's system prompt."""
        return _WHOLE

    def listed_gold(self, question: Question) -> None:
        return None

    def match(self, question: Question, answer: str | None, trajectory: Trajectory) -> Match:
        return WholeMatch((Item(question.gold),) if question.gold else (), (Item(answer),) if answer else (), ())

    def abstained(self, question: Question, answer: str, match: Match) -> bool:
        return declines(answer, question)

    def flat_score(self, share: float) -> Score:
        return Score.verdict(share == 1)

    def offline_score(self, question: Question, answer: str, match: Match) -> Score:
        abstained = self.abstained(question, answer, match)
        if question.expects_abstention or abstained:
            share = float(question.expects_abstention and abstained)
            return Score(share, share, share)
        return self.overlap(question, answer)

    def prompt(self, question: Question, answer: str, match: Match) -> Prompt:
        data = {
            "question": question.text,
            "gold": question.gold,
            "should_abstain": question.expects_abstention,
            "answer": answer,
        }
        return Prompt(self.instructions(question), json.dumps(data, ensure_ascii=False), None)

    def judged(self, match: Match, verdict: Verdict) -> tuple[Score, Match]:
        return Score.verdict(bool(verdict.correct)), match

    def own_figures(self, scored: Sequence[tuple[Question, Score]]) -> list[Figure]:
        return []
