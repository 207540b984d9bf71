"""Diagnoses one failure, by the rules for its kind of answer: those in `items/` or those in `free_text/`."""

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.causes import text_causes
from camebench_core.diagnosis.free_text.stages import nothing_retrieved, text_stage
from camebench_core.diagnosis.items.causes import item_causes
from camebench_core.diagnosis.items.stages import item_stage
from camebench_core.diagnosis.outcome import Cause, Stage
from camebench_core.scoring import WholeMatch
from camebench_core.text.words import shorten


def find_stage(case: Case) -> Stage:
    if case.grade.status != "error":
        return text_stage(case) if isinstance(case.grade.match, WholeMatch) else item_stage(case)
    if case.prediction.saw_nothing:  # as the harness records an empty retrieval
        return nothing_retrieved(case)
    return Stage("unknown", "Generation failed, so there is no answer to trace.")


def find_causes(case: Case) -> tuple[Cause, ...]:
    """The main cause first."""
    if case.grade.status == "error":
        return (Cause.of("unexplained", case.grade.explanation),)
    if case.grade.answer.text is None:
        return (Cause.of("unexplained", "The run records a score but no answer to examine."),)
    causes_of = text_causes if isinstance(case.grade.match, WholeMatch) else item_causes
    causes = causes_of(case) if case.grade.match.gold or case.question.expects_abstention else ()
    if case.grade.status == "abstained":
        message = "The model abstained where an answer was due."
        return (Cause.of("abstained", message, case.ids(case.needed), shorten(case.reply, 200)), *causes)
    return causes or (Cause.of("unexplained", "Without the gold there is no telling what is wrong."),)
