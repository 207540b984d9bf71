"""Many runs under one grader, over the questions that are graded in every one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from camebench_core.experiments.run_scores import FAULTS, Questions, RunScores, scores_of
from camebench_core.formats.entries import Setting
from camebench_core.problems import InputError, counted, some_of
from camebench_core.results.alignment import QuestionDigest, align
from camebench_core.results.cost import Cost, mean_cost
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.facets import FACETS
from camebench_core.results.statistics import numbered
from camebench_core.retrieval.measures import CITED, GOLD_SEEN, MEASURES, SUPPORTING, Measure, counterpart
from camebench_core.retrieval.rankings import EVERYTHING
from camebench_core.runs.run import QuestionKey

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class ScoredRun:
    """A run as it takes part in an experiment."""

    id: str
    name: str
    settings: Mapping[str, Setting]
    run_scores: RunScores
    evaluate: Callable[[str, int | None], Evaluation] | None = field(default=None, compare=False)
    """Gives the whole run under a grader and a k, which may mean reading it again."""

    @classmethod
    def of(cls, evaluation: Evaluation) -> "ScoredRun":
        run = evaluation.run
        return cls(run.name, run.name, run.settings, scores_of([evaluation]), lambda grader_id, k: evaluation)

    def has_scores(self, grader_id: str) -> bool:
        return any(score is not None for score in self.run_scores.scores(grader_id))


def fault_of(result: Result, by: str) -> str:
    """The stage or the main cause to which a question's loss is attributed."""
    return next(iter(FACETS[by].of(result)), "unknown" if by == "stage" else "unexplained")


class _Columns(NamedTuple):
    digests: list[QuestionDigest]
    of: dict[Questions, list[int]]


def _aligned(runs: Sequence[ScoredRun], grader_id: str, k: int | None = None) -> tuple[_Columns, Scores]:
    """A row for each run and a column for each question, with NaN where it is not graded."""
    lists = list(dict.fromkeys(run.run_scores.questions for run in runs))
    distinct, positions = align([each.digests for each in lists])
    columns = _Columns(distinct, dict(zip(lists, positions, strict=True)))
    scores = np.full((len(runs), len(distinct)), np.nan)
    for row, run in zip(scores, runs, strict=True):
        if own := run.run_scores.scores(grader_id, k):
            row[columns.of[run.run_scores.questions]] = np.array(own, dtype=float)
    return columns, scores


def sharing_questions(runs: Sequence[ScoredRun], grader_id: str) -> list[ScoredRun]:
    """The first run that has scores, and the others as far as some question stays graded in all, the fullest first."""
    graded = ~np.isnan(_aligned(runs, grader_id)[1])
    scored = [index for index, row in enumerate(graded) if row.any()]
    common, taken = np.ones(graded.shape[1], dtype=bool), []
    for index in (*scored[:1], *sorted(scored[1:], key=lambda index: -graded[index].sum())):
        if (common & graded[index]).any():
            common &= graded[index]
            taken.append(index)
    return [runs[index] for index in sorted(taken)]


def overlap_with_first(runs: Sequence[ScoredRun], grader_id: str) -> int:
    """How many of the runs share a graded question with the first that has any."""
    graded = ~np.isnan(_aligned(runs, grader_id)[1])
    return int((graded & graded[graded.any(axis=1).argmax()]).any(axis=1).sum())


