"""A list of a run's questions beside the one that is selected."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.reviews.review import Reviews
from camebench_core.runs.run import QuestionKey
from pages.panels.ask_again import ask_again_dialog
from pages.panels.controls import Control
from pages.panels.review import listen, review_state
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import Scope

FOLLOWED = ("trajectory", "question", "turn", "page")


class _Row(NamedTuple):
    key: QuestionKey
    text: str
    is_reviewed: bool
    score: float | None
    is_doubted: bool = False
    status: str = ""
    status_name: str = ""
    stage: str = ""
    is_unclear: bool = False


def asked_for(evaluation: Evaluation) -> Result | None:
    """The URL's question, whether it is listed or not."""
    trajectory, question = url.get("trajectory"), url.get("question")
    if trajectory in evaluation.run.trajectories or not question:
        return evaluation.by_key.get(QuestionKey(trajectory, question))
    # A run without its benchmark names its own trajectories, and an older link may hold another name for one.
    named = (result for result in evaluation.results if result.key.id == question)
    return next((result for result in named if not (trajectory and result.trajectory.turns)), None)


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
    page = paged(listed, 50, at)
    stem = view.here(**dict.fromkeys((*FOLLOWED, "step")))
    state = review_state(scope)
    state.drawn += 1
    view.show_template(
        "failures",
        page=page,
        rows=[_drawn(_row(each, reviews, blind=queue == "audit"), stem, each is selected) for each in page.rows],
        selected=selected,
        at=at,
        neighbours=_neighbours(scope.measured(), listed, selected, None if at is None else page.around(at)),
        link=partial(_link, stem),
        queue=queue,
        controls=controls,
        chips=[(label, view.here(**dict.fromkeys((*names, *FOLLOWED)))) for label, names in chips],
        asked=url.get("question"),
        state=state,
        run_id=scope.run_id,
        evaluation=scope.evaluation(),
        detail=detail,
    )
    listen(scope)
    if state.wants_to_ask and selected:
        state.wants_to_ask = False
        ask_again_dialog(scope, selected)


def _link(stem: str, key: QuestionKey) -> str:
    return f"{stem}&{urlencode({'trajectory': key.trajectory, 'question': key.id})}"


def _row(result: Result, reviews: Reviews, *, blind: bool) -> _Row:
    said, text = reviews.of(result.key), result.question.text
    if blind:
        return _Row(result.key, text, said.blind_score() is not None, said.blind_score())
    stage = (
        result.stage.name
        if result.stage and result.stage.name != "unknown" and result.status == result.status_name
        else ""
    )
    return _Row(
        result.key,
        text,
        said.is_reviewed,
        said.counted.score,
        bool(said.doubts),
        result.status,
        result.status_name,
        stage,
        result.grade.unclear,
    )


@lru_cache(maxsize=512)
def _drawn(row: _Row, stem: str, selected: bool) -> Markup:
    """A step to the next question changes two rows of fifty."""
    return view.render("failure_row", row=row, href=_link(stem, row.key), selected=selected)


def _neighbours(
    evaluation: Evaluation, listed: Sequence[Result], selected: Result | None, around: tuple[int, int] | None
) -> tuple[Result | None, Result | None]:
    """A question that a review took out of the list still lies between two that are in it."""
    if around:
        before, after = listed[: around[0] + 1], listed[around[1] :]
    elif selected:
        earlier = set(evaluation.results[: evaluation.results.index(selected)])
        before = [result for result in listed if result in earlier]
        after = [result for result in listed if result not in earlier] or listed
    else:
        before, after = [], []
    return (before[-1] if before else None), (after[0] if after else None)
