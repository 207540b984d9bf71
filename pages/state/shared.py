"""What all of the app's tabs share. Which part of it a tab shows is in that tab's URL alone."""

from dataclasses import dataclass, field

import streamlit as st

from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.jobs import Jobs
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.launch import Launch
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.workspace.store import Workspace


@dataclass(frozen=True)
class Shared:
    workspace: Workspace
    benchmarks: BenchmarkCatalog
    runs: RunCatalog
    jobs: Jobs = field(default_factory=Jobs)
    endpoints: dict[tuple[str, str], Endpoint] = field(default_factory=dict)
    """Who was last asked, by role and run id. An empty id stands for any run."""


@st.cache_resource(show_spinner=False)
def shared() -> Shared:
    workspace, launch = Workspace(), Launch.from_environment()
    return Shared(workspace, BenchmarkCatalog(workspace, launch.data), RunCatalog(workspace, launch.runs))
