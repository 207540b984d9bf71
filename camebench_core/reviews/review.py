"""People's own verdicts, which stand beside a grader's and never replace them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from camebench_core.results.evaluation import Evaluation, Result, Summary, summarise
from camebench_core.results.statistics import mean
from camebench_core.reviews.subjects import Subject
from camebench_core.runs.run import QuestionKey
from camebench_core.scoring import TIE

Share = Annotated[float, Meta(ge=0, le=1)]
About = Literal["answer", "earlier answer", "gold"]
"""What a review is about, where it is shown."""
Value = TypeVar("Value")


@dataclass(frozen=True)
class Review:
    score: Share | None = None
    cause: str = ""
    gold_looks_wrong: bool = False
    note: str = ""
    tags: tuple[str, ...] = ()
    blind_score: Share | None = None
    """The verdict in an audit. It and `score` never change each other."""

    def without_audit(self) -> "Review":
        return replace(self, blind_score=None)


EMPTY = Review()


@dataclass(frozen=True)
class SavedReview:
    review: Review
    run_id: str
    run_name: str
    key: str
    subject: Subject | None
    """None for a review of format 1 that is not yet converted."""
    saved_at: str
    reviewer: str = ""
    """Empty for the user's own."""
    reviewer_name: str = ""
    answer: str = ""
    """The start of the answer, where the review was made in this workspace."""
    number: int = 0

    @property
    def by(self) -> str:
        return _name(self.reviewer, self.reviewer_name)


@dataclass(frozen=True)
class AuditPlan:
    size: Annotated[int, Meta(ge=1)]
    seed: int | None
    """None where only its verdicts were imported."""
    sample: tuple[str, ...] = ()
    """The questions' random keys. They are recorded, so that another grader or a grown run leaves the sample alone."""
    run_id: str = ""
    run_name: str = ""
    reviewer: str = ""
    reviewer_name: str = ""
    saved_at: str = ""

    @property
    def by(self) -> str:
        return _name(self.reviewer, self.reviewer_name)


def _name(reviewer: str, given: str) -> str:
    return given or (f"reviewer {reviewer[:6]}" if reviewer else "you")


@dataclass(frozen=True)
class QuestionReviews:
    """All that was said about one question of a run."""

    own: SavedReview | None = None
    others: tuple[SavedReview, ...] = ()
    earlier: tuple[SavedReview, ...] = ()
    """About answers that the run gave before its files changed."""
    doubts: tuple[SavedReview, ...] = ()
    """About the gold, from any run."""

    @cached_property
    def mine(self) -> Review:
        doubted = any(not doubt.reviewer for doubt in self.doubts)
        review = self.own.review if self.own else EMPTY
        return review if review.gold_looks_wrong == doubted else replace(review, gold_looks_wrong=doubted)

    @cached_property
    def counted(self) -> Review:
        """The user's word where they gave one, else the other reviewers' where those agree."""
        mine, others = self.mine, [other.review for other in self.others]
        if not others and mine.gold_looks_wrong == bool(self.doubts):
            return mine
        return replace(merged(mine, others), gold_looks_wrong=bool(self.doubts))

    def blind_score(self, reviewer: str = "") -> float | None:
        """That reviewer's own verdict in an audit, and never another's."""
        given = (saved for saved in (self.own, *self.others) if saved and saved.reviewer == reviewer)
        return next((saved.review.blind_score for saved in given), None)

    @property
    def remarks(self) -> list[tuple[SavedReview, About]]:
        """Each review once, the user's own first."""
        given = (saved for saved in (self.own, *self.others) if saved and saved.review.without_audit() != EMPTY)
        remarks: dict[SavedReview, About] = dict.fromkeys(given, "answer")
        remarks |= dict.fromkeys(self.earlier, "earlier answer")
        shown = {(saved.reviewer, saved.run_name) for saved in remarks if saved.review.gold_looks_wrong}
        elsewhere = {(saved.reviewer, saved.run_name): saved for saved in self.doubts}
        return [*remarks.items(), *((saved, "gold") for source, saved in elsewhere.items() if source not in shown)]

    @property
    def is_reviewed(self) -> bool:
        """A doubt about the gold from another answer is no review of this one, and nor is an audit's verdict."""
        return any(saved and saved.review.without_audit() != EMPTY for saved in (self.own, *self.others))

    @property
    def reviewers_differ(self) -> bool:
        reviews = [self.mine, *(other.review for other in self.others)]
        scores, causes = {review.score for review in reviews}, {review.cause for review in reviews}
        return len(scores - {None}) > 1 or len(causes - {""}) > 1


