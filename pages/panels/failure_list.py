"""A list of a run's questions beside the one that is selected."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache, partial
from urllib.parse import urlencode

from markupsafe import Markup

from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.reviews.review import Reviews
from camebench_core.runs.run import QuestionKey
from pages.panels.ask_again import ask_again_dialog
from pages.panels.review import listen, review_state
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import Scope

FOLLOWED = ("trajectory", "question", "turn", "page")


def asked_for(evaluation: Evaluation) -> Result | None:
    """The URL's question, whether it is listed or not."""
    trajectory, question = url.get("trajectory"), url.get("question")
    if trajectory in evaluation.run.trajectories or not question:
        return evaluation.by_key.get(QuestionKey(trajectory, question))
    # A run without its benchmark names its own trajectories, and an older link may hold another name for one.
    named = (result for result in evaluation.results if result.key.id == question)
    return next((result for result in named if not (trajectory and result.trajectory.turns)), None)


def show_list(
    scope: Scope,
    listed: Sequence[Result],
    selected: Result | None,
    reviews: Reviews,
    detail: Markup | None,
    queue: str,
    controls: Mapping[str, Markup] | None = None,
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
        rows=[_row(each, reviews, stem, selected=each is selected, blind=queue == "audit") for each in page.rows],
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


def _row(result: Result, reviews: Reviews, stem: str, *, selected: bool, blind: bool) -> Markup:
    said, row = reviews.of(result.key), partial(_drawn, stem, result.key, text=result.question.text, selected=selected)
    if blind:
        return row(is_reviewed=said.blind_score() is not None, score=said.blind_score())
    stage = result.stage.name if result.stage and result.status == result.status_name else "unknown"
    graded = (result.status, result.status_name, stage, result.grade.unclear)
    return row(is_reviewed=said.is_reviewed, score=said.counted.score, is_doubted=bool(said.doubts), graded=graded)


@lru_cache(maxsize=512)
def _drawn(stem: str, key: QuestionKey, **shown: Hashable) -> Markup:
    """A step to the next question changes two rows of fifty."""
    return view.render("failure_row", key=key, href=_link(stem, key), **shown)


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
