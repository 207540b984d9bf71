"""A memory of short notes in plain text, as most real systems keep."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from camebench_core.demo.cues import (
    DAY,
    NAME,
    POINTER,
    SOURCE,
    VALUES,
    Utterance,
    plan_of,
    search_terms,
    topic_of,
    values_stated,
)
from camebench_core.demo.travel_words import ORDINALS
from camebench_core.domains.travel import slot_asked
from camebench_core.text.plans import ATTRACTION, HOTEL, MEALS

_CHOICE = re.compile(r"go with|book|decided|take|put that down", re.I)
_DEFENCE = re.compile(r"stand by|defend|survives")


@dataclass(frozen=True)
class _Memo:
    turn_id: str
    segment: str
    entity: str
    text: str


class NoteTaker:
    """Notes the opening sentence of each turn that seems to matter, and retrieves the notes by BM25.

    Its mistakes are those of its kind. It counts "the second restaurant I raised" over the whole day and not the meal,
    cuts a note at a fixed length, drops one that seems to add nothing on its subject, and retrieves by words alone.
    """

    _MOST_WORDS = 14
    _DEPTH = 8

    def __init__(self, dialogue: Sequence[Utterance]) -> None:
        import bm25s

        self._segment = self._entity = ""
        self._raised: dict[tuple[str, str], list[str]] = defaultdict(list)
        memos: dict[object, _Memo] = {}
        for turn in dialogue:
            if said := self._gist(turn):
                text = f"{self._segment.capitalize()}: {' '.join(said.split()[: self._MOST_WORDS])}"
                news = (bool(_CHOICE.search(text)), "defends" in text, *values_stated(text))
                memos.setdefault((self._segment, self._entity, news), _Memo(turn.id, self._segment, self._entity, text))
        self._memos = list(memos.values())
        self._index = bm25s.BM25()
        self._index.index([self._terms(memo.text) for memo in self._memos], show_progress=False)

    def store(self) -> list[dict[str, str]]:
        return [asdict(memo) for memo in self._memos]

    def answer(self, question: str) -> dict[str, Any]:
        wanted = " choose" * bool(re.search("settle|chosen|plan", question))
        best = (-self._index.get_scores(self._terms(question) + wanted.split())).argsort(kind="stable")
        found = best[: self._DEPTH].tolist()
        return {
            "prediction": self._read(question, [self._memos[index] for index in sorted(found)]) or "I don't know",
            "memory_snippets": [self._memos[index].text for index in found],
        }

    @staticmethod
    def _terms(text: str) -> list[str]:
        days = [f"day{number}" for number in DAY.findall(text.lower())] * 2
        return [*search_terms(text), *days, *(["choose"] if _CHOICE.search(text) else [])]

    def _gist(self, turn: Utterance) -> str:
        opening = re.split(r"(?<=[.?]) (?=[A-Z])", turn.text)[0]
        if "debater" in turn.role:
            self._segment, self._entity = turn.role.removesuffix("-debater"), next(iter(SOURCE.findall(turn.text)), "")
            verb = "defends itself" if _DEFENCE.search(opening) else "attacks"
            return f"{verb} with the evidence {self._entity}." if self._entity else ""
        if turn.role != "user":
            return f"{self._entity}. {opening}" if values_stated(opening) else ""
        if day := DAY.search(opening):
            self._segment = day[0]
        opening = POINTER.sub(self._meant, opening)
        name = NAME.search(opening.removeprefix("Is ").removeprefix("Does "))
        if not name:
            return ""
        self._entity = name[0]
        if not any(name[0] in names for (segment, _), names in self._raised.items() if segment == self._segment):
            self._raised[self._segment, _kind(opening)].append(name[0])
        return opening

    def _meant(self, pointer: re.Match[str]) -> str:
        raised = self._raised[self._segment, pointer[2]]
        return raised[min(ORDINALS.index(pointer[1]), len(raised) - 1)] if raised else self._entity

    @staticmethod
    def _read(question: str, memos: Sequence[_Memo]) -> str:
        if topic := topic_of(question):
            own = (memo.text for memo in memos if memo.entity in question)
            return next((value for text in own for value in VALUES[topic].findall(text)), "")
        scope = re.search(r"day \d+|(?:pro|con)(?= side)", question)
        memos = [memo for memo in memos if scope and memo.segment.removesuffix("-side") == scope[0]]
        if "plan" in question:
            return plan_of({_slot(memo): memo.entity for memo in memos if _CHOICE.search(memo.text)})
        if slot := slot_asked(question):
            memos = [memo for memo in memos if _slot(memo) == slot]
        if re.search("settle|chosen", question):
            memos = [memo for memo in memos if _CHOICE.search(memo.text)]
        elif purpose := re.search("attack|defend", question):
            memos = [memo for memo in memos if purpose[0] in memo.text]
        names = [memo.entity for memo in memos]
        names = names[-1:] if "settle" in question else names[:1] if "earliest" in question else names
        return "; ".join(dict.fromkeys(names))


def _kind(text: str) -> str:
    return (
        "restaurant" if any(meal in text for meal in MEALS) else HOTEL if re.search("stay|hotel", text) else ATTRACTION
    )


def _slot(memo: _Memo) -> str:
    """A meal is told by the note's words, and a hotel by its name."""
    meal = next((meal for meal in MEALS if meal in memo.text), None)
    return meal or (HOTEL if re.search(r"stay|Hotel|Inn|Lodge|House|Rooms", memo.text) else ATTRACTION)
