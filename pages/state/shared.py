"""What all of the app's tabs share. Which part of it a tab shows is in that tab's URL alone."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import streamlit as st

from camebench_core.llm.job import Job, JobQueue
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.launch import Launch
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.last_used import LastUsed
from pages.state.url import Links


@dataclass(frozen=True)
class Shared:
    workspace: Workspace
    benchmarks: BenchmarkCatalog
    runs: RunCatalog
    last_graders: LastUsed
    jobs: JobQueue = field(default_factory=JobQueue)
    job_links: WeakKeyDictionary[Job, Links] = field(default_factory=WeakKeyDictionary)
    """The page on which each job was started."""


@st.cache_resource(show_spinner=False)
def shared() -> Shared:
    workspace, launch = Workspace(), Launch.from_environment()
    benchmarks, runs = BenchmarkCatalog(workspace, launch.data), RunCatalog(workspace, launch.runs)
    return Shared(workspace, benchmarks, runs, LastUsed(workspace.home / "last-graders.json"))
