"""The built-in `hybrid`: the best retriever without a model among the trials."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from camebench_core.retrieval.history import History, Utterance, best_first


class _Question(Protocol):
    @property
    def content(self) -> str: ...


class _Turn(_Question, Protocol):
    @property
    def id(self) -> str: ...
    @property
    def role(self) -> str: ...
    @property
    def time(self) -> datetime | None: ...


class Hybrid:
    """BM25 on stems, with scores spread to neighbours, and the speaker, the day and the topic taken into account."""

    def __init__(self, history: Sequence[_Turn], k: int = 10) -> None:
        self._ids, self._k = [turn.id for turn in history], k
        self._history = History([Utterance(turn.role, turn.content, turn.time) for turn in history])
        self._history.hybrid("index")  # builds it now, so that it counts as ingestion and not as a question's latency

    def __call__(self, question: _Question) -> list[str]:
        return [self._ids[position] for position in best_first(self._history.hybrid(question.content), self._k)]
