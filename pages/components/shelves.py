"""What all of the app's tabs share. Which part of it a tab shows is in that tab's URL alone."""

from dataclasses import dataclass, field

import streamlit as st

from camebench_core.grading.judge.job import JudgeJob
from camebench_core.workspace.benchmarks import BenchmarkShelf
from camebench_core.workspace.launch import Launch
from camebench_core.workspace.runs import RunShelf
from camebench_core.workspace.store import Workspace


@dataclass(frozen=True)
class Shelves:
    workspace: Workspace
    benchmarks: BenchmarkShelf
    runs: RunShelf
    judge_jobs: dict[str, JudgeJob] = field(default_factory=dict)
    """By run id, so that a job can still be watched and cancelled after a reload."""


@st.cache_resource(show_spinner=False)
def shelves() -> Shelves:
    workspace, launch = Workspace(), Launch.from_environment()
    return Shelves(workspace, BenchmarkShelf(workspace, launch.data), RunShelf(workspace, launch.runs))
