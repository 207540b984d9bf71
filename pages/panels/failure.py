"""One question of a run, laid out for the Failures page."""

from markupsafe import Markup

from camebench_core.diagnosis.beliefs import belief_in
from camebench_core.results.comparison import compare
from camebench_core.results.evaluation import Result
from camebench_core.results.findings import differ
from camebench_core.results.reviews import Review
from camebench_core.runs.run import QuestionKey
from camebench_core.text.words import shorten
from camebench_core.workspace.kept_runs import RunInfo
from camebench_core.workspace.run_catalog import RunOverview
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights, with_turn_links, word_comparison
from pages.state import url
from pages.state.scope import Scope
from pages.state.shared import shared

_MOST_HIGHLIGHTED = 12


def failure_detail(scope: Scope, result: Result, review: Review | None) -> Markup:
    trajectory, match, evidence = result.trajectory, result.grade.match, result.evidence
    extra = match.extra[:_MOST_HIGHLIGHTED]
    highlights = Highlights([shorten(item.sought, 200) for item in match.gold[:60]], [item.sought for item in extra])
    confusions = [cause for cause in result.causes[:_MOST_HIGHLIGHTED] if cause.item and cause.kind != "omitted"]
    sources = [index for cause in confusions for index in trajectory.positions(cause.turn_ids[:1])]
    proof = trajectory.positions(result.stage.turn_ids if result.stage and result.stage.name == "memory" else ())
    opening = next(iter((*proof, *sources, *evidence.supporting, *result.retrieved)), None)
    selected = selected_turn(trajectory, otherwise=opening)

    def link(position: int) -> str:
        return view.here(turn=trajectory.labels[position])

    def linked(message: str, turn_ids: tuple[str, ...]) -> Markup:
        return with_turn_links(
            message, {trajectory.labels[index]: index for index in trajectory.positions(turn_ids)}, link
        )

    noted = dict.fromkeys([*([] if selected is None or trajectory.turns else [selected]), *evidence.supporting])
    return view.render(
        "failure",
        result=result,
        review=review,
        grader=scope.evaluation().grader,
        measure=scope.evaluation().measure,
        highlights=highlights,
        marks=_strip(result, [*proof, *sources]),
        selected=selected,
        link=link,
        linked=linked,
        words=word_comparison,
        notes=[belief_in(trajectory, note) for note in result.notes_on(noted)],
        transcript=transcript(trajectory, start_at=opening, highlights=highlights) if trajectory.turns else None,
        other_graders=_other_graders(scope, result),
        other_runs=_other_runs(scope, result),
        baseline_id=url.get("baseline"),
    )


def changed_since(scope: Scope, baseline: RunInfo) -> set[QuestionKey]:
    """The questions whose score differs from the baseline's, under the same grader."""
    catalog = shared().runs
    before = catalog.evaluations(catalog.get(baseline, scope.data_id, scope.benchmark())).get(scope.grader_id)
    pairs = compare(before, scope.evaluation()).compared if before else ()
    return {pair.run.key for pair in pairs if pair.outcome != "tied"}


def _strip(result: Result, sources: list[int]) -> list[tuple[int, str]]:
    """Each turn that matters with its part in the story, those to draw on top last."""
    known = result.prediction.turn_ids is not None
    marks = dict.fromkeys(result.retrieved[:200], "retrieved")
    for index in (*result.evidence.cited, *result.evidence.supporting):
        marks.pop(index, None)
        marks[index] = "cited" if not known else "found" if index in result.retrieved else "missed"
    return [*marks.items(), *((index, "source") for index in dict.fromkeys(sources))]


def _other_graders(scope: Scope, result: Result) -> list[tuple[str, str, float | None]]:
    own = scope.evaluation()
    others = [other for other in scope.graded["run"].values() if other is not own]
    return [
        (other.grader.label, other.measure, other.by_key[result.key].f1)
        for other in others
        if differ(own, other, result.key)
    ]


def _other_runs(scope: Scope, result: Result) -> list[tuple[str, str, str, str]]:
    found: list[tuple[str, str, str, str]] = []
    for info in scope.listed_runs.values():
        overview = shared().runs.overview(info, scope.data_id, scope.benchmark()) if info.id != scope.run_id else None
        if (
            isinstance(overview, RunOverview)
            and (answer := overview.answers.get(result.key))
            and answer[0] == result.question.fingerprint
        ):
            found.append((info.id, info.name, *answer[1:]))
    return sorted(found, key=lambda row: row[0] != url.get("baseline"))
