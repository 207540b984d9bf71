"""What each benchmark's question types ask for."""

from camebench_core.formats import came, locomo, longmemeval

_SIBLINGS = {**locomo.QUESTION_TYPES, **longmemeval.QUESTION_TYPES}
_EXPLANATIONS = came.QUESTION_TYPES | {name: f"Asks for {what}." for name, what in _SIBLINGS.items()}


def explain_type(question_type: str) -> str:
    """A sentence, or nothing for a type that we don't know."""
    return _EXPLANATIONS.get(question_type, "")


def type_name(question_type: str) -> str:
    return question_type.replace("type_", "type ")
