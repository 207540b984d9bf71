"""One question of a run, laid out for the Failures page."""

from collections.abc import Sequence

from markupsafe import Markup

from camebench_core.diagnosis.beliefs import belief_in
from camebench_core.diagnosis.outcome import Proof
from camebench_core.results.evaluation import Result
from camebench_core.results.sheets import Sheet
from camebench_core.runs.notes import Note
from camebench_core.text.words import shorten
from camebench_core.workspace.kept_runs import RunInfo
from camebench_core.workspace.run_catalog import OtherAnswer, other_answers
from pages.panels.ask_again import second_answers
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights, with_spans, with_turn_links, word_comparison
from pages.state import url
from pages.state.scope import Scope

_MOST_HIGHLIGHTED = 12
_MOST_SEEN = 30
Sheets = Sequence[tuple[RunInfo, Sheet | str]]


def failure_detail(scope: Scope, result: Result, *, sheets: Sheets) -> Markup:
    evaluation, trajectory, match = scope.evaluation(), result.trajectory, result.grade.match
    extra = match.extra[:_MOST_HIGHLIGHTED]
    highlights = Highlights([shorten(item.sought, 200) for item in match.gold[:60]], [item.sought for item in extra])
    sources = _sources(result)
    proofs = result.stage.proofs if result.stage and result.stage.name == "memory" else ()
    faulty = [proof.turn for proof in proofs if proof.note]
    opening = next(iter((*(proof.turn for proof in proofs), *sources, *result.needed, *result.reached)), None)
    selected = selected_turn(trajectory, otherwise=opening)

    def link(position: int) -> str:
        return view.here(turn=trajectory.labels[position])

    def linked(message: str, turn_ids: tuple[str, ...]) -> Markup:
        return with_turn_links(
            message, {trajectory.labels[index]: index for index in trajectory.positions(turn_ids)}, link
        )

    noted = dict.fromkeys([*([] if selected is None else [selected]), *result.needed])
    return view.render(
        "failure",
        result=result,
        grader=evaluation.grader,
        measure=evaluation.measure,
        highlights=highlights,
        marks=_strip(result, sources, faulty),
        selected=selected,
        link=link,
        linked=linked,
        words=word_comparison,
        with_spans=with_spans,
        graded_parts=match.parts if result.evidence.gold or evaluation.grader.kind != "recorded" else (),
        seen=_in_rank_order(result),
        notes=[] if trajectory.turns else [belief_in(trajectory, note) for note in result.notes_on(noted)],
        transcript=transcript(trajectory, start_at=opening, highlights=highlights, share=0.5)
        if trajectory.turns
        else None,
        second_answers=second_answers(scope, result),
        other_runs=_other_runs(scope, result, sheets),
        baseline_id=url.get("baseline"),
    )


def _sources(result: Result) -> list[int]:
    """The turns that the wrong items came from. A turn or note that the reader never got is not one of them."""
    if result.stage and result.stage.sources:
        return list(result.stage.sources)
    confusions = (cause for cause in result.causes[:_MOST_HIGHLIGHTED] if cause.item and cause.kind != "omitted")
    cited = [index for cause in confusions for index in result.trajectory.positions(cause.turn_ids[:1])]
    return cited if result.basis is None else [index for index in cited if index in result.reached]


def _given_proofs(result: Result) -> list[Proof]:
    return [proof for proof in result.stage.proofs if proof.given] if result.stage else []


def _strip(result: Result, sources: list[int], faulty: list[int]) -> list[tuple[int, str]]:
    """Each turn that matters with its part in the story, those to draw on top last."""
    reached = dict.fromkeys([*result.reached, *result.retrieved, *(proof.turn for proof in _given_proofs(result))])
    marks = dict.fromkeys(list(reached)[:200], "retrieved")
    for index in (*result.evidence.cited, *result.needed):
        marks.pop(index, None)
        marks[index] = "cited" if result.basis is None else "found" if index in reached else "missed"
    above = dict.fromkeys(faulty, "faulty") | dict.fromkeys(sources, "source")
    return [*marks.items(), *above.items()]


def _in_rank_order(result: Result) -> list[tuple[int, Note, bool]]:
    """The first notes that the reader saw, and all that are on a needed turn, each with its rank."""
    needed, proving = set(result.needed), {proof.note for proof in _given_proofs(result)}
    most = len(result.seen or ()) if url.get("seen") else _MOST_SEEN
    ranked = (
        (rank, note, note in proving or not needed.isdisjoint(note.turns))
        for rank, note in enumerate(result.seen or (), 1)
    )
    return [(rank, note, is_needed) for rank, note, is_needed in ranked if is_needed or rank <= most]


def _other_runs(scope: Scope, result: Result, sheets: Sheets) -> list[OtherAnswer]:
    others = (other for other in other_answers(sheets, result, scope.grader_id) if other.run.id != scope.run_id)
    return sorted(others, key=lambda other: other.run.id != url.get("baseline"))
