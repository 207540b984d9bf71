"""The causes of one failure: its wrong items in the answer's order, then its omissions."""

from dataclasses import dataclass

from camebench_core.analysis.diagnosis.case import Case
from camebench_core.analysis.diagnosis.confusions import confusion_of
from camebench_core.grading.items import Item
from camebench_core.text.finding import passage, states
from camebench_core.text.words import shorten

KINDS = {
    "unresolved_reference": "A pointer in place of a name",
    "superseded": "A decision that was later changed",
    "not_decided": "Discussed but not chosen",
    "other_slot": "From another slot",
    "other_partition": "From another partition",
    "other_entity": "Another entity's value",
    "other_action": "Used for another action",
    "other_side": "The other side's evidence",
    "not_in_trajectory": "Not in the trajectory",
    "unexplained": "Unexplained",
    "abstained": "Abstained",
    "did_not_abstain": "Answered where it should abstain",
    "omitted": "A gold item left out",
    "grader_disagrees": "The judge may be wrong",
}
_MOST_TRACED = 30


@dataclass(frozen=True)
class Cause:
    kind: str
    item: str | None
    turn_ids: tuple[str, ...]
    quote: str | None
    message: str


def find_causes(case: Case) -> tuple[Cause, ...]:
    grade, match = case.grade, case.grade.match
    if grade.status == "error":
        return (Cause("unexplained", None, (), None, grade.explanation),)
    opening = []
    if grade.status == "abstained":
        message = "The model abstained where an answer was due."
        opening = [
            Cause("abstained", None, case.ids(case.evidence.supporting), shorten(grade.answer.text or "", 200), message)
        ]
    if case.question.judged_whole or not match.gold or grade.answer.text is None:
        return tuple(opening) or (_of_whole_answer(case),)
    if not match.omitted and not match.extra:
        message = f"Every item matches the gold, yet the judge gave {grade.score.f1 if grade.score else 0:.2f}."
        return (Cause("grader_disagrees", None, (), grade.explanation or None, message),)
    wrong = [_of_wrong_item(case, item, traced=index < _MOST_TRACED) for index, item in enumerate(match.extra)]
    return (*opening, *wrong, *(_of_omission(case, item) for item in match.omitted))


def _of_wrong_item(case: Case, item: Item, *, traced: bool) -> Cause:
    if not traced:  # an answer that pastes a whole transcript has thousands
        return Cause(
            "unexplained", str(item), (), None, f"Only an answer's first {_MOST_TRACED} wrong items are traced."
        )
    kind, message, positions = confusion_of(case, item)
    return Cause(kind, str(item), case.ids(positions), _quote(case, item, list(positions)), message)


def _of_omission(case: Case, item: Item) -> Cause:
    stating = case.evidence.stating(item)
    positions = stating or case.evidence.support(item)
    where = f"; it is stated in {case.named(stating)}" if stating else ""
    seen = {True: ", though the reader saw it", False: ", and the reader never saw it", None: ""}[case.saw(item)]
    return Cause(
        "omitted",
        str(item),
        case.ids(positions),
        _quote(case, item, positions),
        f"The answer lacks {item}{seen}{where}.",
    )


def _quote(case: Case, item: Item, positions: list[int]) -> str | None:
    """The passage that holds the item: from a cited turn, else from what the reader saw."""
    turns = case.trajectory.turns
    cited = (
        [turns[index].text for index in positions] if turns else [note.full_text for note in case.notes_on(positions)]
    )
    holding = next((text for text in cited if states(text, item.sought)), None)
    text = holding or next((note.full_text for note in case.seen_with(item)), cited[0] if turns and cited else None)
    return passage(text, [item.sought]) if text else None


def _of_whole_answer(case: Case) -> Cause:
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
