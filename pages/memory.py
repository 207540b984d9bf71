"""What did my system believe?"""

from collections import Counter

import streamlit as st

from camebench_core.diagnosis.beliefs import beliefs
from camebench_core.explore.search import Search, has_all_words, words_pattern
from pages.panels.transcript import selected_turn
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
evaluation = scope.evaluation()
run = evaluation.run
with st.container(key="working"), st.spinner("Pooling the run's notes"):
    pooled = beliefs(run)
if not pooled:
    view.dead_end(
        f"{run.name} has no memory_snippets, so there is no telling what it stored. Add them to its rows, "
        "as text or as JSON notes with a turn_id.",
        ("Read its answers on the Failures page", view.to("failures")),
    )
if scope.trajectory_id not in pooled:
    ways_on = [(f"Its notes on {name}", view.to("memory", trajectory=name)) for name in list(pooled)[:8]]
    view.dead_end(f"{run.name} has no notes on “{scope.trajectory_id}”.", *ways_on)

trajectory, everything = run.trajectories[scope.trajectory_id], pooled[scope.trajectory_id]
with st.container(horizontal=True, vertical_alignment="bottom", key="filters"):
    query = url.search_box("Search notes", "Words of a note or of its fields", resets=["page", "turn"])
    checked = sum(bool(belief.true_entities and belief.note.entity) for belief in everything)
    only_wrong = bool(checked) and url.switch("Only notes with the wrong entity", "wrong", resets=["page", "turn"])

listed = [
    belief
    for belief in everything
    if (belief.wrong_entity or not only_wrong) and has_all_words(query, belief.note.full_text)
]
turn = selected_turn(trajectory)
at = next((index for index, belief in enumerate(listed) if turn is not None and belief.position == turn), None)
view.show_template(
    "memory",
    evaluation=evaluation,
    trajectory=trajectory,
    notes=len(everything),
    noted_turns=len({belief.position for belief in everything} - {None}),
    checked=checked,
    wrong=Counter(belief.wrong_entity for belief in everything if belief.wrong_entity),
    page=paged(listed, 40, at),
    turn=turn,
    unnoted=url.get("turn") if at is None else "",
    highlights=lambda belief: Highlights(
        belief.true_entities, [belief.wrong_entity or ""], Search(pattern=words_pattern(query))
    ),
)
