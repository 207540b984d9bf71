"""The transcript: a window of turns around the selected one."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup

from camebench_core.explore.evidence import questions_by_turn
from camebench_core.explore.references import introductions
from camebench_core.explore.search import find_turn
from camebench_core.model import Trajectory
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url

_BEFORE, _AFTER = 4, 16
_SCREENFUL, _TURN_FRAME, _FOLDED_TURN = 2600, 150, 400
"""In characters."""


def selected_turn(trajectory: Trajectory, parameter: str = "turn", *, otherwise: int | None = None) -> int | None:
    linked = find_turn(trajectory, url.get(parameter))
    return otherwise if linked is None else linked


def transcript(
    trajectory: Trajectory,
    positions: Sequence[int] | None = None,
    *,
    start_at: int | None = None,
    highlights: Highlights | None = None,
    parameter: str = "turn",
    title: str = "",
    share: float = 1,
) -> Markup:
    """Shows these turns, or all. Opens at the URL's turn, else at `start_at`, even if that turn is filtered out.

    `share` is about how much of the window's height it gets.
    """
    positions = range(len(trajectory.turns)) if positions is None else positions
    linked = selected_turn(trajectory, parameter)
    selected = start_at if linked is None else linked
    at = bisect_left(positions, selected or 0)
    first = max(0, at - _BEFORE)
    window = list(positions[first : at + _AFTER])
    outside = selected is not None and selected not in window
    if selected is not None and outside:
        window = sorted([*window, selected])

    return view.render(
        "transcript",
        trajectory=trajectory,
        rows=[(index, trajectory.turns[index], introductions(trajectory, index)) for index in window],
        selected=selected,
        in_sight=_in_sight(trajectory, window, selected, share),
        outside=outside,
        unknown=url.get(parameter) if linked is None else "",
        total=len(positions),
        earlier=positions[max(0, at - _AFTER)] if at else None,
        later=positions[at + _AFTER] if at + _AFTER < len(positions) else None,
        highlights=highlights or Highlights(),
        questions=questions_by_turn(trajectory),
        parameter=parameter,
        title=title,
    )


def _in_sight(trajectory: Trajectory, window: list[int], selected: int | None, share: float) -> list[int]:
    """About the turns that fill the pane when it opens at the selected one. They are painted first."""
    at = 0 if selected is None else window.index(selected)
    sizes = accumulate(_TURN_FRAME + min(len(trajectory.turns[index].utf8), _FOLDED_TURN) for index in window[at:])
    filling = sum(size < _SCREENFUL * share for size in sizes) + 1
    return window[max(0, at - 1) : at + filling] if at + filling <= len(window) else window
