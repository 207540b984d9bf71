"""Grades runs with a grader chosen by name, for the commands and the API."""

from collections.abc import Callable, Sequence
from functools import partial

from camebench_core.grading.grades import Grader
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import llm_grader
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.grading.judge.judging import prompts_of
from camebench_core.grading.offline import OFFLINE, offline_grader
from camebench_core.llm.endpoint import configured_url
from camebench_core.problems import Progress, no_progress
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.run import Run
from camebench_core.services.migration.verdicts import convert_verdicts
from camebench_core.workspace.store import Workspace

GRADERS = ("auto", *(grader.kind for grader in OFFLINE), "llm")


def evaluate(
    runs: Sequence[Run],
    grader: str,
    model: str,
    progress: Progress = no_progress,
    announce: Callable[[str], None] | None = None,
) -> list[Evaluation]:
    """All runs get the same grader. Only the LLM judge touches the workspace; `announce` is told what it will cost."""
    if grader not in GRADERS:
        raise ValueError(f"grader must be one of {GRADERS}")
    announce = announce or partial(progress, 0)
    return [
        Evaluation(run, _judge(run, model, progress, announce) if grader == "llm" else offline_grader(grader, *runs))
        for run in runs
    ]


def _judge(run: Run, model: str, progress: Progress, announce: Callable[[str], None]) -> Grader:
    judge, workspace = Judge.at(configured_url(), model), Workspace()
    convert_verdicts(run, workspace)
    job = JudgeJob([prompts_of(run)], judge, workspace.verdicts)
    if job.requests:
        workspace.check_writable()
    job.complete(f"Judging {run.name}", progress, announce)
    return llm_grader(run, judge, workspace.verdicts)
