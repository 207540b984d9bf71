"""Draws the two panels that depend on where the app listens, for `AppTest`, which opens no socket."""

from camebench_core.workspace.runs import RunInfo
from pages.panels.models import judge_run
from pages.panels.open_data import open_data_panel
from pages.state.scope import Scope
from tests.support.builders import benchmark_of, run_of

open_data_panel(Scope("demo"))
judge_run(RunInfo("run", "run"), run_of([{"id": "hotel", "prediction": "A"}], benchmark_of()))
