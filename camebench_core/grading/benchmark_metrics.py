"""Figures that stand beside a run's mean, so that it can be held against published ones."""

from collections.abc import Sequence
from statistics import fmean

from camebench_core.answers.splitting import harness_pieces
from camebench_core.grading.grades import Grade, Grader
from camebench_core.scoring import Figure, Score

_VISIBLE = 0.005


def own_figures(grades: Sequence[Grade]) -> list[Figure]:
    """What the questions' benchmark reports, if they are all of one."""
    scored = [(grade.answer.question, grade.score) for grade in grades if grade.score]
    rules = {type(question.rules): question.rules for question, _ in scored}
    return rules.popitem()[1].own_figures(scored) if len(rules) == 1 else []


def harness_f1(grader: Grader, grades: Sequence[Grade]) -> float | None:
    """The mean if the same matches were counted against every comma-separated piece, where that is lower than ours."""
    scored = [(grade.score.f1, _as_harness(grade, grade.score)) for grade in grades if grade.score]
    if grader.kind == "recorded" or not scored:
        return None
    ours, theirs = (fmean(column) for column in zip(*scored, strict=True))
    return theirs if theirs <= ours - _VISIBLE else None


def _as_harness(grade: Grade, score: Score) -> float:
    match = grade.match
    # In a plan, the harness lets its judge count the answer's items.
    if not match.pairs or not match.parts or any(item.slot for item in match.gold):
        return score.f1
    pieces = harness_pieces(grade.answer.text or "")
    return Score.of_counts(min(len(match.pairs), pieces), pieces, len(match.gold)).f1
