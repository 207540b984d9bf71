"""A run's scores without its notes or its diagnosis: light enough to hold for every run in a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Setting
from camebench_core.grading.grades import Status
from camebench_core.grading.judge.grader import JudgeGrader
from camebench_core.results.alignment import QuestionDigest
from camebench_core.results.cost import QuestionCost, question_costs
from camebench_core.results.evaluation import Evaluation, Result, Summary
from camebench_core.runs.run import QuestionKey
from camebench_core.text.words import shorten

BREAKDOWNS = {"type": "type", "scale": "scale", "domain": "domain", "trajectory": "within"}
"""What a table of runs can be broken down by, and the facet of each."""
_LONGEST_ANSWER = 600


@dataclass(frozen=True, eq=False)
class Questions:
    """Runs of the same trajectories can share one of these."""

    asked: Sequence[QuestionDigest]

    @cached_property
    def position(self) -> Mapping[QuestionKey, int]:
        return {asked.key: index for index, asked in enumerate(self.asked)}

    @cached_property
    def has_turns(self) -> bool:
        return any(asked.has_turns for asked in self.asked)


class GraderScores(msgspec.Struct, frozen=True):
    """A run under one grader."""

    kind: str
    label: str
    name: str
    """The label without what is true of this run alone."""
    measure: str
    summary: Summary
    scores: Sequence[float | None]
    statuses: Sequence[Status]


class ScoreRecord(msgspec.Struct, frozen=True):
    """What is the run's own. Each sequence has an element for each of its questions."""

    by_grader: Mapping[str, GraderScores]
    """By the grader's id, the default first."""
    answers: Sequence[str | None]
    """Shortened."""
    answer_digests: Sequence[str]
    """The `fingerprint` of each whole answer."""
    recalls: Sequence[float | None]
    costs: Sequence[QuestionCost]
    settings: Mapping[str, Setting]
    saw_evidence: bool


@dataclass(frozen=True, eq=False)
class RunScores:
    questions: Questions
    record: ScoreRecord

    @property
    def default(self) -> GraderScores:
        return next(iter(self.record.by_grader.values()))

    @cached_property
    def _held(self) -> frozenset[str]:
        pairs = zip(self.questions.asked, self.default.statuses, strict=True)
        return frozenset(asked.fingerprint for asked, status in pairs if status != "missing")

    def shares_questions_with(self, other: "RunScores") -> bool:
        pairs = zip(self.questions.asked, self.default.statuses, strict=True)
        return any(status != "missing" and asked.fingerprint in other._held for asked, status in pairs)

    def find(self, result: Result) -> int | None:
        """The position of another run's question, if this run answers it."""
        index = self.questions.position.get(result.key)
        if index is None or self.record.answers[index] is None:
            return None
        return index if self.questions.asked[index].fingerprint == result.question.fingerprint else None


def scores_of(evaluations: Sequence[Evaluation]) -> RunScores:
    """Of one run under each of its graders, the default first."""
    run, results = evaluations[0].run, evaluations[0].results
    answers = [result.prediction.answer for result in results]
    record = ScoreRecord(
        by_grader={evaluation.grader.id: _grader_scores(evaluation) for evaluation in evaluations},
        answers=[answer and shorten(answer, _LONGEST_ANSWER) for answer in answers],
        answer_digests=[fingerprint([answer or ""]) for answer in answers],
        recalls=[result.answer_turn_recall for result in results],
        costs=question_costs(run),
        settings=dict(run.settings),
        saw_evidence=run.saw_evidence,
    )
    return RunScores(Questions([QuestionDigest.of(each.trajectory, each.question) for each in results]), record)


def _grader_scores(evaluation: Evaluation) -> GraderScores:
    grader, results = evaluation.grader, evaluation.results
    return GraderScores(
        grader.kind,
        grader.label,
        grader.name if isinstance(grader, JudgeGrader) else grader.label,
        evaluation.measure,
        evaluation.summary,
        [result.f1 for result in results],
        [result.status for result in results],
    )
