"""Where a benchmark's citation doesn't hold its gold."""

from collections.abc import Sequence

from camebench_core.diagnosis.free_text.facts import needs_of
from camebench_core.explore.evidence import Evidence


def uncited_gold(evidence: Evidence) -> dict[str, Sequence[int]]:
    """The parts of the gold that no cited turn states, each with the turns that do.

    A free-text gold is often an inference, so there only a part that some other turn states counts.
    """
    if evidence.question.listed_gold:
        return {item.text: turns for item, turns in evidence.uncited.items()}
    return {fact.text: fact.turns for fact in needs_of(evidence.trajectory, evidence.question).uncited}
