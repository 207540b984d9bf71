"""A run's notes on one turn, for the timeline."""

from markupsafe import Markup

from camebench_core.diagnosis.notes.beliefs import belief_in, beliefs
from camebench_core.model import Trajectory
from camebench_core.runs.run import Run
from pages.render import view
from pages.render.marking import Highlights


def notes_on_turn(run: Run, trajectory: Trajectory, position: int) -> Markup:
    own = beliefs(run)[trajectory.id]
    notes = sorted(own.memory.on_turn.get(position, ()), key=lambda note: len(note.turns))
    return view.render(
        "turn_notes",
        run=run,
        own=own,
        position=position,
        noted=[belief_in(trajectory, note) for note in notes],
        highlights=lambda belief: Highlights(belief.true_entities, [belief.wrong_entity or ""]),
    )
