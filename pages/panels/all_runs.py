"""The table of all runs on the Runs page."""

from markupsafe import Markup

from camebench_core.results.sheets import Sheet
from camebench_core.workspace.kept_runs import RunInfo
from pages.render import view
from pages.state.scope import Scope
from pages.state.shared import shared


def run_sheets(scope: Scope) -> list[tuple[RunInfo, Sheet | str]]:
    with view.progress_bar() as progress:
        return shared().runs.sheets(scope.data_id, scope.benchmark(), progress)


def all_runs(scope: Scope) -> Markup:
    """Those about this data come first."""
    sheets = run_sheets(scope)
    sheets.sort(key=lambda pair: 2 if isinstance(pair[1], str) else not pair[1].questions.has_turns)
    selected = scope.ids.get("run")
    return view.render(
        "all_runs",
        sheets=sheets,
        selected=selected,
        own=next((sheet for info, sheet in sheets if info.id == selected and isinstance(sheet, Sheet)), None),
        data_id=scope.data_id,
        data_names=shared().benchmarks.names(),
    )
