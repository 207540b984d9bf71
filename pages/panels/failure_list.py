"""A list of a run's questions beside the one that is selected."""

from collections.abc import Sequence
from urllib.parse import urlencode

from markupsafe import Markup

from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.reviews import Reviews
from camebench_core.runs.run import QuestionKey
from pages.panels.ask_again import ask_again_dialog
from pages.panels.controls import Control
from pages.panels.review import desk_of, listen
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import Scope

FOLLOWED = ("trajectory", "question", "turn", "page")


def asked_for(evaluation: Evaluation) -> Result | None:
    """The URL's question, whether it is listed or not."""
    trajectory, asked = url.get("trajectory"), url.get("question")
    if trajectory or not asked:
        return evaluation.by_key.get(QuestionKey(trajectory, asked))
    return next((result for result in evaluation.results if result.key.id == asked), None)


def resolve(scope: Scope, selected: Result) -> None:
    """Makes the links that follow name the selected question."""
    key = selected.key
    url.resolve("failures", data=scope.data_id, run=scope.run_id, trajectory=key.trajectory, question=key.id)


def show_list(
    scope: Scope,
    listed: Sequence[Result],
    selected: Result | None,
    reviews: Reviews,
    detail: Markup | None,
    queue: str,
    controls: Sequence[Control] = (),
    chips: Sequence[tuple[str, Sequence[str]]] = (),
) -> None:
    """`queue` is "failures", "suspects" or "audit"."""
    at = listed.index(selected) if selected in listed else None
    stem = view.here(**dict.fromkeys((*FOLLOWED, "step")))
    desk = desk_of(scope)
    desk.drawn += 1
    view.show_template(
        "failures",
        page=paged(listed, 50, at),
        selected=selected,
        at=at,
        neighbours=_neighbours(scope.evaluation(), listed, selected, at),
        link=lambda result: f"{stem}&{urlencode({'trajectory': result.key.trajectory, 'question': result.key.id})}",
        queue=queue,
        controls=controls,
        chips=[(label, view.here(**dict.fromkeys((*names, *FOLLOWED)))) for label, names in chips],
        asked=url.get("question"),
        reviews=reviews,
        desk=desk,
        evaluation=scope.evaluation(),
        detail=detail,
    )
    listen(scope)
    if desk.wants_to_ask and selected:
        desk.wants_to_ask = False
        ask_again_dialog(scope, selected)


def _neighbours(
    evaluation: Evaluation, listed: Sequence[Result], selected: Result | None, at: int | None
) -> tuple[Result | None, Result | None]:
    """A question that a review took out of the list still lies between two that are in it."""
    if at is not None:
        before, after = listed[:at], listed[at + 1 :]
    elif selected:
        earlier = set(evaluation.results[: evaluation.results.index(selected)])
        before = [result for result in listed if result in earlier]
        after = [result for result in listed if result not in earlier] or listed
    else:
        before, after = [], []
    return (before[-1] if before else None), (after[0] if after else None)
