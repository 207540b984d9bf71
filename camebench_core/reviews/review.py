"""People's own verdicts, which stand beside a grader's and never replace them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from camebench_core.results.evaluation import Evaluation, Result, Summary, summarise
from camebench_core.results.statistics import mean
from camebench_core.reviews.subjects import Subject, subjects_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import TIE

Share = Annotated[float, Meta(ge=0, le=1)]
Bearing = Literal["answer", "earlier answer", "gold"]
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
    """As given in an audit. A later change of mind, with the grader's verdict in view, leaves it alone."""


EMPTY = Review()


@dataclass(frozen=True)
class SavedReview:
    review: Review
    run_id: str
    run_name: str
    key: str
    subject: Subject | None
    """None for a review from release 1.0 whose run hasn't been open since."""
    saved_at: str
    reviewer: str = ""
    """Empty for the user's own."""
    reviewer_name: str = ""
    answer: str = ""
    """The start of the answer, where the review was made in this workspace."""
    number: int = 0

    @property
    def by(self) -> str:
        return self.reviewer_name or (f"reviewer {self.reviewer[:6]}" if self.reviewer else "you")


def not_covered(given: Iterable[SavedReview], held: Iterable[SavedReview]) -> list[SavedReview]:
    """Those of `given` for which `held` has neither the same word of that reviewer's nor a later one."""
    versions: dict[object, list[SavedReview]] = defaultdict(list)
    for saved in held:
        for name in _names_of(saved):
            versions[name].append(saved)
    return [
        saved
        for saved in given
        if not any(
            other.saved_at >= saved.saved_at or other.review == saved.review
            for name in _names_of(saved)
            for other in versions[name]
        )
    ]


def _names_of(saved: SavedReview) -> set[object]:
    """What two versions of a review share: the key, if one is from before it had a subject, or else the subject."""
    about = saved.subject and (saved.subject.trajectory, saved.subject.question, saved.subject.answer)
    return {(saved.reviewer, saved.run_id, name) for name in (saved.key, about) if name}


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
        return Review(
            _prevailing(mine.score, [other.score for other in others]),
            _prevailing(mine.cause or None, [other.cause or None for other in others]) or "",
            bool(self.doubts),
            "\n".join(dict.fromkeys(review.note for review in (mine, *others) if review.note)),
            tuple(dict.fromkeys(tag for review in (mine, *others) for tag in review.tags)),
            _prevailing(mine.blind_score, [other.blind_score for other in others]),
        )

    @property
    def remarks(self) -> list[tuple[SavedReview, Bearing]]:
        """Each review once, the user's own first."""
        own = [self.own] if self.own and self.own.review != EMPTY else []
        remarks: dict[SavedReview, Bearing] = dict.fromkeys((*own, *self.others), "answer")
        remarks |= dict.fromkeys(self.earlier, "earlier answer")
        shown = {(saved.reviewer, saved.run_name) for saved in remarks if saved.review.gold_looks_wrong}
        elsewhere = {(saved.reviewer, saved.run_name): saved for saved in self.doubts}
        return [*remarks.items(), *((saved, "gold") for source, saved in elsewhere.items() if source not in shown)]

    @property
    def is_reviewed(self) -> bool:
        """A doubt about the gold, raised over another answer, is no review of this one."""
        return bool(self.others or (self.own and self.own.review != EMPTY))

    @property
    def reviewers_differ(self) -> bool:
        reviews = [self.mine, *(other.review for other in self.others)]
        scores, causes = {review.score for review in reviews}, {review.cause for review in reviews}
        return len(scores - {None}) > 1 or len(causes - {""}) > 1


def _prevailing(own: Value | None, others: Iterable[Value | None]) -> Value | None:
    given = set(others) - {None}
    return given.pop() if own is None and len(given) == 1 else own


@dataclass(frozen=True)
class AuditPlan:
    size: int
    seed: int


@dataclass(frozen=True, eq=False)
class Reviews:
    """One run's reviews."""

    questions: Mapping[QuestionKey, QuestionReviews] = field(default_factory=dict)
    strays: tuple[SavedReview, ...] = ()
    """Saved for this run, but about no question that it holds now."""
    audit: AuditPlan | None = None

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


def questions_of(saved: SavedReview, run: Run, run_id: str) -> list[QuestionKey]:
    subjects, same_files = subjects_of(run), saved.run_id == run_id
    if saved.subject is None:
        return subjects.with_key(saved.key, same_files=same_files)
    return subjects.like(saved.subject, same_files=same_files, same_name=saved.run_name == run.name)


def match_reviews(current: Sequence[SavedReview], run: Run, run_id: str, audit: AuditPlan | None = None) -> Reviews:
    """Takes the workspace's current reviews, the oldest first. One counts wherever its answer was given."""

    def closeness(saved: SavedReview) -> int:
        return 2 if saved.run_id == run_id else int(saved.run_name == run.name)

    about: dict[QuestionKey, list[SavedReview]] = defaultdict(list)
    strays = []
    for saved in sorted(current, key=closeness):
        keys = questions_of(saved, run, run_id)
        for key in keys:
            about[key].append(saved)
        is_near = closeness(saved) and (saved.subject is None or saved.subject.trajectory in run.trajectories)
        if not keys and (is_near or saved.run_id == run_id) and saved.review != EMPTY:
            strays.append(saved)
    questions = {}
    for key, said in about.items():
        answer = subjects_of(run).of[key].answer
        closest = {(saved.reviewer, saved.subject.answer if saved.subject else answer): saved for saved in said}
        given = [(saved, of == answer) for (_, of), saved in closest.items() if saved.review != EMPTY]
        questions[key] = QuestionReviews(
            own=closest.get(("", answer)),
            others=tuple(saved for saved, is_current in given if is_current and saved.reviewer),
            earlier=tuple(saved for saved, is_current in given if not is_current and closeness(saved)),
            doubts=tuple(saved for saved in said if saved.review.gold_looks_wrong),
        )
    return Reviews(questions, tuple(strays), audit)


def review_of(result: Result, reviews: Reviews) -> Review | None:
    review = reviews.of(result.key).counted
    return None if review == EMPTY else review


def reviewed_score(result: Result, reviews: Reviews) -> float | None:
    score = reviews.of(result.key).counted.score
    return result.f1 if score is None else score


def reviewed_cause(result: Result, reviews: Reviews) -> str | None:
    """The cause that bears what the question loses after review."""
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
