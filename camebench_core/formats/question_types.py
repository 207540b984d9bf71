"""What each benchmark's question types ask for."""

from camebench_core.formats.registry import BENCHMARKS

ADVERSARIAL = "adversarial"
"""LoCoMo's questions that expect an abstention. Most papers leave them out."""
_NAMES = {
    "type_1": "memory revision",
    "type_2": "factual recall",
    "type_3": "multi-hop reasoning",
    "type_4": "information synthesis",
}
"""CAME-Bench's, as its paper has them but for their first word."""


def explain_type(question_type: str) -> str:
    """A sentence, or nothing for a type that we don't know."""
    return next((each.question_types[question_type] for each in BENCHMARKS if question_type in each.question_types), "")


def type_name(question_type: str) -> str:
    return _NAMES.get(question_type) or question_type.replace("type_", "type ")
