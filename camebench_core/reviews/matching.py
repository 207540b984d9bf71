"""Finds the reviews and the audits that are about a run. A review counts wherever its answer was given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from camebench_core.model import Benchmark, Question, Trajectory
from camebench_core.reviews.review import EMPTY, AuditPlan, QuestionReviews, Reviews, SavedReview
from camebench_core.reviews.subjects import subject_of, subjects_of
from camebench_core.runs.run import QuestionKey, Run


def questions_of(saved: SavedReview, run: Run, run_id: str) -> list[QuestionKey]:
    """Whatever their answers are now."""
    if saved.subject is None:
        return []
    return subjects_of(run).like(saved.subject, same_files=saved.run_id == run_id, same_name=saved.run_name == run.name)


def holds_answer(run: Run, run_id: str, saved: SavedReview) -> bool:
    answers = (subjects_of(run).of[key].answer for key in questions_of(saved, run, run_id))
    return saved.subject is not None and saved.subject.answer in answers


def match_reviews(current: Sequence[SavedReview], run: Run, run_id: str, plans: Sequence[AuditPlan]) -> Reviews:
    """Takes the workspace's current reviews and audits, the oldest first."""
    about: dict[QuestionKey, list[SavedReview]] = defaultdict(list)
    unmatched = []
    for saved in sorted(current, key=lambda saved: _closeness(saved, run, run_id)):
        keys = questions_of(saved, run, run_id)
        for key in keys:
            about[key].append(saved)
        is_near = saved.run_name == run.name and (saved.subject is None or saved.subject.trajectory in run.trajectories)
        if not keys and (is_near or saved.run_id == run_id) and saved.review != EMPTY:
            unmatched.append(saved)
    questions = {}
    for key, said in about.items():
        answer = subjects_of(run).of[key].answer
        closest = {(saved.reviewer, saved.subject and saved.subject.answer): saved for saved in said}
        given = [(saved, of == answer) for (_, of), saved in closest.items() if saved.review != EMPTY]
        earlier = (saved for saved, is_current in given if not is_current and _closeness(saved, run, run_id))
        questions[key] = QuestionReviews(
            own=closest.get(("", answer)),
            others=tuple(saved for saved, is_current in given if is_current and saved.reviewer),
            earlier=tuple(saved for saved in earlier if saved.review.without_audit() != EMPTY),
            doubts=tuple(saved for saved in said if saved.review.gold_looks_wrong),
        )
    audits = {plan.reviewer: plan for plan in _audits(current, plans, run, run_id)}
    return Reviews(questions, tuple(unmatched), tuple(audits[reviewer] for reviewer in sorted(audits)))


def _closeness(saved: SavedReview | AuditPlan, run: Run, run_id: str) -> int:
    return 2 if saved.run_id == run_id else int(saved.run_name == run.name)


def _audits(current: Sequence[SavedReview], plans: Sequence[AuditPlan], run: Run, run_id: str) -> Iterator[AuditPlan]:
    """The closest last. Another run's counts only if this one gave all its answers: the shared ones are no sample."""
    blind = [saved for saved in current if saved.review.blind_score is not None]
    given = Counter((saved.reviewer, saved.run_id) for saved in blind)
    held = Counter((saved.reviewer, saved.run_id) for saved in blind if holds_answer(run, run_id, saved))
    for plan in (*_unplanned(blind, plans), *sorted(plans, key=lambda plan: _closeness(plan, run, run_id))):
        count = held[plan.reviewer, plan.run_id]
        is_whole = count >= plan.size and count == given[plan.reviewer, plan.run_id]
        if is_whole or (plan.seed is not None and _closeness(plan, run, run_id)):
            yield plan


def _unplanned(blind: Sequence[SavedReview], plans: Sequence[AuditPlan]) -> Iterator[AuditPlan]:
    """Older review files hold an audit's verdicts, and neither its size nor its seed."""
    sizes = Counter((saved.reviewer, saved.run_id) for saved in blind)
    for (reviewer, run_id), saved in {(saved.reviewer, saved.run_id): saved for saved in blind}.items():
        own = [plan for plan in plans if plan.reviewer == reviewer]
        if not any(plan.run_id == run_id or plan.run_name == saved.run_name for plan in own):
            yield AuditPlan(sizes[reviewer, run_id], None, (), run_id, saved.run_name, reviewer, saved.reviewer_name)


class Doubts:
    """About the gold. They belong to a question and not to a run."""

    def __init__(self, current: Iterable[SavedReview] = ()) -> None:
        self._by: dict[tuple[str, ...], list[SavedReview]] = defaultdict(list)
        for saved in current:
            if saved.review.gold_looks_wrong and (subject := saved.subject):
                self._by[subject.question,].append(saved)
                if subject.text and subject.gold and not subject.joined:
                    self._by[subject.text, subject.gold].append(saved)

    def about(self, trajectory: Trajectory, question: Question) -> list[SavedReview]:
        if not self._by:
            return []
        subject = subject_of(trajectory, question)
        return self._by.get((subject.question,)) or self._by.get((subject.text, subject.gold), [])

    def within(self, benchmark: Benchmark) -> frozenset[QuestionKey]:
        return frozenset(
            QuestionKey(trajectory.id, question.id)
            for trajectory in benchmark.trajectories.values()
            for question in trajectory.questions
            if self.about(trajectory, question)
        )
