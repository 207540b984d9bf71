"""What happened when?"""

import json
import re
from bisect import bisect_left, bisect_right

import streamlit as st

from camebench_core.charts.timeline import timeline_figure
from camebench_core.explore.search import search
from camebench_core.explore.timeline import TurnFilter, clock, lane_kinds, panels, within
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.scope import current_scope

scope = current_scope()
trajectory = scope.trajectory()

with filter_row() as row:
    query = row.search_box("Search all turns", "A word or phrase", resets=["turn"])
    typos = row.switch("Forgive typos", "typos", resets=["turn"])
    chosen = TurnFilter(
        row.choose_several("Partition", "partition", trajectory.partitions, resets=["turn"]),
        row.choose_several("Speaker", "speaker", trajectory.roles, resets=["turn"]),
        row.choose_several("Action", "action", trajectory.actions, resets=["turn"]),
        row.choose_several("Entity", "entity", trajectory.entities, resets=["turn"]),
    )

kinds = lane_kinds(trajectory)
lanes = url.get("lanes") if url.get("lanes") in kinds else kinds[0]
by_time = url.get("axis") == "time" and trajectory.period is not None
zoom = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", url.get("range"))
first, last = (max(1, int(zoom[1])), min(len(trajectory.turns), int(zoom[2]))) if zoom else (1, len(trajectory.turns))
positions = chosen.positions(trajectory)
found = search(trajectory, query, typos=typos)


@st.cache_resource(max_entries=24, show_spinner=False)
def drawn(*settings: object) -> tuple[str | None, bool, int]:
    """The figure for these settings, whether its marks group turns, and how many turns it has no time for."""
    stacked = panels(trajectory, within(positions, first - 1, last - 1), lanes, by_time=by_time, hits=found.hits)
    return (
        json.dumps(timeline_figure(trajectory, stacked)) if stacked[0].marks else None,
        stacked[0].binned,
        stacked[0].undated,
    )


figure, binned, undated = drawn(
    scope.benchmark().fingerprint, trajectory.id, repr(chosen), lanes, by_time, first, last, query, typos
)
opening = found.hits[0] if found.hits else next(iter(within(positions, first - 1, last - 1)), None)


@view.following("turn")
def turns() -> None:
    selected = selected_turn(trajectory, otherwise=opening)
    view.show_template(
        "timeline_turns",
        trajectory=trajectory,
        query=query,
        hits=found.hits,
        hits_before=bisect_left(found.hits, selected or 0),
        hits_through=bisect_right(found.hits, selected or 0),
        cursor=None if selected is None else clock(trajectory)[selected] if by_time else selected + 1,
        transcript=transcript(trajectory, positions, start_at=opening, highlights=Highlights(search=found)),
    )


chart_column, transcript_column = st.columns([11, 9])
with chart_column:
    view.show_template(
        "timeline",
        trajectory=trajectory,
        kinds=kinds,
        lanes=lanes,
        by_time=by_time,
        zoom=(first, last) if zoom else None,
        binned=binned,
        undated=undated,
    )
    if figure:
        view.chart("timeline", figure)
    else:
        view.notice("No turn passes these filters in this range.")
with transcript_column:
    turns()
