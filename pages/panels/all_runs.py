"""The table of all runs on the Runs page."""

from markupsafe import Markup

from camebench_core.experiments.run_scores import RunScores
from camebench_core.services.score_catalog import IN_DOUBT
from camebench_core.workspace.runs import RunInfo
from pages.render import view
from pages.state.scope import Scope
from pages.state.shared import shared


def all_run_scores(scope: Scope) -> list[tuple[RunInfo, RunScores | str]]:
    with view.progress_bar() as progress:
        return shared().runs.all_scores(scope.data_id, scope.benchmark(), progress)


def all_runs(scope: Scope) -> Markup:
    """Those about this data come first."""
    all_scores = all_run_scores(scope)
    all_scores.sort(key=lambda pair: 2 if isinstance(pair[1], str) else not pair[1].questions.has_turns)
    selected = scope.ids.get("run")
    own = next((run_scores for info, run_scores in all_scores if info.id == selected), None)
    return view.render(
        "all_runs",
        all_scores=all_scores,
        selected=selected,
        own=own if isinstance(own, RunScores) else None,
        data_id=scope.data_id,
        in_doubt=IN_DOUBT,
        data_names=shared().benchmarks.names(),
    )
