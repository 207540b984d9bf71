"""What a field of a table can be, and the mapping with which a user says so."""

from collections.abc import Mapping

ROLES: Mapping[str, tuple[str, ...]] = {
    "question_id": ("question_id", "qid", "question.id", "id"),
    "question": ("question", "question_text", "query"),
    "trajectory": ("trajectory", "traj_id", "trajectory_id", "sample_id"),
    "prediction": (
        "prediction", "response", "hypothesis", "output", "model_answer", "generated_answer", "predicted_answer",
        "pred",
    ),
    "gold": ("gold", "gold_answer", "golden_answer", "ground_truth", "reference"),
    "verdict": ("autoeval_label.label", "llm_score", "grade", "verdict", "is_correct", "correct"),
    "f1": ("f1", "f1_score"),
    "precision": ("precision",),
    "recall": ("recall",),
    "type": ("question_type", "category", "type"),
    "turn_ids": ("turn_ids", "retrieved_turn_ids"),
    "sessions": ("sessions",),
    "memory_snippets": ("memory_snippets",),
    "answer_turn_ids": ("answer_turn_ids",),
    "reasoning": ("reasoning", "answer_reasoning"),
    "error": ("error", "error_message"),
    "judge_reasoning": ("judge_reasoning",),
    "judge_error": ("judge_error",),
    "context_tokens": ("context_tokens",),
    "latency": ("latency",),
}  # fmt: skip
"""Each role with our own names for it, which are taken at their word."""
KEY_ROLES = ("question_id", "question")
RESULT_ROLES = ("prediction", "turn_ids", "sessions", "memory_snippets", "verdict", "f1", "recall")
_LABELS = {
    "f1": "F1",
    "memory_snippets": "context",
    "answer_turn_ids": "answer turns",
    "judge_reasoning": "judge's reason",
}


def role_label(role: str) -> str:
    return _LABELS.get(role, role.replace("judge_", "judge's ").replace("_", " "))


FieldMapping = Mapping[str, str]
"""From a role, or `FILE:role`, to the field that has it. An empty name says that no field does."""
ONLY = "only"
"""The key whose value names one of the systems in a file."""


def mapping_key(file: str, role: str) -> str:
    return f"{file}:{role}"


def unknown_roles(mapping: FieldMapping) -> list[str]:
    return [key for key in mapping if key.rpartition(":")[2] not in (*ROLES, ONLY)]


def is_about(key: str, file: str) -> bool:
    """A file is named by the end of its path."""
    named = key.rpartition(":")[0]
    return not named or f"/{file}".endswith(f"/{named}")


def for_file(mapping: FieldMapping, file: str) -> dict[str, str]:
    """By role. What is said of this file counts before what is said of all."""
    keys = sorted((key for key in mapping if is_about(key, file)), key=lambda key: len(key.rpartition(":")[0]))
    return {key.rpartition(":")[2]: mapping[key] for key in keys}
