"""How does day-1 differ from day-2?"""

from camebench_core.explore.final_choices import slot_checks
from camebench_core.explore.sides import choices, recurrence, row_names, side_kind, sides
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.scope import current_scope

MOST_ON_THE_MAP = 40

trajectory = current_scope().trajectory()
everyone = sides(trajectory)
if len(everyone) < 2:
    view.dead_end(
        "This trajectory has neither two partitions nor two speakers to compare.",
        ("Read it on the Timeline page", view.to("timeline")),
    )

with filter_row() as row:
    left, right = (
        everyone[
            row.choose(
                f"{place.capitalize()} {side_kind(trajectory)}",
                place,
                list(everyone),
                default,
                resets=[f"{place}_turn", "turn", "entity"],
                width=220,
            )
        ]
        for place, default in zip(("left", "right"), everyone, strict=False)
    )
for name in (url.get("left"), url.get("right")):
    if name and name not in everyone:
        view.notice(f"{trajectory.id} has no {side_kind(trajectory)} “{name}”.", "warning")


@view.following("entity", "turn", "left_turn", "right_turn")
def side_by_side() -> None:
    entity, linked_turn = url.get("entity"), selected_turn(trajectory)
    transcripts = [
        transcript(
            trajectory,
            [index for index in side.positions if entity in trajectory.turns[index].entities]
            if entity
            else side.positions,
            start_at=linked_turn if linked_turn in side.positions else None,
            highlights=Highlights(gold=[entity] if entity else []),
            parameter=f"{place}_turn",
            title=side.name,
        )
        for place, side in (("left", left), ("right", right))
    ]
    view.show_template(
        "partitions",
        trajectory=trajectory,
        kind=side_kind(trajectory),
        names=list(everyone),
        left=left,
        right=right,
        rows=row_names(left, right),
        recurrence=list(recurrence(trajectory).items())[:MOST_ON_THE_MAP],
        choices=choices(trajectory),
        checks=slot_checks(trajectory),
        entity=entity,
        is_linked=any(map(url.get, ("turn", "left_turn", "right_turn"))),
        transcripts=transcripts,
    )


side_by_side()
