"""A run's own segments or entities, as lanes under the timeline's true ones, and its notes on one turn."""

from dataclasses import dataclass

from markupsafe import Markup

from camebench_core.diagnosis.notes.beliefs import belief_in, belief_lanes, beliefs
from camebench_core.explore.timeline import Believed
from camebench_core.model import Trajectory
from camebench_core.runs.run import Run
from camebench_core.services.benchmark_catalog import DEMO_ID
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared

_KINDS = {"segment": "segments", "entity": "entities"}
_DEMO_RUN = "demo-notetaker"


@dataclass(frozen=True)
class SystemLanes:
    offered: dict[str, str]
    """The kinds that can be chosen, with their titles."""
    run_id: str = ""
    run_name: str = ""
    kind: str = ""
    believed: Believed | None = None
    lack: str = ""
    """Why the chosen kind can't be shown."""


def system_lanes(scope: Scope, trajectory: Trajectory) -> SystemLanes:
    """The shell reads the run only once a kind is chosen, so that the plain timeline never waits for one."""
    kind, run = url.get("beliefs"), scope.runs.get("run")
    if kind not in _KINDS:
        run_id = url.get("run") or (_DEMO_RUN if scope.data_id == DEMO_ID else "")
        return SystemLanes(_KINDS if run_id or shared().runs.listed(scope.data_id) else {}, run_id)
    if run is None:
        return SystemLanes(_KINDS, kind=kind, lack=explained(scope.faults["run"]))
    found = belief_lanes(run, trajectory)
    if found is None or kind not in found.lanes:
        lack = f"The notes of {run.name} on {trajectory.id} name no {_KINDS[kind]}. Choose another run in the sidebar."
        return SystemLanes(_KINDS, scope.run_id, run.name, kind, lack=lack)
    believed = Believed(f"The {_KINDS[kind]} of {run.name}", found.lanes[kind], found.disagreeing.get(kind, ()))
    return SystemLanes(_KINDS, scope.run_id, run.name, kind, believed)


def notes_on_turn(run: Run, trajectory: Trajectory, position: int) -> Markup:
    own = beliefs(run)[trajectory.id]
    notes = sorted(own.memory.on_turn.get(position, ()), key=lambda note: len(note.turns))
    noted = [belief_in(trajectory, note) for note in notes]
    return view.render("turn_notes", run=run, own=own, position=position, noted=noted)
