"""One question of a run, laid out for the Failures page."""

from collections.abc import Sequence

from markupsafe import Markup

from camebench_core.diagnosis.notes.beliefs import belief_in
from camebench_core.experiments.run_scores import RunScores
from camebench_core.results.evaluation import Result
from camebench_core.results.evidence_marks import EvidenceMarks, NoteMark
from camebench_core.runs.notes import Note
from camebench_core.services.run_catalog import OtherAnswer, other_answers
from camebench_core.text.words import shorten
from camebench_core.workspace.runs import RunInfo
from pages.panels.ask_again import second_answers
from pages.panels.transcript import selected_turn, transcript
from pages.render import view
from pages.render.marking import Highlights
from pages.state import url
from pages.state.scope import Scope

_MOST_HIGHLIGHTED = 12
_MOST_SEEN = 30
AllScores = Sequence[tuple[RunInfo, RunScores | str]]


def failure_detail(scope: Scope, result: Result, all_scores: AllScores) -> Markup:
    evaluation, trajectory, match = scope.measured(), result.trajectory, result.grade.match
    extra = match.extra[:_MOST_HIGHLIGHTED]
    highlights = Highlights([shorten(item.sought, 200) for item in match.gold[:60]], [item.sought for item in extra])
    marks = EvidenceMarks(result)
    at_fault = (proof.turn for proof in marks.faults)
    opening = next(iter((*at_fault, *marks.sources, *result.needed, *result.reached)), None)
    selected = selected_turn(trajectory, otherwise=opening)

    noted = dict.fromkeys([*([] if selected is None else [selected]), *result.needed])
    return view.render(
        "failure",
        result=result,
        evaluation=evaluation,
        highlights=highlights,
        marks=marks,
        strip=_strip(marks),
        selected=selected,
        graded_parts=match.parts if result.evidence.gold or evaluation.grader.kind != "recorded" else (),
        seen=_in_rank_order(marks),
        notes=[] if trajectory.turns else [belief_in(trajectory, note) for note in result.notes_on(noted)],
        transcript=trajectory.turns and transcript(trajectory, start_at=opening, highlights=highlights, share=0.5),
        second_answers=second_answers(scope, result, beside_own=True),
        other_runs=_other_runs(scope, result, all_scores),
        baseline_id=url.get("baseline"),
    )


def _strip(marks: EvidenceMarks) -> list[tuple[int, str]]:
    """Each turn that matters with its part in the story, those to draw on top last."""
    faulty = (proof.turn for proof in marks.faults if proof.note)
    above = dict.fromkeys(faulty, "faulty") | dict.fromkeys(marks.sources, "source")
    return [*marks.turns.items(), *above.items()]


def _in_rank_order(marks: EvidenceMarks) -> list[tuple[int, Note, NoteMark | None]]:
    """The first notes that the reader saw, and all that are marked, each with its rank."""
    seen = marks.result.seen or ()
    most = len(seen) if url.get("seen") else _MOST_SEEN
    ranked = ((rank, note, marks.notes.get(note)) for rank, note in enumerate(seen, 1))
    return [(rank, note, mark) for rank, note, mark in ranked if mark or rank <= most]


def _other_runs(scope: Scope, result: Result, all_scores: AllScores) -> list[OtherAnswer]:
    others = (other for other in other_answers(all_scores, result, scope.grader_id) if other.run.id != scope.run_id)
    baseline = url.get("baseline")
    return sorted(others, key=lambda other: (other.run.id != baseline, other.status != "correct"))
