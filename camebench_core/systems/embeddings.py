"""The built-in dense retriever, through any OpenAI-compatible `/embeddings`."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from camebench_core.llm.client import Connection
from camebench_core.llm.endpoint import Endpoint, configured_url
from camebench_core.llm.job import claimed
from camebench_core.llm.store import ReplyStore
from camebench_core.llm.transport import RetryPolicy
from camebench_core.systems.inputs import Question, Turn

DEFAULT_MODEL = "text-embedding-3-small"
_BATCH = 64
_LONGEST = 20_000
"""In characters. OpenAI refuses a text of more than 8,192 tokens."""


class Embeddings:
    """The `k` turns that are closest to the question, by cosine. Questions are embedded in batches too."""

    def __init__(
        self,
        history: Sequence[Turn],
        questions: Sequence[str],
        store: ReplyStore,
        model: str,
        base_url: str = "",
        served: str = "",
    ) -> None:
        endpoint = Endpoint.at(base_url or configured_url(), model)
        endpoint = Endpoint(endpoint.url, endpoint.model, served=served)
        vectors = _embed([*(turn.content for turn in history), *questions], endpoint, store)
        self._ids, self._turns = [turn.id for turn in history], vectors[: len(history)]
        self._questions = dict(zip(questions, vectors[len(history) :], strict=True))

    def __call__(self, question: Question, k: int) -> list[str]:
        best = (-(self._turns @ self._questions[question.content])).argsort(kind="stable")[:k]
        return [self._ids[position] for position in best]


def _embed(texts: Sequence[str], endpoint: Endpoint, store: ReplyStore) -> Any:
    """A row of length 1 for each text. Each batch is stored as it arrives."""
    sent = [text[:_LONGEST].strip() or "(empty)" for text in texts]
    keys = {text: endpoint.digest("embedding", text) for text in sent}
    found = store.find_vectors(keys.values())
    if missing := [text for text, key in keys.items() if key not in found]:
        with Connection(endpoint, "", RetryPolicy(), threading.Event()) as connection:
            for start in range(0, len(missing), _BATCH):
                batch = {keys[text]: text for text in missing[start : start + _BATCH]}
                with claimed(batch):
                    found |= store.find_vectors(batch)
                    if new := {key: text for key, text in batch.items() if key not in found}:
                        vectors = np.array(connection.embed(list(new.values())), "<f4")
                        store.save_vectors(arrived := dict(zip(new, map(bytes, vectors), strict=True)))
                        found |= arrived
    matrix = np.stack([np.frombuffer(found[keys[text]], "<f4") for text in sent])
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
