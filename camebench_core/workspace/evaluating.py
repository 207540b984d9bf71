"""Grades runs with a grader chosen by name, for the commands and the API."""

import os
from collections.abc import Sequence

from camebench_core.grading.grades import Grader
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import llm_grader
from camebench_core.grading.judge.job import JudgeJob
from camebench_core.grading.offline import offline_grader
from camebench_core.llm.endpoint import configured_url
from camebench_core.problems import Progress, counted, no_progress
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.run import Run
from camebench_core.workspace.store import Workspace

GRADERS = ("auto", "recorded", "fuzzy", "llm")


def evaluate(runs: Sequence[Run], grader: str, model: str, progress: Progress = no_progress) -> list[Evaluation]:
    """All runs get the same grader. Only the LLM judge touches the workspace, for its verdicts."""
    if grader not in GRADERS:
        raise ValueError(f"grader must be one of {GRADERS}")
    return [
        Evaluation(run, _judge(run, model, progress) if grader == "llm" else offline_grader(grader, *runs))
        for run in runs
    ]


def _judge(run: Run, model: str, progress: Progress) -> Grader:
    judge, workspace = Judge.at(configured_url(), model), Workspace()
    job = JudgeJob(run, judge, workspace.verdicts)
    if job.requests:
        workspace.check_writable()
        doing = (
            f"Judging {run.name}: {counted(job.requests, 'request')} to {judge.host}, "
            f"{job.stored:,} verdicts already stored"
        )
        progress(0, doing)
        job.start(os.environ.get("OPENAI_API_KEY", ""))
        try:
            while not job.wait(0.2):
                progress(len(job.finished) / job.requests, doing)
        except KeyboardInterrupt:
            job.cancel()
            progress(0, "Stopping. Replies on their way are still stored; interrupt again to drop them")
            job.wait()
            raise
        if job.refusal:
            raise job.refusal
    return llm_grader(run, judge, workspace.verdicts)
