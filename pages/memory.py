"""What did my system believe?"""

from collections import Counter

from camebench_core.diagnosis.notes.beliefs import Belief, beliefs
from camebench_core.explore.evidence import questions_by_turn
from camebench_core.explore.search import has_all_words, words_search
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
evaluation = scope.evaluation()
run = evaluation.run
pooled = beliefs(run)
if not pooled:
    view.dead_end(
        f"{run.name} records no notes, so there is no telling what it stored. Add the text that it retrieved to its "
        "rows as memory_snippets, or put its store in its folder.",
        ("Read its answers on the Failures page", view.to("failures")),
    )
if scope.trajectory_id not in pooled:
    ways_on = [(f"Its notes on {name}", view.to("memory", trajectory=name)) for name in list(pooled)[:8]]
    view.dead_end(f"{run.name} has no notes on “{scope.trajectory_id}”.", *ways_on)

own = pooled[scope.trajectory_id]
memory, trajectory = own.memory, own.memory.trajectory
with view.waiting("Tying the run's notes to their turns", scope.data_id, scope.run_id, trajectory.id):
    everything = own.listed
with filter_row("page", "turn") as row:
    query = row.search_box("Search notes", "Words of a note or of its fields")

shown = "unnoted" if url.get("unnoted") else "wrong" if url.get("wrong") else "all"
turn = selected_turn(trajectory)
rows: list[tuple[int | None, Belief | None]]
if shown == "unnoted":
    texts = ((at, trajectory.turns[at].text if trajectory.turns and query else "") for at in memory.unnoted)
    rows = [(at, None) for at, text in texts if has_all_words(query, text)]
else:
    rows = [
        (belief.position, belief)
        for belief in everything
        if (belief.wrong_entity or shown == "all") and has_all_words(query, belief.note.full_text)
    ]
at = next((index for index, (position, _) in enumerate(rows) if turn is not None and position == turn), None)
view.show_template(
    "memory",
    evaluation=evaluation,
    own=own,
    shown=shown,
    ties=Counter(belief.note.tie for belief in everything),
    checked=sum(bool(belief.true_entities and belief.filed_under) for belief in everything),
    wrong=Counter(belief.wrong_entity for belief in everything if belief.wrong_entity),
    page=paged(rows, 30, at),
    turn=turn,
    absent=url.get("turn") if at is None else "",
    citing=questions_by_turn(trajectory),
    found=words_search(query),
)
