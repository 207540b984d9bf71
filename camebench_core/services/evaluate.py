"""Grades runs with a grader chosen by name, for the commands and the API."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from camebench_core.files.sources import StrPath
from camebench_core.grading.grades import Grader
from camebench_core.grading.judge.endpoint import Judge, judge_template
from camebench_core.grading.judge.grader import llm_grader
from camebench_core.grading.judge.job import JudgeJob, prompts_of
from camebench_core.grading.judge.migration import convert_verdicts
from camebench_core.grading.offline import check_gradable, offline_grader
from camebench_core.llm.endpoint import configured_url
from camebench_core.llm.served import identify
from camebench_core.problems import InputError, Progress, no_progress
from camebench_core.results.evaluation import Evaluation, retrieval_of
from camebench_core.retrieval.measures import MEASURES, SCORE, default_measure, only_retrieves, records_retrieval
from camebench_core.runs.run import Run
from camebench_core.services.workspace import Workspace

GRADERS = ("auto", "recorded", "fuzzy", "llm")
MEASURE_NAMES = (SCORE, *MEASURES)


def evaluate(
    runs: Sequence[Run],
    grader: str,
    model: str,
    progress: Progress = no_progress,
    announce: Callable[[str], None] | None = None,
    *,
    measure: str | None = None,
    k: int | None = None,
    judge_prompt: StrPath | None = None,
) -> list[Evaluation]:
    """All runs get the same grader, or the same measure of retrieval: by default if one of them only retrieves.

    Only the LLM judge touches the workspace; `announce` is told what it will cost.
    """
    if grader not in GRADERS:
        raise ValueError(f"grader must be one of {GRADERS}")
    if measure not in (None, *MEASURE_NAMES):
        raise ValueError(f"measure must be one of {MEASURE_NAMES}")
    if k is not None and k < 1:
        raise ValueError("k must be at least 1")
    if judge_prompt and grader != "llm":
        raise InputError("The judge's prompt is for the grader llm, which is not the one chosen.")
    if measure is None and grader != "recorded" and (all if grader != "auto" else any)(map(only_retrieves, runs)):
        measure = default_measure(runs).id if all(map(records_retrieval, runs)) else None
    if measure and measure != SCORE:
        return [retrieval_of(run, MEASURES[measure], k) for run in runs]
    if grader != "llm":
        return [Evaluation(run, offline_grader(grader, *runs), k) for run in runs]
    check_gradable(*runs)
    template = judge_template(judge_prompt) if judge_prompt else None
    judge = identify(replace(Judge.at(configured_url(), model), template=template), Workspace().replies)
    return [Evaluation(run, _judge(run, judge, progress, announce or partial(progress, 0)), k) for run in runs]


def of_answers(evaluation: Evaluation) -> Evaluation:
    """A row's `f1` is its answer's unless a measure was asked for, so that no program takes a recall for a score."""
    run = evaluation.run
    return Evaluation(run, offline_grader("auto", run), evaluation.k) if evaluation.retrieval else evaluation


def _judge(run: Run, judge: Judge, progress: Progress, announce: Callable[[str], None]) -> Grader:
    workspace = Workspace()
    convert_verdicts(run, workspace.verdicts)
    job = JudgeJob(f"Judging {run.name}", [prompts_of(run)], judge, workspace.verdicts)
    if job.requests:
        workspace.database.check_writable()
    job.complete(progress, announce)
    return llm_grader(run, judge, workspace.verdicts)
