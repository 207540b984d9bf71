"""What the URL selects: data, trajectory, runs and grader. A page that needs what isn't there ends by saying so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import streamlit as st

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.run_scores import RunScores
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Progress
from camebench_core.results.evaluation import Evaluation, retrieval_of
from camebench_core.retrieval.measures import MEASURES, Measure, default_measure, only_retrieves, records_retrieval
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.run import Run
from camebench_core.services.launch import Launch
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo
from pages.render import view
from pages.render.remedies import explained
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
    faults: dict[str, InputError] = field(default_factory=dict)
    """Why the `data`, the `run` or the `baseline` can't be shown."""

    def benchmark(self) -> Benchmark:
        if self.loaded is None:
            view.dead_end(explained(self.faults["data"]), ("Open data on the Overview page", "./"))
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
        if fault := self.faults.get(role):
            if isinstance(fault, Ambiguous):
                view.dead_end(
                    explained(fault), ("Choose its reading", view.to("runs", run=self.ids[role], baseline=None))
                )
            info = self.listed_runs.get(self.ids.get(role, ""))
            ways = []
            if info and info.benchmark_id in shared().benchmarks.names().keys() - {self.data_id}:
                own_data = view.to("runs", data=info.benchmark_id, trajectory=None)
                ways.append((f"Show it with {info.benchmark_name}", own_data))
            upload = ("Upload a run on the Runs page", view.to("runs", run=None, baseline=None, grader=None))
            view.dead_end(explained(fault), *ways, upload)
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


def resolve_scope(page: Page) -> Scope:
    scope = st.session_state["scope"] = Scope(url.get("data"))
    try:
        shared().workspace.benchmarks.listed()
    except WorkspaceError as error:
        view.notice(f"{error} Until then nothing can be kept.", "error")
    try:
        with view.progress_bar() as progress:
            default = _default_data(progress)
            scope.data_id = scope.data_id or default
            scope.loaded = shared().benchmarks.get(scope.data_id, progress)
    except InputError as error:
        scope.faults["data"] = error
        return scope
    if "run" in page.selects or (page.shows_run_with and url.get(page.shows_run_with)):
        _resolve_runs(scope, ["run", "baseline"] if "baseline" in page.selects else ["run"])
    shared().benchmarks.last_used.note(scope.data_id, scope.run_id if "run" in scope.graded else "")
    choices = scope.trajectories(page)
    scope.trajectory_id = url.get("trajectory") or (next(iter(choices), "") if "trajectory" in page.selects else "")
    return scope


def _default_data(progress: Progress) -> str:
    """What was used last when this tab opened: another tab's choice doesn't move it."""
    catalog, default = shared().benchmarks, st.session_state.get("default-data")
    if default is None or (not url.get("data") and default not in catalog.names()):
        default = st.session_state["default-data"] = catalog.default_id(progress)
    return str(default)


def _default_run(scope: Scope, role: str) -> str:
    """The run that was shown last when this tab first asked, unless the app was started with runs."""
    if role == "run" and not Launch.from_environment().runs:
        last = shared().benchmarks.last_used.choice(scope.data_id)
        last = st.session_state.setdefault(f"default-run-{scope.data_id}", last)
        if last in scope.listed_runs:
            return str(last)
    with view.progress_bar() as progress:
        beside = scope.listed_runs.get(scope.ids.get("run", ""))
        return shared().runs.default_id(scope.benchmark(), beside, progress) or ""


def _read_run(scope: Scope, role: str, run_id: str) -> None:
    if not run_id and role == "run":
        raise InputError(f"There is no run yet for {scope.benchmark().name}.")
    if not run_id:
        raise InputError("A comparison needs a second run of the same questions.")
    scope.ids[role] = run_id
    if run_id not in scope.listed_runs:
        advice = "Upload the same files, and the link will work."
        raise InputError(f"This link is about the run “{run_id}”, which isn't loaded here.", advice=advice)
    with view.waiting("Reading the run", scope.data_id, run_id):
        scope.runs[role] = scope.read(scope.listed_runs[run_id])
        scope.graded[role] = shared().runs.evaluations(scope.runs[role])


def _resolve_runs(scope: Scope, roles: list[str]) -> None:
    scope.listed_runs = shared().runs.listed(scope.data_id)
    for role in roles:
        run_id = url.get(role) or _default_run(scope, role)
        try:
            _read_run(scope, role, run_id)
        except InputError as error:
            scope.faults[role] = error
    graders, last = scope.graders(), shared().last_graders
    # A link that names a run and no grader means the default grader.
    wanted = url.get("grader") or ("" if url.get("run") else last.choice(scope.ids.get("run", "")))
    scope.grader_id = wanted if wanted in graders else next(iter(graders), "")
    if len(graders) > 1:
        last.note(scope.ids["run"], scope.grader_id)
