"""What the URL selects: data, trajectory, runs and grader. A page that needs what isn't there ends by saying so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.run_scores import RunScores
from camebench_core.model import Benchmark, Trajectory
from camebench_core.results.evaluation import Evaluation, retrieval_of
from camebench_core.retrieval.measures import MEASURES, Measure, default_measure, only_retrieves, records_retrieval
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.run import Run
from camebench_core.workspace.runs import RunInfo
from pages.render import view
from pages.state import url
from pages.state.page_table import Page
from pages.state.shared import shared


@dataclass
class Scope:
    data_id: str
    loaded: Benchmark | None = None
    trajectory_id: str = ""
    listed_runs: dict[str, RunInfo] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    """The ids of the `run` and the `baseline`."""
    runs: dict[str, Run] = field(default_factory=dict)
    graded: dict[str, dict[str, Evaluation]] = field(default_factory=dict)
    grader_id: str = ""
    faults: dict[str, str] = field(default_factory=dict)
    """Why the `data`, the `run` or the `baseline` can't be shown."""
    doubts: dict[str, Ambiguous] = field(default_factory=dict)

    def benchmark(self) -> Benchmark:
        if self.loaded is None:
            view.dead_end(self.faults["data"], ("Open data on the Overview page", "./"))
        return self.loaded

    def trajectory(self) -> Trajectory:
        """The selected trajectory, which has turns."""
        benchmark = self.benchmark()
        trajectory = benchmark.trajectories.get(self.trajectory_id)
        if trajectory is None or not trajectory.turns:
            message = (
                f"{benchmark.name} doesn't hold the turns of “{self.trajectory_id}”. Open the data that does, "
                "or choose another trajectory."
            )
            view.dead_end(message, ("Open data on the Overview page", view.to("", trajectory=None)))
        return trajectory

    def evaluation(self, role: str = "run") -> Evaluation:
        self.benchmark()
        if role in self.doubts:
            view.dead_end(self.faults[role], ("Choose its reading", view.to("runs", run=self.ids[role], baseline=None)))
        if role not in self.graded:
            info = self.listed_runs.get(self.ids.get(role, ""))
            ways = []
            if info and info.benchmark_id in shared().benchmarks.names().keys() - {self.data_id}:
                own_data = view.to("runs", data=info.benchmark_id, trajectory=None)
                ways.append((f"Show it with {info.benchmark_name}", own_data))
            upload = ("Upload a run on the Runs page", view.to("runs", run=None, baseline=None, grader=None))
            view.dead_end(self.faults[role], *ways, upload)
        return self.graded[role][self.grader_id]

    def measured(self, role: str = "run") -> Evaluation:
        """Under the chosen measure of retrieval, if there is one. Reviews and judges are about `evaluation`."""
        graded, measure = self.evaluation(role), chosen_measure(self.runs.values())
        if url.get("suspect") or url.get("audit"):  # these queues hold verdicts on answers
            return graded
        return retrieval_of(graded.run, measure, chosen_k()) if measure else graded

    def other_gradings(self) -> list[Evaluation]:
        """The run under its other graders."""
        return [each for grader, each in self.graded["run"].items() if grader != self.grader_id]

    def graders(self) -> dict[str, str]:
        """The label of each that all the selected runs have scores from."""
        graded = list(self.graded.values())
        first = graded[0] if graded else {}
        return {key: each.grader.label for key, each in first.items() if all(key in other for other in graded)}

    def trajectories(self, page: Page) -> Mapping[str, Trajectory]:
        """Those that a page can show."""
        source = self.runs.get("run") if "run" in page.selects else self.loaded
        return source.trajectories if source else {}

    def read(self, info: RunInfo) -> Run:
        return shared().runs.get(info, self.benchmark())

    def all_scores(self) -> list[tuple[RunInfo, RunScores | str]]:
        with view.progress_bar() as progress:
            return shared().runs.all_scores(self.benchmark(), progress)

    def scored_runs(self) -> list[ScoredRun]:
        with view.progress_bar() as progress:
            return shared().runs.scored_runs(self.benchmark(), progress)

    def kept_with_other_data(self) -> tuple[str, ...]:
        """A run that stands alone stays selected when the data changes, since that is how it gains its turns."""
        selected = url.links().scope.get("run")
        if not selected or any(each.turns for run in self.runs.values() for each in run.trajectories.values()):
            return ()
        info = shared().runs.listed(self.data_id).get(selected[0])
        return ("run", "question") if info and info.benchmark_id is None else ()

    @property
    def run_id(self) -> str:
        return self.ids["run"]


def current_scope() -> Scope:
    scope: Scope = st.session_state["scope"]
    return scope


def chosen_k() -> int | None:
    given = url.get("k")
    return (int(given) or None) if given.isdecimal() and len(given) < 9 else None


def chosen_measure(runs: Collection[Run]) -> Measure | None:
    """None for the score of the answers."""
    if not runs or not all(map(records_retrieval, runs)):
        return None
    return MEASURES.get(url.get("measure")) or (default_measure(runs) if any(map(only_retrieves, runs)) else None)
