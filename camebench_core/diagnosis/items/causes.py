"""The causes of a failed list: its wrong items in the answer's order, then its omissions."""

from collections.abc import Sequence

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.items.confusions import confusion_of
from camebench_core.diagnosis.outcome import Cause
from camebench_core.scoring import Item
from camebench_core.text.item_search import passage, states

_MOST_TRACED = 30  # an answer that pastes a whole transcript has thousands of wrong items
_UNTRACED = f"Only an answer's first {_MOST_TRACED} wrong items are traced."


def item_causes(case: Case) -> tuple[Cause, ...]:
    grade, match = case.grade, case.grade.match
    if not match.omitted and not match.extra:
        message = f"Every item matches the gold, yet the judge gave {grade.score.f1 if grade.score else 0:.2f}."
        return (Cause.of("grader_disagrees", message, quote=grade.explanation or None),)
    wrong = [_cause(case, item, *confusion_of(case, item)) for item in match.extra[:_MOST_TRACED]]
    untraced = [Cause("unexplained", str(item), (), None, _UNTRACED) for item in match.extra[_MOST_TRACED:]]
    return (*wrong, *untraced, *(_omission(case, item) for item in match.omitted))


def _omission(case: Case, item: Item) -> Cause:
    stating = case.evidence.stating(item)
    where = f"; it is stated in {case.named(stating)}" if stating else ""
    seen = {True: ", though the reader saw it", False: ", and the reader never saw it", None: ""}[case.saw(item)]
    return _cause(
        case, item, "omitted", f"The answer lacks {item}{seen}{where}.", stating or case.evidence.support(item)
    )


def _cause(case: Case, item: Item, kind: str, message: str, positions: Sequence[int]) -> Cause:
    """It quotes the passage that holds the item: from one of these turns, else from what the reader saw."""
    turns = case.turns
    cited = (
        [turns[index].text for index in positions] if turns else [note.full_text for note in case.notes_on(positions)]
    )
    holding = next((text for text in cited if states(text, item.sought)), None)
    text = holding or next((note.full_text for note in case.seen_with(item)), cited[0] if turns and cited else None)
    return Cause(kind, str(item), case.ids(positions), passage(text, [item.sought]) if text else None, message)
