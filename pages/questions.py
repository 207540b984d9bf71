"""What is this question's evidence?"""

from camebench_core.diagnosis.free_text.facts import uncited_gold
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.explore.search import has_all_words
from camebench_core.formats.question_types import type_name
from camebench_core.results.facets import in_order
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.paging import paged
from pages.state.reviews import doubts_of
from pages.state.scope import current_scope

scope = current_scope()
benchmark = scope.benchmark()
trajectory = benchmark.trajectories.get(scope.trajectory_id) or scope.trajectory()
lone = len(trajectory.questions) == 1 and len(benchmark.trajectories) > 1

with filter_row("question", "turn", "page") as row:
    query = row.search_box("Search questions", "Question, gold or id")
    reaches = {"one": "this trajectory", "all": "all trajectories"}
    over = row.choose("Over", "over", reaches, "all" if lone else "one", resets=["page"], width=140)
    sources = list(benchmark.trajectories.values()) if over == "all" else [trajectory]
    everything = [evidence for source in sources for evidence in evidence_by_question(source).values()]
    types = in_order({evidence.question.type for evidence in everything})
    kind = row.choose("Type", "type", {name: type_name(name) for name in types}, width=150)
    partitions = in_order({name for source in sources for name in source.partitions})
    partition = row.choose("Partition", "partition", partitions, width=120)
    doubtful = row.switch("Gold not in its cited turns", "doubtful")

listed = [
    evidence
    for evidence in everything
    if kind in ("", evidence.question.type)
    and (not partition or partition in evidence.partitions)
    and (not doubtful or uncited_gold(evidence))
    and has_all_words(query, evidence.question.id, evidence.question.text, evidence.question.gold)
]
doubts = doubts_of(scope)


@view.following("question", "turn", "page")
def list_and_evidence() -> None:
    asked = url.get("question")
    own = [evidence for evidence in listed if evidence.trajectory is trajectory]
    selected = evidence_by_question(trajectory).get(asked) if asked else next(iter(own or listed), None)
    at = listed.index(selected) if selected in listed else None
    page, turn, reading = paged(listed, 50, at), None, None
    up, down = (-1, -1) if at is None else page.around(at)
    if selected:
        url.resolve("questions", data=scope.data_id, trajectory=selected.trajectory.id, question=selected.question.id)
        gold = [item.sought for item in selected.gold] or [selected.question.gold or ""]
        turn = selected_turn(selected.trajectory, otherwise=next(iter(selected.cited), None))
        reading = transcript(selected.trajectory, start_at=turn, highlights=Highlights(gold))
    view.show_template(
        "questions",
        page=page,
        misplaced=uncited_gold(selected) if selected else {},
        selected=selected,
        turn=turn,
        neighbours=[listed[index] if 0 <= index < len(listed) else None for index in (up, down)],
        asked=asked,
        trajectory=trajectory,
        several=over == "all",
        types=[kind] if kind else types,
        doubts=doubts,
        transcript=reading,
    )


list_and_evidence()
