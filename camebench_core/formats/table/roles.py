"""Which field of a table is which."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from camebench_core.files.fields import Fields, plain_key

PREDICTION_NAMES = (
    "prediction", "response", "hypothesis", "output", "model_answer", "generated_answer", "predicted_answer", "pred",
)  # fmt: skip
ROLES: Mapping[str, tuple[str, ...]] = {
    "question_id": ("question_id", "qid", "question.id", "id"),
    "question": ("question", "question_text", "query"),
    "trajectory": ("trajectory", "traj_id", "trajectory_id", "sample_id"),
    "prediction": PREDICTION_NAMES,
    "gold": ("gold", "gold_answer", "golden_answer", "ground_truth", "reference"),
    "verdict": ("autoeval_label.label", "llm_score", "grade", "verdict", "is_correct", "correct"),
    "f1": ("f1",),
    "precision": ("precision",),
    "recall": ("recall",),
    "type": ("question_type", "category", "type"),
    "turn_ids": ("turn_ids", "retrieved_turn_ids"),
    "memory_snippets": ("memory_snippets",),
    "reasoning": ("reasoning", "answer_reasoning"),
    "error": ("error", "error_message"),
}
"""What a field can be, and the names under which each role is recognised without being told."""
FieldMapping = Mapping[str, str]
"""From a role to the field that has it. An empty name says that no field does."""
_GRADES_IN_PARTS = ("is_correct", "correct", "verdict")
"""Verdict fields that also turn up beside the item scores of a list answer."""


def guess_roles(names: Iterable[str], mapping: FieldMapping) -> dict[str, str]:
    """The field that has each role, among these field names: as the mapping says, else as the names suggest."""
    return dict(roles_of(tuple(names), tuple(mapping.items()), answer_is_gold=False))


@lru_cache(maxsize=256)
def roles_of(
    names: tuple[str, ...], mapping: tuple[tuple[str, str], ...], *, answer_is_gold: bool
) -> Mapping[str, str]:
    told = dict(mapping)
    by_key = {plain_key(name): name for name in names}
    roles = {role: by_key[plain_key(name)] for role, name in told.items() if plain_key(name) in by_key}
    free = {key: name for key, name in by_key.items() if name not in roles.values()}

    def offer(role: str, *spellings: str) -> None:
        found = next((free[key] for key in map(plain_key, spellings) if key in free), None)
        if found is not None and role not in told and role not in roles:
            roles[role] = found

    for role, spellings in ROLES.items():
        offer(role, *spellings)
    if len(by_model := [name for name in free if name.endswith("prediction")]) == 1:
        offer("prediction", by_model[0])
    if model := plain_key(roles.get("prediction", "")).removesuffix("prediction"):
        offer("f1", f"{model}f1")
    if "verdict" not in roles:
        offer("f1", "f1_score")
    if ("verdict" in told or judges_whole(roles)) and "f1" not in told:
        roles = {role: name for role, name in roles.items() if role not in ("precision", "recall", "f1")}
    offer(
        "gold" if "prediction" in roles or "prediction" in told or by_model or answer_is_gold else "prediction",
        "answer",
    )
    return roles


def judges_whole(roles: Mapping[str, str]) -> bool:
    """Whether the table's verdicts are those of a benchmark whose answers are right or wrong as a whole."""
    return "verdict" in roles and plain_key(roles["verdict"]) not in map(plain_key, _GRADES_IN_PARTS)


def predicts(record: Fields) -> bool:
    """Whether a record holds predictions, which makes a run even of a copy of the benchmark."""
    rows = (record, *map(Fields, record.items("qa")[:1]))
    return any(row.has(*PREDICTION_NAMES) or any(key.endswith("prediction") for key in row.values) for row in rows)


def retrieves(record: Fields) -> bool:
    return record.has(*ROLES["turn_ids"], *ROLES["memory_snippets"])
