"""A dialogue as a memory system gets it, with no labels, and the ways to score its turns for a question."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from camebench_core.diagnosis.terms import terms
from camebench_core.domains.travel import slot_asked
from camebench_core.model import seconds
from camebench_core.retrieval.topics import day_in, topics

Scores = NDArray[np.float64]
"""One for each turn."""

_FROM_NEIGHBOUR = {1: 0.5, -1: 0.3, 2: 0.3, -2: 0.3}
"""The share that a turn gets of the score of the turn so many places before it."""
_SHORT_TURN = 300
"""In characters. A longer turn stands on its own, and gets less from its neighbours."""
_OTHER_SPEAKER, _OTHER_DAY, _SAME_SPEAKER_AGAIN = 0.7, 0.5, 0.5
_PAUSE = timedelta(hours=1).total_seconds()


class Utterance(NamedTuple):
    role: str
    text: str
    time: datetime | None


class _Bm25:
    def __init__(self, texts: Iterable[str]) -> None:
        import bm25s

        documents = [list(chain.from_iterable(map(terms, text.split()))) for text in texts]
        self._size, self._index = len(documents), bm25s.BM25(b=0.5) if any(documents) else None
        if self._index:
            self._index.index(documents, show_progress=False)

    def scores(self, stems: Iterable[str]) -> Scores:
        query = sorted(stems)
        return np.asarray(self._index.get_scores(query), float) if query and self._index else np.zeros(self._size)


def scaled(scores: Scores) -> Scores:
    """So that the best is 1."""
    return scores / best if (best := scores.max(initial=0)) > 0 else scores


def best_first(scores: Scores, most: int) -> list[int]:
    """The positions of the turns that score at all."""
    order = np.argsort(-scores, kind="stable")[:most]
    positions: list[int] = order[scores[order] > 0].tolist()
    return positions


class History:
    def __init__(self, turns: Sequence[Utterance]) -> None:
        self.turns = turns
        self._roles = np.array([turn.role for turn in turns])
        self._shortness = np.minimum(1, _SHORT_TURN / np.array([len(turn.text) + 1 for turn in turns]))
        again = [_SAME_SPEAKER_AGAIN if _continues(*pair) else 1.0 for pair in pairwise(turns)]
        self._openings = np.array([1.0, *again])[: len(turns)]
        words = {turn.role: terms(turn.role) for turn in turns}
        self._speakers = {role: words[role].difference(*(words[r] for r in words if r != role)) for role in words}
        """The words that tell each role from the others."""
        about = topics([turn.role for turn in turns], [turn.text for turn in turns])
        self._days = np.array([topic.day or 0 for topic in about], np.intp)
        references = [(at, earlier) for at, topic in enumerate(about) for earlier in topic.introduced_in]
        self._referring, self._naming = np.array(references, np.intp).reshape(-1, 2).T
        self.has_topics = bool(self._days.any() or references)
        self._words = _Bm25(turn.text for turn in turns)
        self._contexts = _Bm25(
            " ".join((*topic.names, topic.slot, f"{turn.time:%B %Y}" if turn.time else ""))
            for turn, topic in zip(turns, about, strict=True)
        )

    def by_words(self, question: str) -> Scores:
        """BM25 on stems. A speaker's name is left out, since it is the others who say it."""
        return self._words.scores(terms(question).difference(*self._speakers.values()))

    def by_topic(self, question: str) -> Scores:
        """BM25 on what a turn leaves unsaid: the names that it refers to, its slot and its month."""
        return self._contexts.scores(terms(f"{question} {slot_asked(question)}"))

    def spread(self, scores: Scores) -> Scores:
        """A reply seldom repeats the words of what it answers, so each turn gets a share of its neighbours' scores."""
        padded = np.concatenate(([0.0, 0.0], scores, [0.0, 0.0]))
        shared = sum(share * padded[2 - back : len(padded) - 2 - back] for back, share in _FROM_NEIGHBOUR.items())
        return np.asarray(scores + shared * self._shortness)

    def for_speaker(self, scores: Scores, question: str) -> Scores:
        """Favours the speaker whom the question names, and the first of several turns in a row by one speaker."""
        named = [role for role, own in self._speakers.items() if own & terms(question)]
        by_role = np.where(self._roles == named[0], 1, _OTHER_SPEAKER) if len(named) == 1 else 1
        return np.asarray(scores * self._openings * by_role)

    def on_topic(self, scores: Scores, question: str) -> Scores:
        """Favours the day asked about, and ranks the turn that named a thing with those that refer to it."""
        day = day_in(question)
        scores = scores * (np.where(self._days == day, 1, _OTHER_DAY) if day else 1)
        np.maximum.at(scores, self._naming, scores[self._referring])
        return scores

    def hybrid(self, question: str, others: Scores | float = 0.0) -> Scores:
        """All of the above. `others` are another retriever's scores, to be fused with the words'."""
        scores = scaled(self.by_words(question) + self.by_topic(question)) + others
        return self.on_topic(self.for_speaker(self.spread(scores), question), question)


def _continues(before: Utterance, turn: Utterance) -> bool:
    paused = before.time and turn.time and abs(seconds(turn.time) - seconds(before.time)) > _PAUSE
    return before.role == turn.role and not paused
