"""Changes to try on a run's own hits. None is given a gold answer or an answer turn."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from camebench_core.explore.references import introductions
from camebench_core.model import Trajectory
from camebench_core.retrieval.history import History, Scores, Utterance, best_first, scaled
from camebench_core.retrieval.rankings import sessions_of


class Dialogue(History):
    """One trajectory for the trials. Only ceilings read `labelled`."""

    def __init__(self, trajectory: Trajectory) -> None:
        super().__init__([Utterance(turn.role, turn.text, turn.time) for turn in trajectory.turns])
        self.labelled = trajectory
        # Where turns have labels, their partitions are labels too. Elsewhere they are sessions, which a system knows.
        groups = () if trajectory.entities or trajectory.actions else sessions_of(trajectory).values()
        sessions = [trajectory.positions(tuple(turn_ids)) for turn_ids in groups]
        self.session_at = {position: session for session in sessions for position in session}


class Search:
    """One question, and the positions of the turns that the run found for it, best first."""

    def __init__(self, dialogue: Dialogue, question: str, hits: Sequence[int]) -> None:
        self.dialogue, self.question, self.hits = dialogue, question, hits
        self.own = np.zeros(len(dialogue.turns))
        self.own[list(hits)] = 2.5 / (5 + np.arange(len(hits)))  # runs record ranks and no scores
        self.words = dialogue.by_words(question)
        self.fused = scaled(self.words) + self.own

    def best(self, scores: Scores) -> list[int]:
        """More than can fit, so that the run's tokens can be filled."""
        return best_first(scores, 3 * len(self.hits) + 10)

    def with_neighbours(self, *steps: int) -> Iterable[int]:
        return (at for hit in self.hits for step in (0, *steps) if 0 <= (at := hit + step) < len(self.dialogue.turns))


class Trial(NamedTuple):
    name: str
    title: str
    rank: Callable[[Search], Iterable[int]]
    how: str
    """The change in a few lines of Python, where `hits` are the positions of a system's own turns, best first."""
    applies: Callable[[Dialogue], bool] = lambda dialogue: True
    uses_labels: bool = False
    tokens: float = 1
    """As a multiple of the run's own."""


def _latest(search: Search) -> list[int]:
    return search.best(search.fused * np.linspace(0.5, 1, len(search.fused)))


def _carried(search: Search) -> list[int]:
    scores = scaled(search.words + search.dialogue.by_topic(search.question)) + search.own
    return search.best(search.dialogue.on_topic(scores, search.question))


def _own_partition(search: Search) -> list[int]:
    trajectory = search.dialogue.labelled
    spelt = {name: r"[\W_]+".join(map(re.escape, re.split(r"[\W_]+", name))) for name in trajectory.partitions}
    named = {name for name, pattern in spelt.items() if re.search(rf"\b{pattern}\b", search.question, re.I)}
    inside = np.array([not named or not named.isdisjoint(turn.partitions) for turn in trajectory.turns])
    return search.best((search.fused + search.own * 100) * inside)


def _introduced(search: Search) -> Iterable[int]:
    return (at for hit in search.hits for at in (hit, *introductions(search.dialogue.labelled, hit).values()))


_OWN = "score = {i: 2.5 / (5 + rank) for rank, i in enumerate(hits)}  # 0 for other turns\n"
_FUSED = _OWN + "score[i] += bm25[i] / max(bm25)  # BM25 on stemmed words, for every turn i\n"
_SPREAD = (
    "near = 0.5 * score[i - 1] + 0.3 * (score[i + 1] + score[i - 2] + score[i + 2])\n"
    "score[i] += near * min(1, 300 / len(turns[i]))  # from the scores before this step\n"
)
_CARRY = (
    "# Index each turn with the last day named before it, and with the name that its\n"
    '# "it" or "the second hotel I raised" stands for. Then, for a question:\n'
    "score[i] *= 1 if day[i] == day_asked else 0.5\n"
    "score[named_in[i]] = max(score[named_in[i]], score[i])\n"
)
_SPEAKER = (
    "score[i] *= 1 if role[i] == speaker_asked_about else 0.7\nscore[i] *= 0.5 if role[i] == role[i - 1] else 1\n"
)
_FILL = "# Take the best turns that fit your budget."

