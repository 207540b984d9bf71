"""A measure of retrieval as a grader, so that a run without answers has scores, failures and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

from camebench_core.formats.entries import Prediction
from camebench_core.grading.grades import Answer, Grade
from camebench_core.model import Question, Trajectory
from camebench_core.retrieval.measures import Measure
from camebench_core.retrieval.rankings import Ranking, ranking_of
from camebench_core.runs.run import Run
from camebench_core.scoring import TIE, Score


@dataclass(frozen=True, eq=False)
class RetrievalGrader:
    run: Run
    by: Measure
    k: int | None

    kind = "retrieval"
    label = "benchmark's evidence"
    unjudged = 0

    @property
    def id(self) -> str:
        return self.by.id

    def applies_to(self, trajectory: Trajectory, question: Question) -> bool:
        empty = (Ranking.of_turns(trajectory, question, ()), Ranking.of_sessions(trajectory, question, ()))
        return any(self.by.of(each, None) is not None for each in empty)

    def grade(self, answer: Answer, prediction: Prediction) -> Grade:
        ranking = ranking_of(self.run, answer.key)
        if (value := self.by.of(ranking, self.k)) is not None:
            score = Score(None, None, value)
            return Grade(answer, "correct" if value > 1 - TIE else "partial" if value else "wrong", score, answer.match)
        if ranking or not self.applies_to(answer.trajectory, answer.question):
            return Grade(answer, "ungraded", None, answer.match, "The benchmark names nothing to be retrieved for it.")
        if error := prediction.retrieval_error or prediction.error:
            return Grade(answer, "error", Score(None, None, 0.0), answer.match, f"Retrieval failed: {error}")
        return Grade(answer, "ungraded", None, answer.match, "The run doesn't say which turns it retrieved for it.")

    def measure(self, grades: Sequence[Grade]) -> str:
        return self.by.at(self.k)
