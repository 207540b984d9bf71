"""The user's own verdicts, which stand beside a grader's and never replace them."""

from collections.abc import Mapping
from dataclasses import dataclass

from camebench_core.files.sources import fingerprint
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.statistics import mean


@dataclass(frozen=True)
class Review:
    score: float | None = None
    cause: str = ""
    gold_looks_wrong: bool = False
    note: str = ""


Reviews = Mapping[str, Review]
"""One run's reviews, by `review_key`."""
REVIEW_STATES = ("reviewed", "not reviewed", "score corrected", "cause changed", "gold looks wrong")


@dataclass(frozen=True)
class Reviewed:
    reviews: int
    corrected: int
    gold_looks_wrong: int
    graded: int
    f1: float | None
    lost_by_cause: Mapping[str, float]


def review_key(result: Result) -> str:
    """From the content, so that a review outlasts a trajectory's name and a run's later join with its benchmark."""
    question = result.question
    return fingerprint(
        (question.id if question.rules.ids_are_unique else question.fingerprint, result.prediction.answer or "")
    )


def review_of(result: Result, reviews: Reviews) -> Review | None:
    review = reviews.get(review_key(result)) if reviews else None
    return None if review == Review() else review


def review_states(review: Review | None) -> set[str]:
    if review is None:
        return {"not reviewed"}
    flags = (True, False, review.score is not None, bool(review.cause), review.gold_looks_wrong)
    return {state for state, holds in zip(REVIEW_STATES, flags, strict=True) if holds}


def reviewed_figures(evaluation: Evaluation, reviews: Reviews) -> Reviewed | None:
    rows = [(result, review_of(result, reviews)) for result in evaluation.results]
    given = [review for _, review in rows if review]
    if not given:
        return None
    scores = [review.score if review and review.score is not None else result.f1 for result, review in rows]
    graded = sum(score is not None for score in scores)
    lost: dict[str, float] = {}
    for (result, review), score in zip(rows, scores, strict=True):
        if score is not None and score < 1 and (result.failed or review):
            cause = (review.cause if review else "") or (result.causes[0].kind if result.causes else "unexplained")
            lost[cause] = lost.get(cause, 0.0) + (1 - score) / graded
    return Reviewed(
        reviews=len(given),
        corrected=sum(review.score is not None for review in given),
        gold_looks_wrong=sum(review.gold_looks_wrong for review in given),
        graded=graded,
        f1=mean(scores),
        lost_by_cause=lost,
    )
