"""Tells from its first record what a file holds. Names and extensions are not trusted."""

from enum import Enum

from camebench_core.files.fields import Fields

PREDICTION_NAMES = (
    "prediction", "response", "hypothesis", "output", "model_answer", "generated_answer", "predicted_answer", "pred",
)  # fmt: skip
RETRIEVAL_RESULTS = "question_retrieval_results"
GENERATION_RESULTS = "question_answer_generation_results"
EVALUATION_RESULTS = "question_answer_evaluation_results"


class Kind(Enum):
    """Each value completes the sentence "This file holds …"."""

    TURNS = "a benchmark's turns"
    QUESTIONS = "a benchmark's questions"
    MANIFEST = "the encoded benchmark's manifest"
    LOCOMO = "the LoCoMo benchmark"
    LONGMEMEVAL = "the LongMemEval benchmark"
    HARNESS = "a run of the harness"
    PREDICTIONS = "a run's predictions"
    OTHER = "neither turns nor questions"

    @property
    def is_benchmark(self) -> bool:
        return self not in (Kind.HARNESS, Kind.PREDICTIONS, Kind.OTHER)


def kind_of(record: Fields) -> Kind:
    if record.has(RETRIEVAL_RESULTS, GENERATION_RESULTS, EVALUATION_RESULTS):
        return Kind.HARNESS
    if _predicts(record) or any(_predicts(Fields(row)) for row in record.items("qa")[:1]):
        return Kind.PREDICTIONS
    if record.has("haystack_sessions"):
        return Kind.LONGMEMEVAL
    if record.has("conversation") and record.has("qa"):
        return Kind.LOCOMO
    if any(Fields(entry).has("blob", "canary") for entry in record.items("files")[:1]):
        return Kind.MANIFEST
    if record.has("content") and record.has("answer", "answer_turn_ids", "question_turn_ids"):
        return Kind.QUESTIONS
    if record.has("content") and record.has("role", "partition", "action"):
        return Kind.TURNS
    return Kind.PREDICTIONS if record.has("turn_ids", "retrieved_turn_ids", "memory_snippets") else Kind.OTHER


def _predicts(record: Fields) -> bool:
    return record.has(*PREDICTION_NAMES) or any(key.endswith("prediction") for key in record.values)
