"""The stage and the cause of an answer that has no items."""

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.outcome import Cause, Stage
from camebench_core.text.finding import states
from camebench_core.text.words import shorten


def whole_answer_stage(case: Case) -> Stage:
    """Free-text gold is rarely said word for word, so only turn ids can show anything."""
    cited = case.evidence.cited
    if case.question.expects_abstention:
        return Stage(
            "unknown",
            "An abstention was due: the conversation doesn't hold the answer, and cited turns only resemble it.",
        )
    if case.prediction.turn_ids is None or not cited:
        lacking = "which turns its reader saw" if cited else "this question's evidence"
        return Stage("unknown", f"Nothing records {lacking}, so the stage can't be told.")
    if case.grade.status == "partial":
        return Stage("unknown", "A partial word overlap doesn't show that the answer is wrong. An LLM judge can tell.")
    missed = [index for index in cited if index not in case.retrieved]
    if case.prediction.snippets and (missed != cited or any(map(case.saw, case.grade.match.gold))):
        return Stage(
            "unknown", "The reader saw notes on some of the evidence, and either they or the reader may be at fault."
        )
    if missed:
        return Stage("retrieval", f"The reader was not given answer {case.named(missed)}.", case.ids(missed))
    return Stage("reader", f"The reader was given answer {case.named(cited)}.", case.ids(cited))


def whole_answer_cause(case: Case) -> Cause:
    question, answer = case.question, case.grade.answer.text or ""
    if question.expects_abstention and case.grade.answer.abstained:
        message = "The answer says that something isn't known, and an abstention was due, yet it wasn't accepted."
    elif question.expects_abstention:
        trapped = (
            f" It took the trap, “{shorten(question.trap, 60)}”."
            if question.trap and states(answer, question.trap)
            else ""
        )
        return Cause("did_not_abstain", None, (), None, f"The conversation doesn't hold the answer.{trapped}")
    elif case.grade.answer.text is None:
        message = "The run records a score but no answer to examine."
    elif not question.gold:
        message = "Without the gold there is no telling what is wrong."
    elif question.gold and len(question.gold) > 3 and states(answer, question.gold):
        message = "The answer holds the gold word for word. Check whether the rest of it makes it wrong."
    else:
        message = "The answer is graded as a whole, and this data has no labels to show what it was confused with."
    return Cause("unexplained", None, (), None, message)
