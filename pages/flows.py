"""Which action follows which, and on which entity?"""

import streamlit as st

from camebench_core.charts.entities import entity_chart
from camebench_core.charts.flows import sankey_figure
from camebench_core.domains.travel import is_decision
from camebench_core.explore.flows import positions_of, selection, turns_behind
from pages.panels.controls import filter_row
from pages.panels.transcript import transcript
from pages.render import view
from pages.render.lanes import drawn, lane_downloads
from pages.render.marking import Highlights
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import current_scope

VIEWS = {"actions": "Action → next action", "objects": "Action → object", "lives": "Each entity over time"}
MOST_LISTED_STEPS = 200

trajectory = current_scope().trajectory()
if not trajectory.actions:
    view.dead_end(
        "This data has no action labels, so there are no flows to count.",
        ("Read and search it on the Timeline page", view.to("timeline")),
        ("Compare two partitions", view.to("partitions")),
        ("See each question's evidence", view.to("questions")),
    )

with filter_row("turn", "page") as row:
    partition = row.choose("Partition", "partition", list(trajectory.partitions), width=200)
    speaker = row.choose("Speaker", "speaker", list(trajectory.roles), width=200)
    resets = ["turn", "page", "from", "to", "view"]
    entity = row.choose("Entity", "entity", list(trajectory.entities), resets=resets, width=300)

shown = url.get("view") if url.get("view") in VIEWS else "lives" if entity else "actions"
selected = selection(trajectory, partition, speaker)
source, target = url.get("from"), url.get("to")
flows = selected.object_flows if shown == "objects" else selected.action_flows if shown == "actions" else {}
histories = selected.histories if shown == "lives" or entity else {}
history = histories.get(entity, [])
page = paged(list(histories), 20, list(histories).index(entity) if history else None)

if flows and (source or target):
    title, positions = f"{source or 'any'} → {target or 'any'}", turns_behind(flows, source, target)
else:
    title, positions = entity, positions_of(history) if entity else selected.positions

chart, left_out = None, 0
if flows:
    about = ", ".join(filter(None, (trajectory.id, partition, speaker)))
    chart = view.plotted(shown, sankey_figure(flows, about, targets_are_actions=shown == "actions"))
elif shown == "lives" and page.rows:
    lines = entity_chart(trajectory, {name: histories[name] for name in page.rows})
    chart = lane_downloads(shown, lines) + drawn(lines, entity)
    left_out = sum(len(histories[name]) for name in page.rows) - len(lines.points)


@view.following("turn")
def turns() -> None:
    view.show_template(
        "flow_turns",
        trajectory=trajectory,
        steps=[step for rank, step in enumerate(history) if rank < MOST_LISTED_STEPS or is_decision(step.action)],
        total=len(history),
        transcript=transcript(trajectory, positions, highlights=Highlights([entity] if entity else []), title=title),
    )


with st.container(horizontal=True, key="split"):
    view.show_template(
        "flows",
        trajectory=trajectory,
        views=VIEWS,
        shown=shown,
        steps=len(selected.steps),
        filtered=bool(partition or speaker),
        page=page,
        chart=chart,
        left_out=left_out,
        flows=flows,
        source=source,
        target=target,
    )
    turns()
