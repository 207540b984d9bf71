"""What each benchmark's question types ask for."""

from camebench_core.benchmark import came, locomo, longmemeval

_TYPES = {**came.QUESTION_TYPES, **locomo.QUESTION_TYPES, **longmemeval.QUESTION_TYPES}


def explain_type(question_type: str) -> str:
    """A sentence, or nothing for a type that we don't know."""
    return "{}: asks for {}.".format(*_TYPES[question_type]) if question_type in _TYPES else ""


def type_name(question_type: str) -> str:
    return question_type.replace("type_", "type ")
