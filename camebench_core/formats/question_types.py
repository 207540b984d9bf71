"""What each benchmark's question types ask for."""

from camebench_core.formats.registry import BENCHMARKS

ADVERSARIAL = "adversarial"
"""LoCoMo's questions that expect an abstention. Most papers leave them out."""


def explain_type(question_type: str) -> str:
    """A sentence, or nothing for a type that we don't know."""
    return next((each.question_types[question_type] for each in BENCHMARKS if question_type in each.question_types), "")


def type_name(question_type: str) -> str:
    return question_type.replace("type_", "type ")
