"""The causes of a failed list: its wrong items in the answer's order, then its omissions."""

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.items.confusions import confusion_of
from camebench_core.diagnosis.outcome import Cause
from camebench_core.scoring import Item
from camebench_core.text.finding import passage, states

_MOST_TRACED = 30


def item_causes(case: Case) -> tuple[Cause, ...]:
    grade, match = case.grade, case.grade.match
    if not match.omitted and not match.extra:
        message = f"Every item matches the gold, yet the judge gave {grade.score.f1 if grade.score else 0:.2f}."
        return (Cause("grader_disagrees", None, (), grade.explanation or None, message),)
    wrong = [_of_wrong_item(case, item, traced=index < _MOST_TRACED) for index, item in enumerate(match.extra)]
    return (*wrong, *(_of_omission(case, item) for item in match.omitted))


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
