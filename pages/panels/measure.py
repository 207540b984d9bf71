"""The choice of a measure and of k."""

from camebench_core.retrieval.measures import MEASURES, SCORE, Measure
from camebench_core.text.words import sentence_case
from pages.panels.controls import Controls
from pages.state.measure import chosen_k

_DEPTHS = (1, 3, 5, 10, 20, 50, 100)
_RESETS = ("page", "question", "turn", "cause", "stage", "status")


def measure_controls(row: Controls, measure: Measure | None, *, has_answers: bool, stated_k: int | None = None) -> None:
    names = {each.id: sentence_case(each.name) for each in MEASURES.values()}
    options = ({SCORE: "Score of the answers"} if has_answers else {}) | names
    row.choose("Measure", "measure", options, measure.id if measure else SCORE, resets=_RESETS)
    if measure:
        depths = {str(depth): f"First {depth}" for depth in sorted({*_DEPTHS, chosen_k() or 1})}
        whole = {"": f"First {stated_k}, as it states" if stated_k else "All retrieved"}
        row.choose("k", "k", whole | depths, "", resets=_RESETS)
