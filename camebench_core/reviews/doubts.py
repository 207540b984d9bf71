"""Doubts about the gold, which belong to a question and not to a run."""

from collections import defaultdict
from collections.abc import Iterable

from camebench_core.model import Benchmark, Question, Trajectory
from camebench_core.reviews.review import SavedReview
from camebench_core.reviews.subjects import subject_of
from camebench_core.runs.run import QuestionKey


class Doubts:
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
