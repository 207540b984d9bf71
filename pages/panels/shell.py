"""Navigation and the sidebar, around whichever page the URL names."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from camebench_core.model import Trajectory
from camebench_core.retrieval.measures import default_measure, only_retrieves, records_retrieval
from pages.panels.controls import Controls
from pages.panels.jobs import job_panel
from pages.render import view
from pages.state import url
from pages.state.memo import per_tab
from pages.state.page_table import PAGES
from pages.state.scope import Scope, chosen_measure, resolve_scope
from pages.state.shared import shared

_KEPT_ACROSS_TRAJECTORIES = (*url.SCOPE, "view", "axis", "beliefs")


def run_app() -> None:
    script = st.navigation(per_tab("scripts", _scripts), position="hidden")
    path = script.url_path
    st.set_page_config(f"{PAGES[path].title} · CAME-Bench Explorer", view.asset("icon.svg"), "wide", 216)
    st.html(f"<style>{view.styles()}</style>")
    scope = resolve_scope(PAGES[path])
    # Links leave the grader out for as long as it is the default.
    is_named = url.get("grader") or scope.grader_id != next(iter(scope.graders()), "")
    grader = (scope.grader_id or url.get("grader")) if is_named else ""
    url.resolve(path, data=scope.data_id, trajectory=scope.trajectory_id, grader=grader, **scope.ids)

    with st.sidebar:
        _sidebar(path, scope)
    st.html(view.render("title", page=PAGES[path]))
    job_panel()
    with view.showing_errors():
        script.run()


def _scripts() -> list[StreamlitPage]:
    folder = Path(__file__).resolve().parents[1]
    return [
        st.Page(folder / f"{page.title.lower()}.py", title=page.title, url_path=path or None, default=not path)
        for path, page in PAGES.items()
    ]


def _describe(trajectory: Trajectory) -> str:
    if len(trajectory.questions) == 1 and trajectory.questions[0].text:  # its question says more than its id
        return f"{trajectory.id} · {trajectory.questions[0].text[:70]}"
    domain, turns = (trajectory.domain or "").partition("_")[0], len(trajectory.turn_ids)
    return " · ".join(filter(None, (trajectory.id, domain, f"{turns:,}" if turns else "")))


def _sidebar(path: str, scope: Scope) -> None:
    page = PAGES[path]
    choices = Controls()
    choices.choose("Data", "data", shared().benchmarks.names(), scope.data_id, keep=scope.kept_with_other_data())
    if scope.listed_runs:
        names = {key: info.name for key, info in scope.listed_runs.items()}
        if "baseline" in page.selects:
            choices.choose("Baseline", "baseline", names, scope.ids.get("baseline", ""), resets=("page", "swapped"))
        resets = ("question", "page", "within", "swapped", *(("trajectory", "turn") if "run" in page.selects else ()))
        choices.choose("Run", "run", names, scope.ids.get("run", ""), resets=resets)
        runs = list(scope.runs.values()) if "run" in page.selects and path != "memory" else []
        measure = chosen_measure(runs) or (default_measure(runs) if runs and path == "retrieval" else None)
        if runs and all(map(records_retrieval, runs)):
            has_answers = path != "retrieval" and not any(map(only_retrieves, runs))
            choices.choose_measure(measure, has_answers=has_answers, stated_k=runs[0].k)
        if "run" in page.selects and not measure and len(graders := scope.graders()) > 1:
            choices.choose("Grader", "grader", graders, scope.grader_id, resets=("page", "disagree"))
    trajectories = scope.trajectories(page)
    if "trajectory" in page.selects and trajectories:
        described = {name: _describe(trajectory) for name, trajectory in trajectories.items()}
        choices.choose("Trajectory", "trajectory", described, scope.trajectory_id, keep=_KEPT_ACROSS_TRAJECTORIES)
    view.show_template(
        "navigation",
        pages=PAGES,
        current=path,
        destinations=_destinations(scope),
        controls=choices.added,
        grader=next((each[scope.grader_id].grader for each in scope.graded.values() if scope.grader_id in each), None),
        synthetic=any(trajectory.synthetic for trajectory in trajectories.values()),
    )


def _destinations(scope: Scope) -> dict[str, str]:
    """Each page as it was last left for this data, trajectory or run, so that filters survive a visit elsewhere."""
    links = url.links()
    benchmark = scope.loaded
    if benchmark is None:
        return {path: url.href(path, {}) for path in PAGES}
    defaults = {"trajectory": [next(iter(benchmark.trajectories))]}
    destinations = {}
    for path, page in PAGES.items():
        query = dict(links.scope)
        if page.compares_runs and query.pop("swapped", None) == query.get("baseline", ()):
            query["run"], query["baseline"] = query["baseline"], query.get("run", [])
        if scope.trajectory_id not in (scope.trajectories(page) if "run" in page.selects else benchmark.trajectories):
            query.pop("trajectory", None)
        destinations[path] = url.href(path, query | url.last_seen().get(url.place(path, defaults | query), {}))
    return destinations
