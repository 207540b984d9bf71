"""What happened when?"""

import re

import streamlit as st
from markupsafe import Markup

from camebench_core.charts.lanes import LaneChart
from camebench_core.charts.timeline import timeline_chart
from camebench_core.explore.search import search
from camebench_core.explore.timeline import TurnFilter, among, clock, lane_kinds, panels, stepper, within
from pages.panels.beliefs import notes_on_turn, system_lanes
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.lanes import drawn, lane_downloads
from pages.render.marking import Highlights
from pages.state import url
from pages.state.memo import recent
from pages.state.scope import current_scope

scope = current_scope()
trajectory = scope.trajectory()

with filter_row("turn") as row:
    query = row.search_box("Search all turns", "A word or phrase")
    typos = row.switch("Forgive typos", "typos")
    chosen = TurnFilter(
        row.choose_several("Partition", "partition", trajectory.partitions),
        row.choose_several("Speaker", "speaker", trajectory.roles),
        row.choose_several("Action", "action", trajectory.actions),
        row.choose_several("Entity", "entity", trajectory.entities),
    )

system = system_lanes(scope, trajectory)
kinds = lane_kinds(trajectory)
lanes = next(kind for kind in (url.get("lanes"), system.kind, kinds[0]) if kind in kinds)
by_time = url.get("axis") == "time" and trajectory.period is not None
zoom = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", url.get("range"))
first, last = sorted(map(int, zoom.groups())) if zoom else (1, len(trajectory.turns))
if first > len(trajectory.turns) or not last:
    shown = "its one turn is" if len(trajectory.turns) == 1 else f"all {len(trajectory.turns):,} are"
    view.notice(f"{trajectory.id} has no turns {first:,} to {last:,}, so {shown} shown.")
    zoom, first, last = None, 1, len(trajectory.turns)
first, last = max(1, first), min(len(trajectory.turns), last)
about = (scope.benchmark().fingerprint, trajectory.id, chosen)
positions = recent(about, lambda: chosen.positions(trajectory))
in_view = within(positions, first - 1, last - 1)

found = search(trajectory, query, typos=typos)
hits, hits_outside = among(found.hits, in_view)
near_hits = 0 if hits or typos else len(among(search(trajectory, query, typos=True).hits, in_view)[0])
disagreements = among(sorted(system.believed.disagreeing), in_view)[0] if system.believed else []
opening = next(iter(hits or disagreements or in_view), None)


def draw() -> tuple[LaneChart | None, Markup, bool, int]:
    """The chart and its SVG, whether its marks group turns, and how many turns it has no time for."""
    stacked = panels(trajectory, in_view, lanes, by_time=by_time, hits=hits, believed=system.believed)
    title = system.believed.title if system.believed else ""
    chart = timeline_chart(trajectory, stacked, title) if stacked[0].marks else None
    return chart, drawn(chart) if chart else Markup(), stacked[0].binned, stacked[0].undated


settings = (lanes, by_time, first, last, query, typos, system.kind, system.run_id, system.run_name)
chart, svg, binned, undated = recent((*about, *settings), draw)


@view.following("turn")
def turns() -> None:
    selected = selected_turn(trajectory, otherwise=opening)
    run = scope.runs["run"] if system.believed else None
    view.show_template(
        "timeline_turns",
        trajectory=trajectory,
        query=query,
        hits=stepper(hits, selected),
        hits_outside=hits_outside,
        near_hits=near_hits,
        disagreements=stepper(disagreements, selected),
        notes=notes_on_turn(run, trajectory, selected) if run and selected is not None else None,
        cursor=None if selected is None else clock(trajectory)[selected] if by_time else selected + 1,
        transcript=transcript(trajectory, positions, start_at=opening, highlights=Highlights(search=found)),
    )


with st.container(horizontal=True, key="split"):
    view.show_template(
        "timeline",
        trajectory=trajectory,
        kinds=kinds,
        lanes=lanes,
        by_time=by_time,
        zoom=(first, last) if zoom else None,
        chart=chart and lane_downloads("timeline", chart) + svg,
        binned=binned,
        undated=undated,
        system=system,
        disagreements=len(disagreements),
    )
    turns()
