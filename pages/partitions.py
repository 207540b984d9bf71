"""How does day-1 differ from day-2?"""

from markupsafe import Markup

from camebench_core.explore.final_choices import slot_checks
from camebench_core.explore.sides import Side, choices, recurrence, row_names, side_kind, sides
from pages.panels.controls import filter_row
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.scope import current_scope

MOST_ON_THE_MAP = 40
RESETS = ["turn", "entity"]

trajectory = current_scope().trajectory()
everyone = sides(trajectory)
if len(everyone) < 2:
    view.dead_end(
        "This trajectory has neither two partitions nor two speakers to compare.",
        ("Read it on the Timeline page", view.to("timeline")),
    )

kind, names = side_kind(trajectory), list(everyone)
with filter_row() as row:
    left = everyone[row.choose(f"Left {kind}", "left", names, names[0], resets=["left_turn", *RESETS], width=220)]
    right = everyone[row.choose(f"Right {kind}", "right", names, names[1], resets=["right_turn", *RESETS], width=220)]
for name in (url.get("left"), url.get("right")):
    if name and name not in everyone:
        view.notice(f"{trajectory.id} has no {kind} “{name}”.", "warning")


def turns_of(side: Side, parameter: str) -> Markup:
    entity, linked = url.get("entity"), selected_turn(trajectory)
    return transcript(
        trajectory,
        [index for index in side.positions if not entity or entity in trajectory.turns[index].entities],
        start_at=linked if linked in side.positions else None,
        highlights=Highlights([entity] if entity else []),
        parameter=parameter,
        title=side.name,
    )


@view.following("entity", "turn", "left_turn", "right_turn")
def side_by_side() -> None:
    view.show_template(
        "partitions",
        trajectory=trajectory,
        kind=kind,
        names=names,
        left=left,
        right=right,
        rows=row_names(left, right),
        recurrence=list(recurrence(trajectory).items())[:MOST_ON_THE_MAP],
        choices=choices(trajectory),
        checks=slot_checks(trajectory),
        entity=url.get("entity"),
        is_linked=any(map(url.get, ("turn", "left_turn", "right_turn"))),
        transcripts=[turns_of(left, "left_turn"), turns_of(right, "right_turn")],
    )


side_by_side()
