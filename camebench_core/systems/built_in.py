"""The systems that `run` knows by name. The classes are written as a user's own system would be."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from camebench_core.llm.client import Connection
from camebench_core.llm.endpoint import Endpoint, configured_url
from camebench_core.llm.job import claimed
from camebench_core.llm.served import identify
from camebench_core.llm.store import ReplyStore
from camebench_core.llm.transport import RetryPolicy
from camebench_core.model import Question as BenchmarkQuestion
from camebench_core.model import Trajectory
from camebench_core.problems import InputError, some_of
from camebench_core.retrieval.history import History, Utterance, best_first
from camebench_core.systems.answers import FULL_CONTEXT
from camebench_core.systems.context import evidence_ids
from camebench_core.systems.inputs import Question, Turn, question_of
from camebench_core.systems.system import Settings, System

_K, _EMBEDDING_MODEL = 10, "text-embedding-3-small"
BUILT_IN: dict[str, Settings] = {
    "bm25": {"k": _K},
    "hybrid": {"k": _K},
    "embeddings": {"model": _EMBEDDING_MODEL, "k": _K, "base_url": ""},
    "mem0": {"model": "gpt-5-mini", "embedding_model": _EMBEDDING_MODEL, "dimensions": 1536, "k": _K},
    FULL_CONTEXT: {},
    "oracle": {},
}
"""With the defaults of their settings."""
_BATCH = 64
_LONGEST = 20_000
"""In characters. OpenAI refuses a text of more than 8,192 tokens."""


class Bm25:
    """The `k` turns that score best, by bm25s with its defaults and its English stop words."""

    def __init__(self, history: Sequence[Turn], k: int) -> None:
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

    def __init__(self, history: Sequence[Turn], k: int) -> None:
        self._ids, self._k = [turn.id for turn in history], k
        self._history = History([Utterance(turn.role, turn.content, turn.time) for turn in history])

    def __call__(self, question: Question) -> list[str]:
        return [self._ids[position] for position in best_first(self._history.hybrid(question.content), self._k)]


class Embeddings:
    """The `k` turns that are closest to the question, by the cosine of their vectors from `/embeddings`."""

    def __init__(
        self,
        history: Sequence[Turn],
        questions: Sequence[str],
        store: ReplyStore,
        model: str,
        base_url: str = "",
        served: str = "",
    ) -> None:
        """It is given the questions beforehand, to embed them in batches too."""
        endpoint = replace(Endpoint.at(base_url or configured_url(), model), served=served)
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


def built_in_system(name: str, store: ReplyStore, *, has_budget: bool) -> System:
    system = partial(System, name, with_defaults=partial(_with_defaults, name, store))
    if name in ("bm25", "hybrid"):
        return system(Bm25 if name == "bm25" else Hybrid)
    if name == "embeddings":
        store.db.check_writable()
        return system(
            Embeddings, extras={"questions": lambda _, asked: [each.text for each in asked], "store": lambda *_: store}
        )
    if name == "mem0":
        if find_spec("mem0") is None:
            raise InputError("mem0 needs the extra of that name, or: pip install 'mem0ai>=2,<3'")
        from camebench_core.systems.mem0_adapter import Mem0

        return system(Mem0)

    def ranking(trajectory: Trajectory, question: BenchmarkQuestion) -> Sequence[str]:
        if name == "oracle":
            return evidence_ids(trajectory, question)
        # A budget cuts by rank, and what it should keep of the full context is the latest turns.
        return trajectory.turn_ids[::-1] if has_budget else trajectory.turn_ids

    return system(
        lambda question, history, rankings: rankings[question.id],
        extras={"rankings": lambda within, asked: {question_of(each).id: ranking(within, each) for each in asked}},
        sees_evidence=name == "oracle",
    )


def _with_defaults(name: str, store: ReplyStore, given: Settings) -> Settings:
    """The defaults are recorded too, so that a table can tell `k=10` from `k=20`."""
    defaults = BUILT_IN[name]
    if unknown := [key for key in given if key not in (*defaults, "seed")]:
        raise InputError(f"{name} has no setting {some_of(unknown)}. It has {some_of([*defaults, 'seed'], 9)}.")
    for key in given.keys() & defaults.keys():
        is_number = isinstance(defaults[key], int)
        if type(given[key]) is not type(defaults[key]) or (is_number and given[key] < 1):
            kind = "a whole number above 0" if is_number else "a text"
            raise InputError(f"{name}'s {key} must be {kind}, not {given[key]!r}.")
    settings = {**{key: value for key, value in defaults.items() if value}, **given}
    if name == "embeddings":
        endpoint = identify(Endpoint.at(settings.get("base_url") or configured_url(), settings["model"]), store)
        settings |= {"served": endpoint.served} if endpoint.served else {}
    return settings
