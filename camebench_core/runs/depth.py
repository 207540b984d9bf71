"""How much of a recorded ranking counts as retrieved."""

from dataclasses import replace

from camebench_core.formats.entries import Prediction
from camebench_core.model import Trajectory
from camebench_core.problems import Problem
from camebench_core.runs.run import Run

_USUAL_K = 10


def as_retrieved(run: Run) -> Run:
    """LongMemEval's logs rank the whole history, and apply k only in the measures that they record."""
    if run.origin_differs:
        return _without_turn_ids(run)
    depths = run.stated_depths
    if not depths or not any(
        _is_whole(each, run.trajectories[key.trajectory], max(depths)) for key, each in run.predictions.items()
    ):
        return run
    k = max((depth for depth in depths if depth <= _USUAL_K), default=min(depths))
    message = (
        f"{run.name} ranks the whole history, so its first {k} count as retrieved. Its own measures include that k."
    )
    return replace(
        run,
        predictions={key: _first(k, each, run.trajectories[key.trajectory]) for key, each in run.predictions.items()},
        rankings=run.predictions,
        k=k,
        problems=(*run.problems, Problem("info", None, None, message)),
    )


def _is_whole(prediction: Prediction, trajectory: Trajectory, deepest: int) -> bool:
    """A log of turns ranks only the user's, so it is known by reaching every session."""
    ranked = len(prediction.turn_ids or prediction.sessions or prediction.snippets)
    return ranked > deepest or 0 < len(trajectory.partitions) <= len(prediction.sessions or ())


def _first(k: int, prediction: Prediction, trajectory: Trajectory) -> Prediction:
    turn_ids, sessions = (ids and ids[:k] for ids in (prediction.turn_ids, prediction.sessions))
    if turn_ids and sessions:
        turns = filter(None, map(trajectory.turn, turn_ids))
        sessions = tuple(dict.fromkeys(name for turn in turns for name in turn.partitions))
    return replace(prediction, turn_ids=turn_ids, sessions=sessions, snippets=prediction.snippets[:k])


def _without_turn_ids(run: Run) -> Run:
    """Turns are named by their place, which differs between editions of the data, so these ids would mean others."""
    predictions = {key: replace(each, turn_ids=None, sessions=None) for key, each in run.predictions.items()}
    return replace(run, predictions=predictions)
