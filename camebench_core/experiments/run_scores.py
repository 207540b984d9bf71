"""A run's scores without its notes or its diagnosis: light enough to hold for every run in a workspace."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import msgspec

from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Setting
from camebench_core.grading.grades import Status
from camebench_core.grading.judge.grader import JudgeGrader
from camebench_core.results.alignment import QuestionDigest
from camebench_core.results.cost import QuestionCost, cost_at, question_costs
from camebench_core.results.evaluation import Evaluation, Result, Summary, retrieval_of
from camebench_core.retrieval.measures import MEASURES, Measure, RankRecord, only_retrieves, records_retrieval
from camebench_core.retrieval.rankings import Ranking, returns_everything
from camebench_core.runs.run import QuestionKey
from camebench_core.text.words import shorten

BREAKDOWNS = {
    "type": "type",
    "scale": "scale",
    "domain": "domain",
    "trajectory": "within",
    "stage": "stage",
    "cause": "cause",
}
"""What a table of runs can be broken down by, and the facet of each."""
FAULTS = ("stage", "cause")
"""Those that divide the lost score, and so need a diagnosis."""
MOST_K = 100
"""The deepest cut whose tokens are known."""
_LONGEST_ANSWER = 600


@dataclass(frozen=True, eq=False)
class Questions:
    """Runs of the same trajectories can share one of these."""

    digests: Sequence[QuestionDigest]

    @cached_property
    def position(self) -> Mapping[QuestionKey, int]:
        return {question.key: index for index, question in enumerate(self.digests)}

    @cached_property
    def has_turns(self) -> bool:
        return any(question.has_turns for question in self.digests)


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
    ranks: Sequence[RankRecord | None]
    sizes: Sequence[Sequence[int]]
    """The characters at each of the first ranks, with all the later ones as one."""
    costs: Sequence[QuestionCost]
    settings: Mapping[str, Setting]
    mark: str
    k: int | None
    """As `Run.k`."""
    is_estimate: bool
    """Whether its ranks rest on notes that were tied to turns by their words."""
    returns_everything: bool
    is_synthetic: bool


@dataclass(frozen=True, eq=False)
class RunScores:
    questions: Questions
    record: ScoreRecord

    @property
    def default(self) -> GraderScores:
        return next(iter(self.record.by_grader.values()))

    def scores(self, grader_id: str, k: int | None = None) -> Sequence[float | None]:
        """Under a grader or a measure of retrieval. Empty if it has none from that grader."""
        if grader_id in MEASURES:
            return self._measured(MEASURES[grader_id], k or self.record.k)
        graded_by = self.record.by_grader.get(grader_id)
        return graded_by.scores if graded_by else ()

    @cached_property
    def _measured(self) -> Callable[[Measure, int | None], Sequence[float | None]]:
        ranks = self.record.ranks
        return lru_cache(8)(lambda measure, k: [measure.of(each, k) for each in ranks])

    def cost(self, index: int, k: int | None) -> QuestionCost:
        cost, sizes = self.record.costs[index], self.record.sizes[index]
        if not k:
            return cost
        return (
            QuestionCost(latency=cost.latency, ingestion=cost.ingestion)
            if k > MOST_K and sizes[-1]
            else cost_at(cost, sizes, self.record.k, k)
        )

    @cached_property
    def _held(self) -> frozenset[str]:
        pairs = zip(self.questions.digests, self.default.statuses, strict=True)
        return frozenset(question.fingerprint for question, status in pairs if status != "missing")

    def shares_questions_with(self, other: "RunScores") -> bool:
        pairs = zip(self.questions.digests, self.default.statuses, strict=True)
        return any(status != "missing" and question.fingerprint in other._held for question, status in pairs)

    def find(self, result: Result) -> int | None:
        """The position of another run's question, if this run answers it."""
        index = self.questions.position.get(result.key)
        if index is None or self.record.answers[index] is None:
            return None
        return index if self.questions.digests[index].fingerprint == result.question.fingerprint else None


def scores_of(evaluations: Sequence[Evaluation]) -> RunScores:
    """Of one run under each of its graders, the default first."""
    run = evaluations[0].run
    if only_retrieves(run):
        evaluations = [retrieval_of(run)]
    results = evaluations[0].results
    answers = [result.prediction.answer for result in results]
    record = ScoreRecord(
        by_grader={evaluation.grader.id: _grader_scores(evaluation) for evaluation in evaluations},
        answers=[answer and shorten(answer, _LONGEST_ANSWER) for answer in answers],
        answer_digests=[fingerprint([answer or ""]) for answer in answers],
        ranks=[_ranks(result) for result in results],
        sizes=[
            [*sizes[:MOST_K], sum(sizes[MOST_K:])]
            for sizes in (each.ranking.sizes if each.ranking else [] for each in results)
        ],
        costs=question_costs(run),
        settings=dict(run.settings),
        mark=run.mark,
        k=run.k,
        is_estimate=evaluations[0].has_estimates,
        returns_everything=returns_everything(run),
        is_synthetic=any(each.synthetic for each in run.trajectories.values()),
    )
    return RunScores(Questions(evaluations[0].digests), record)


def _ranks(result: Result) -> RankRecord | None:
    """A retrieval that failed found nothing."""
    has_failed = (result.prediction.error or result.prediction.retrieval_error) and records_retrieval(result.run)
    ranking = result.ranking or (Ranking.of_turns(result.trajectory, result.question, ()) if has_failed else None)
    return RankRecord.of(ranking) if ranking else None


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