SOURCE_TURNS = Trial(
    "source-turns",
    "Give the turns behind the notes",
    lambda each: each.hits,
    "ranked = [turn_of(note) for note in notes]\n" + _FILL,
)
TRIALS = (
    SOURCE_TURNS,
    Trial(
        "next-turn",
        "Give each hit with the turn after it",
        lambda each: each.with_neighbours(1),
        "ranked = [at for i in hits for at in (i, i + 1)]\n" + _FILL,
    ),
    Trial(
        "previous-turn",
        "Give each hit with the turn before it",
        lambda each: each.with_neighbours(-1),
        "ranked = [at for i in hits for at in (i, i - 1)]\n" + _FILL,
    ),
    Trial(
        "spread",
        "Spread each hit's score to its neighbours",
        lambda each: each.best(each.dialogue.spread(each.own)),
        _OWN + _SPREAD + _FILL,
    ),
    Trial(
        "whole-sessions",
        "Give the whole session of the best hits",
        lambda each: chain.from_iterable(
            sorted(each.dialogue.session_at.get(hit, [hit]), key=lambda at: abs(at - hit)) for hit in each.hits[:20]
        ),
        "ranked = [at for i in hits for at in sorted(session[i], key=lambda at: abs(at - i))]\n" + _FILL,
        applies=lambda dialogue: bool(dialogue.session_at),
    ),
    Trial("fuse-bm25", "Fuse with BM25 on stems", lambda each: each.best(each.fused), _FUSED + _FILL),
    Trial(
        "latest",
        "Fuse with BM25, and favour the latest mention",
        _latest,
        _FUSED + "score[i] *= 0.5 + 0.5 * i / len(turns)\n" + _FILL,
    ),
    Trial(
        "fuse-and-spread",
        "Fuse with BM25, and spread scores to neighbours",
        lambda each: each.best(each.dialogue.spread(each.fused)),
        _FUSED + _SPREAD + _FILL,
    ),
    Trial(
        "carry-topic",
        "Fuse with BM25, and carry the day and the topic forward",
        _carried,
        _FUSED + _CARRY + _FILL,
        applies=lambda dialogue: dialogue.has_topics,
    ),
    Trial(
        "fuse-hybrid",
        "Fuse with the built-in hybrid retriever",
        lambda each: each.best(each.dialogue.hybrid(each.question, each.own)),
        _FUSED + _SPREAD + _SPEAKER + _CARRY + _FILL,
    ),
    Trial(
        "hybrid",
        "Switch to the built-in hybrid retriever",
        lambda each: each.best(each.dialogue.hybrid(each.question)),
        "# `camebench run hybrid` does this:\nscore[i] = bm25[i] / max(bm25)  # BM25 on stemmed words\n"
        + _SPREAD
        + _SPEAKER
        + _CARRY
        + _FILL,
    ),
    Trial(
        "own-partition",
        "Only the partition that the question names",
        _own_partition,
        "ranked = [i for i in hits + bm25_hits if partition[i] == partition_asked]\n" + _FILL,
        applies=lambda dialogue: bool(dialogue.labelled.entities and dialogue.labelled.partitions),
        uses_labels=True,
    ),
    Trial(
        "introductions",
        "Add the turn that introduced each hit's entity",
        _introduced,
        "ranked = [at for i in hits for at in (i, first_turn_naming[entity[i]])]",
        applies=lambda dialogue: bool(dialogue.labelled.entities),
        uses_labels=True,
        tokens=3,
    ),
    Trial(
        "both-neighbours",
        "Add both neighbours of each hit",
        lambda each: each.with_neighbours(-1, 1),
        "ranked = [at for i in hits for at in (i, i - 1, i + 1)]",
        tokens=3,
    ),
    Trial(
        "twice-the-tokens",
        "Add BM25's best, to twice the tokens",
        lambda each: chain(each.hits, each.best(each.words)),
        "ranked = hits + [i for i in bm25_hits if i not in hits]",
        tokens=2,
    ),
)