class ScoreGrid:
    def __init__(self, runs: Sequence[ScoredRun], grader_id: str, k: int | None = None) -> None:
        """`grader_id` may be that of a measure of retrieval, which is then taken at `k`."""
        self.runs, self.grader_id, self.retrieval = runs, grader_id, MEASURES.get(grader_id)
        self.k = k if self.retrieval else None
        if blank := [run.name for run in runs if not run.has_scores(grader_id)]:
            raise InputError(f"No question is graded in {some_of(blank)}, so none is graded in every run.")
        columns, scores = _aligned(runs, grader_id, self.k)
        graded = ~np.isnan(scores)
        common = np.flatnonzero(graded.all(axis=0))
        if not len(common):
            fitting = sharing_questions(runs, grader_id)
            apart = [run.name for run in runs if run not in fitting]
            raise InputError(
                f"No question is graded in every run: {some_of(apart)} can't be set beside "
                f"{some_of([run.name for run in fitting])}."
            )
        self.questions = [columns.digests[column] for column in common]
        self.trajectories = numbered(question.key.trajectory for question in self.questions)
        self.scores: Scores = scores[:, common]
        self.graded_in_any = int(graded.any(axis=0).sum())
        self.graded_in_none = len(columns.digests) - self.graded_in_any
        self._graded = [int(count) for count in graded.sum(axis=1)]
        self._positions = {
            questions: [position[column] for column in common.tolist()]
            for questions, own in columns.of.items()
            for position in [{column: index for index, column in enumerate(own)}]
        }

    def keys_in(self, run: ScoredRun) -> list[QuestionKey]:
        """What this run calls each of the questions."""
        questions = run.run_scores.questions
        return [questions.digests[index].key for index in self._positions[questions]]

    def evaluation(self, run: ScoredRun) -> Evaluation:
        assert run.evaluate
        return run.evaluate(self.grader_id, self.k)

    @cached_property
    def faults(self) -> dict[str, NDArray[np.str_]]:
        """For each of `FAULTS`, its value in each run on each question."""
        found: dict[str, list[list[str]]] = {by: [] for by in FAULTS}
        for run in self.runs:
            results = self.evaluation(run).by_key
            for by in FAULTS:
                found[by].append([fault_of(results[key], by) for key in self.keys_in(run)])
        return {by: np.array(values) for by, values in found.items()}

    @cached_property
    def costs(self) -> list[Cost]:
        return [
            mean_cost(run.run_scores.cost(index, self.k) for index in self._positions[run.run_scores.questions])
            for run in self.runs
        ]

    @cached_property
    def marks(self) -> list[str]:
        """For each run, why it is never ranked with the others, if there is a reason."""
        records = (run.run_scores.record for run in self.runs)
        is_uncut = self.retrieval is not None and not self.k
        return [each.mark or EVERYTHING * (is_uncut and each.returns_everything) for each in records]

    def is_estimate(self, run: ScoredRun) -> bool:
        return self.retrieval not in (None, GOLD_SEEN) and run.run_scores.record.is_estimate

    @cached_property
    def beside(self) -> tuple[Measure, Scores] | None:
        """Supporting recall beside cited recall or the reverse, where the two differ: each run's mean."""
        if not self.retrieval or not (other := counterpart(self.retrieval)):
            return None
        cited, supporting = (
            np.array(
                [
                    np.array(run.run_scores.scores(each.id, self.k), float)[self._positions[run.run_scores.questions]]
                    for run in self.runs
                ]
            )
            for each in (CITED, SUPPORTING)
        )
        if np.isnan(cited + supporting).any() or np.array_equal(cited, supporting):
            return None
        return other, (cited if other is CITED else supporting).mean(axis=1)

    @cached_property
    def errors(self) -> list[int]:
        """On how many of the questions each run failed. A reader's failure does nothing to retrieval."""
        return [
            sum(own.statuses[index] == "error" for index in self._positions[run.run_scores.questions])
            if bool(self.retrieval) == (own.kind == "retrieval")
            else 0
            for run in self.runs
            for own in [run.run_scores.default]
        ]

    @cached_property
    def shrinking(self) -> list[tuple[ScoredRun, int]]:
        """The runs that lack the most of what others have graded, with how many they have; the fewest first."""
        halfway = (min(self._graded) + self.graded_in_any) / 2
        short = [pair for pair in zip(self.runs, self._graded, strict=True) if pair[1] < halfway]
        return sorted(short, key=lambda pair: pair[1])

    @cached_property
    def measures(self) -> list[str]:
        if self.retrieval:
            depths = {self.k or run.run_scores.record.k for run in self.runs}
            return [self.retrieval.at(depths.pop() if len(depths) == 1 else None)]
        return list(dict.fromkeys(run.run_scores.record.by_grader[self.grader_id].measure for run in self.runs))

    @property
    def measure(self) -> str:
        return self.measures[0] if len(self.measures) == 1 else "score"

    @property
    def grader_kind(self) -> str:
        return "retrieval" if self.retrieval else self.runs[0].run_scores.record.by_grader[self.grader_id].kind

    @property
    def grader_name(self) -> str:
        return "" if self.retrieval else self.runs[0].run_scores.record.by_grader[self.grader_id].name

    @property
    def caption(self) -> str:
        by = self.grader_name and f" by the {self.grader_name}"
        return f"{self.measure}{by}, over the {counted(len(self.questions), 'question')} graded in every run"

    @property
    def ungraded_note(self) -> str:
        count = self.graded_in_none
        return f"{counted(count, 'more question is', 'more questions are')} graded in no run." if count else ""

    @property
    def coverage_warning(self) -> str:
        if not self.shrinking:
            return ""
        left_out = self.graded_in_any - len(self.questions)
        short = some_of([f"{run.name} ({count:,} graded)" for run, count in self.shrinking])
        is_all = len(self.shrinking) == sum(count < self.graded_in_any for count in self._graded)
        return (
            f"{left_out:,} of the {self.graded_in_any:,} questions graded in some run "
            f"{'is' if left_out == 1 else 'are'} left out, {'' if is_all else 'mostly '}because of {short}."
        )
