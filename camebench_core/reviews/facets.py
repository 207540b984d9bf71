"""Groups and filters a run's questions after review: by tag, by state of review, and by corrected cause."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from camebench_core.explore.search import has_all_words
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.facets import FACETS, Facet, Loss, group_by, grouped, rank_losses
from camebench_core.reviews.review import (
    NO_REVIEWS,
    QuestionReviews,
    Reviews,
    is_corrected,
    reviewed_cause,
    reviewed_score,
)

REVIEW_STATES = (
    *("reviewed", "not reviewed", "score corrected", "cause changed", "gold looks wrong"),
    *("reviewers differ", "earlier answer"),
)


def _review_states(result: Result, said: QuestionReviews) -> list[str]:
    review = said.counted
    holds = (
        *(said.is_reviewed, not said.is_reviewed, is_corrected(result, review), review.cause, said.doubts),
        *(said.reviewers_differ, said.earlier),
    )
    return list(compress(REVIEW_STATES, holds))


def facets_with(reviews: Reviews) -> Mapping[str, Facet]:
    """Also by tag and by state of review, and with a corrected cause in place of the diagnosed one."""
    return {
        **FACETS,
        "cause": replace(FACETS["cause"], values=lambda result: [reviewed_cause(result, reviews)]),
        "tag": Facet("Tag", lambda result: reviews.of(result.key).counted.tags),
        "review": Facet("Review", lambda result: _review_states(result, reviews.of(result.key))),
    }


def reviewed_groups(evaluation: Evaluation, facet: str, reviews: Reviews) -> Mapping[str, list[Result]]:
    if facet not in FACETS or (facet == "cause" and reviews.questions):
        return group_by(evaluation.results, facets_with(reviews)[facet])
    return grouped(evaluation, facet)


def reviewed_losses(results: Sequence[Result], facet: str, reviews: Reviews) -> list[Loss]:
    scores = {result: score for result in results if (score := reviewed_score(result, reviews)) is not None}
    return rank_losses(scores, facets_with(reviews)[facet])


def select(
    evaluation: Evaluation, chosen: Mapping[str, Sequence[str]], text: str = "", reviews: Reviews = NO_REVIEWS
) -> list[Result]:
    """The results that have one of the chosen values of every facet, and all the words of the text."""
    results = list(evaluation.results)
    for facet, values in chosen.items():
        if values:
            groups = reviewed_groups(evaluation, facet, reviews)
            allowed = {result for value in values for result in groups.get(value, ())}
            results = [result for result in results if result in allowed]
    return [
        result
        for result in results
        if not text
        or has_all_words(text, result.question.id, result.question.text, result.question.gold, result.prediction.answer)
    ]