def merged(first: Review, others: Sequence[Review]) -> Review:
    """All notes and tags. A score or a cause is the first's, or else the others' where they agree."""
    return Review(
        _prevailing(first.score, [other.score for other in others]),
        _prevailing(first.cause or None, [other.cause or None for other in others]) or "",
        any(review.gold_looks_wrong for review in (first, *others)),
        "\n".join(dict.fromkeys(review.note for review in (first, *others) if review.note)),
        tuple(dict.fromkeys(tag for review in (first, *others) for tag in review.tags)),
        _prevailing(first.blind_score, [other.blind_score for other in others]),
    )


def _prevailing(own: Value | None, others: Iterable[Value | None]) -> Value | None:
    given = set(others) - {None}
    return given.pop() if own is None and len(given) == 1 else own


@dataclass(frozen=True, eq=False)
class Reviews:
    """One run's reviews."""

    questions: Mapping[QuestionKey, QuestionReviews] = field(default_factory=dict)
    unmatched: tuple[SavedReview, ...] = ()
    """Saved for this run, but about no question that it holds now."""
    audits: tuple[AuditPlan, ...] = ()
    """At most one for each reviewer, the user's own first."""

    def of(self, key: QuestionKey) -> QuestionReviews:
        return self.questions.get(key, _NOTHING_SAID)

    @cached_property
    def doubted(self) -> frozenset[QuestionKey]:
        return frozenset(key for key, said in self.questions.items() if said.doubts)

    @cached_property
    def tags(self) -> list[str]:
        return sorted({tag for said in self.questions.values() for tag in said.counted.tags})

    @cached_property
    def causes(self) -> list[str]:
        return sorted({said.counted.cause for said in self.questions.values()} - {""})


_NOTHING_SAID = QuestionReviews()
NO_REVIEWS = Reviews()


def review_of(result: Result, reviews: Reviews) -> Review | None:
    review = reviews.of(result.key).counted
    return None if review.without_audit() == EMPTY else review


def reviewed_score(result: Result, reviews: Reviews) -> float | None:
    score = reviews.of(result.key).counted.score
    return result.f1 if score is None else score


def reviewed_cause(result: Result, reviews: Reviews) -> str | None:
    """The cause to which the question's loss is attributed after review."""
    review = reviews.of(result.key).counted
    if review.cause or (review.score is not None and review.score >= 1):
        return review.cause or None
    return result.causes[0].kind if result.causes else None if review.score is None else "unexplained"


def is_corrected(result: Result, review: Review) -> bool:
    return review.score is not None and (result.f1 is None or abs(review.score - result.f1) > TIE)


@dataclass(frozen=True)
class Reviewed:
    reviews: int
    corrected: int
    graded: int
    f1: float | None


def reviewed_figures(evaluation: Evaluation, reviews: Reviews) -> Reviewed | None:
    given = {key: said.counted for key, said in reviews.questions.items() if said.is_reviewed}
    if not given:
        return None
    scores = {result: score for result in evaluation.results if (score := reviewed_score(result, reviews)) is not None}
    return Reviewed(
        reviews=len(given),
        corrected=sum(is_corrected(evaluation.by_key[key], review) for key, review in given.items()),
        graded=len(scores),
        f1=mean(scores.values()),
    )


def without_doubted(evaluation: Evaluation, reviews: Reviews) -> Summary | None:
    """The grader's figures over the questions whose gold nobody doubts; None if that is all of them."""
    kept = [result for result in evaluation.results if result.key not in reviews.doubted]
    return summarise(kept) if reviews.doubted else None
