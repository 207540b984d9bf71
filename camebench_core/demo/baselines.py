"""The demo's memory systems. They get each turn's speaker and text and each question's text: no labels and no gold."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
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
from camebench_core.demo.notetaker import NoteTaker
from camebench_core.demo.travel_words import ORDINALS
from camebench_core.domains.travel import slot_asked
from camebench_core.text.plans import ATTRACTION, HOTEL, PLAN_PHRASES

_SLOT_CUES = {HOTEL: "stay|hotel", ATTRACTION: "visit|activity|attraction"}


class Bm25Reader:
    """Retrieves ten turns by BM25, and answers with the first things in them that have the right shape."""

    def __init__(self, dialogue: Sequence[Utterance]) -> None:
        import bm25s

        self._dialogue = dialogue
        self._index = bm25s.BM25()
        self._index.index([search_terms(f"{turn.role} {turn.text}") for turn in dialogue], show_progress=False)

    def answer(self, question: str) -> dict[str, Any]:
        scores = self._index.get_scores(search_terms(question))
        best = (-scores).argsort(kind="stable")[:5].tolist()
        # A hit brings the turn after it, where the reply to a question stands.
        positions = dict.fromkeys(near for hit in best for near in (hit, hit + 1))
        found = [self._dialogue[index] for index in positions if index < len(self._dialogue)]
        return {"prediction": self._read(question, found) or "I don't know", "turn_ids": [turn.id for turn in found]}

    @staticmethod
    def _read(question: str, turns: Sequence[Utterance]) -> str:
        text = "\n".join(turn.text for turn in turns)
        if topic := topic_of(question):
            return next(iter(VALUES[topic].findall(text)), "")
        if "evidence" in question:
            return "; ".join(dict.fromkeys(SOURCE.findall(text)))
        names = list(dict.fromkeys(NAME.findall(text)))
        if "plan" in question:
            return plan_of(dict(zip(PLAN_PHRASES, names, strict=False)))
        pointer = POINTER.search(text)
        return ", ".join(names[: 1 if re.search("settle|earliest", question) else 3]) or (pointer[0] if pointer else "")


@dataclass(frozen=True)
class _Note:
    turn_id: str
    scope: str
    slot: str
    action: str
    target: str
    utterance: str


class ContextTracker:
    """Reads the dialogue once, noting for each turn the day or side, the action and the entity that it seems to have.

    It errs as such systems do: it misses a day changed without a number, a proposal without a slot, and a decision
    or an attack in unusual words.
    """

    _MOST_NOTES = 12

    def __init__(self, dialogue: Sequence[Utterance]) -> None:
        self._notes: list[_Note] = []
        self._raised: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._day = self._slot = self._target = ""
        for turn in dialogue:
            if "debater" in turn.role:
                self._note_argument(turn)
            elif turn.role == "user":
                self._note_request(turn)
            elif values := values_stated(turn.text):
                self._note(turn, "inform", f"The agent gives {values[0]} for {self._target}.")

    def _note(self, turn: Utterance, action: str, text: str) -> None:
        self._notes.append(_Note(turn.id, self._day, self._slot, action, self._target, text))

    def _note_argument(self, turn: Utterance) -> None:
        opening, side = turn.text.partition(". ")[0], turn.role.partition("-")[0]
        action = "defend" if re.search(r"stand by|defend|survives", opening) else "attack"
        for source in SOURCE.findall(turn.text)[-1:]:
            self._notes.append(_Note(turn.id, side, "", action, source, f"The {side} side cites {source} to {action}."))

    def _note_request(self, turn: Utterance) -> None:
        pointer, name = POINTER.search(turn.text), NAME.search(turn.text.removeprefix("Is ").removeprefix("Does "))
        if not pointer and not name:
            self._day = f"day {day[1]}" if (day := DAY.search(turn.text)) else self._day
            return
        opening = re.split(r"[.?] ", turn.text)[0]
        meal = re.search(r"breakfast|lunch|dinner", opening)
        cued = meal[0] if meal else next((slot for slot, cue in _SLOT_CUES.items() if re.search(cue, opening)), "")
        known = [slot for (day, slot), names in self._raised.items() if day == self._day and name and name[0] in names]
        self._slot = cued or next(iter(known), self._slot)
        raised = self._raised[self._day, self._slot]
        action = "choose" if re.search(r"go with|[Ll]et's book|decided on|I'll take", turn.text) else "ask about"
        if pointer and raised:
            self._target = raised[min(ORDINALS.index(pointer[1]), len(raised) - 1)]
        elif name:
            self._target = name[0]
            if name[0] not in raised:
                raised.append(name[0])
                action = "propose" if action != "choose" else action
        verb = {"choose": "chooses", "ask about": "asks about", "propose": "proposes"}[action]
        self._note(turn, action, f"The user {verb} {self._target} as the {self._slot} of {self._day}.")

    def answer(self, question: str) -> dict[str, Any]:
        notes = self._retrieve(question)[-self._MOST_NOTES :]
        fields = ("turn_id", "utterance", "action", "target", "scope")
        snippet = json.dumps({"turns": [{name: getattr(note, name) for name in fields} for note in notes]})
        return {
            "prediction": self._read(question, notes) or "I don't know",
            "reasoning": f"Read {len(notes)} notes that fit the question's scope.",
            "turn_ids": [note.turn_id for note in reversed(notes)],
            "memory_snippets": [snippet],
        }

    def _retrieve(self, question: str) -> list[_Note]:
        if topic_of(question):
            return [note for note in self._notes if note.target in question and note.action in ("inform", "ask about")]
        if side := re.search(r"the (pro|con) side", question):
            actions = [action for action in ("attack", "defend") if action in question] or ["attack", "defend"]
            return [note for note in self._notes if note.scope == side[1] and note.action in actions]
        day, slot = DAY.search(question), "" if "plan" in question else slot_asked(question)
        wanted = ("choose", "propose") if slot else ("choose",)
        that_day = (note for note in self._notes if day and note.scope == day[0])
        return [note for note in that_day if slot in ("", note.slot) and note.action in wanted]

    @staticmethod
    def _read(question: str, notes: Sequence[_Note]) -> str:
        if topic := topic_of(question):
            return next((value for note in reversed(notes) for value in VALUES[topic].findall(note.utterance)), "")
        chosen = [note for note in notes if note.action == "choose"]
        if "plan" in question:
            return plan_of({note.slot: note.target for note in chosen})
        if "earliest" in question:
            return notes[0].target if notes else ""
        if "settle" in question:
            return chosen[-1].target if chosen else ""
        return "; ".join(dict.fromkeys(note.target for note in (chosen if "chosen" in question else notes)))


Baseline = Bm25Reader | ContextTracker | NoteTaker
"""Each is made from a dialogue, and its `answer` gives a row of a plain run, without the ids."""
BASELINES: dict[str, type[Baseline]] = {"bm25": Bm25Reader, "tracker": ContextTracker, "notetaker": NoteTaker}
