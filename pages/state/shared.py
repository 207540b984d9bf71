"""What all of the app's tabs share. Which part of it a tab shows is in that tab's URL alone."""

from dataclasses import dataclass, field

import streamlit as st

from camebench_core.grading.judge.job import JudgeJob
from camebench_core.workspace.benchmark_catalog import BenchmarkCatalog
from camebench_core.workspace.launch import Launch
from camebench_core.workspace.run_catalog import RunCatalog
from camebench_core.workspace.store import Workspace


@dataclass(frozen=True)
class Shared:
    workspace: Workspace
    benchmarks: BenchmarkCatalog
    runs: RunCatalog
    judge_jobs: dict[str, JudgeJob] = field(default_factory=dict)
    """By run id, so that a job can still be watched and cancelled after a reload."""


@st.cache_resource(show_spinner=False)
def shared() -> Shared:
    workspace, launch = Workspace(), Launch.from_environment()
    return Shared(workspace, BenchmarkCatalog(workspace, launch.data), RunCatalog(workspace, launch.runs))
