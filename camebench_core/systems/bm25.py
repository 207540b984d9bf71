"""The built-in `bm25` and `hybrid`, which need no model. They are written as a user's own system would be."""

from collections.abc import Sequence

from camebench_core.retrieval.history import History, Utterance, best_first
from camebench_core.systems.inputs import Question, Turn

DEFAULT_K = 10


class Bm25:
    """The `k` turns that score best, by bm25s with its defaults and its English stop words."""

    def __init__(self, history: Sequence[Turn], k: int = DEFAULT_K) -> None:
        import bm25s

        self._ids, self._k = [turn.id for turn in history], k
        texts = [f"{turn.role} {turn.content}" for turn in history]
        self._index = bm25s.BM25()
        self._index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def __call__(self, question: Question) -> list[str]:
        import bm25s

        (terms,) = bm25s.tokenize(question.content, return_ids=False, show_progress=False)
        if not terms:
            return []
        best = (-self._index.get_scores(terms)).argsort(kind="stable")[: self._k]
        return [self._ids[position] for position in best]


class Hybrid:
    """BM25 on stems, with scores spread to neighbours, and the speaker, the day and the topic taken into account."""

    def __init__(self, history: Sequence[Turn], k: int = DEFAULT_K) -> None:
        self._ids, self._k = [turn.id for turn in history], k
        self._history = History([Utterance(turn.role, turn.content, turn.time) for turn in history])

    def __call__(self, question: Question) -> list[str]:
        return [self._ids[position] for position in best_first(self._history.hybrid(question.content), self._k)]
