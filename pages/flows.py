"""What was done to what?"""

import streamlit as st

from camebench_core.charts.flows import lives_figure, sankey_figure
from camebench_core.explore.flows import action_flows, lives, object_flows, steps_of, turns_behind
from pages.panels.controls import filter_row
from pages.panels.transcript import transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import current_scope

VIEWS = {"actions": "Action → next action", "objects": "Action → object", "lives": "Entity lives"}

trajectory = current_scope().trajectory()
if not trajectory.actions:
    view.dead_end(
        "This data has no action labels, so there are no flows to count.",
        ("Read and search it on the Timeline page", view.to("timeline")),
        ("Compare two partitions", view.to("partitions")),
        ("See each question's evidence", view.to("questions")),
    )

with filter_row() as row:
    partition = row.choose("Partition", "partition", list(trajectory.partitions), resets=["turn", "page"], width=200)
    speaker = row.choose("Speaker", "speaker", list(trajectory.roles), resets=["turn", "page"], width=200)
    entity = row.choose(
        "Entity", "entity", list(trajectory.entities), resets=["turn", "page", "from", "to", "view"], width=300
    )

shown = url.get("view") if url.get("view") in VIEWS else "lives" if entity else "actions"
steps = steps_of(trajectory, partition, speaker)
source, target = url.get("from"), url.get("to")
flows = object_flows(steps) if shown == "objects" else action_flows(steps) if shown == "actions" else {}
every_life = lives(steps) if shown == "lives" or entity else []
life = next((life for life in every_life if life.entity == entity), None)
page = paged(every_life, 20, every_life.index(life) if life else None)

if flows and (source or target):
    title, positions = f"{source or 'any'} → {target or 'any'}", turns_behind(flows, source, target)
else:
    behind = (life.steps if life else []) if entity else steps
    title, positions = entity, [index for step in behind for index in range(step.start, step.stop)]

chart_column, transcript_column = st.columns([11, 9])
with chart_column:
    view.show_template("flows", trajectory=trajectory, views=VIEWS, shown=shown, steps=len(steps), page=page)
    if flows:
        view.chart(
            "flows", sankey_figure(flows, 340 if shown == "actions" else 570, targets_are_actions=shown == "actions")
        )
    elif shown == "lives" and page.rows:
        view.chart("lives", lives_figure(trajectory, page.rows))
    else:
        view.notice("No steps to show for these filters.")
    if flows and shown == "actions":
        view.show_template("flow_counts", flows=flows, source=source, target=target)


@view.following("turn")
def turns() -> None:
    reading = transcript(trajectory, positions, highlights=Highlights(gold=[entity] if entity else []), title=title)
    view.show_template("flow_turns", trajectory=trajectory, life=life, transcript=reading)


with transcript_column:
    turns()
