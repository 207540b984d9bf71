"""What a field of a table can be."""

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
FieldMapping = Mapping[str, str]
"""From a role to the field that has it. An empty name says that no field does. `mapping.py` has the other keys."""
_LABELS = {
    "f1": "F1",
    "memory_snippets": "context",
    "answer_turn_ids": "answer turns",
    "judge_reasoning": "judge's reason",
}


def role_label(role: str) -> str:
    return _LABELS.get(role, role.replace("judge_", "judge's ").replace("_", " "))
