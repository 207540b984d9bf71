"""A run's memory: the notes inside the snippets that its reader saw."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from camebench_core.caching import derived
from camebench_core.files.fields import Fields, as_text, plain_key
from camebench_core.files.records import parse_json
from camebench_core.formats.entries import Prediction
from camebench_core.runs.run import QuestionKey, Run

_TURN = ("turn_id", "source_turn_id", "dia_id")
_TEXT = ("utterance", "note_text", "note", "text", "content", "memory", "summary")
_ENTITY = ("target", "entity", "action_object", "subject")
_BOOKKEEPING = re.compile(r"(?:score|rank|similarity|distance|relevance|confidence|index|id|timestamp)$")
_NOT_SHOWN = {plain_key(name) for name in (*_TURN, *_ENTITY, "turn_index", "note_id")}


@dataclass(frozen=True)
class Note:
    text: str
    turn_id: str | None = None
    """None for a summary or a plain snippet."""
    entity: str = ""
    fields: tuple[tuple[str, str], ...] = ()

    @property
    def full_text(self) -> str:
        """What the note says, without its bookkeeping: a rank of 2 doesn't state a rating of 2."""
        said = (value for name, value in self.fields if not _BOOKKEEPING.search(plain_key(name)))
        return "\n".join((self.text, self.entity, *said))


def notes_seen(prediction: Prediction) -> tuple[Note, ...]:
    """What the reader was given for one question, note by note."""
    notes: list[Note] = []
    for snippet in prediction.snippets:
        parsed = parse_json(snippet) if snippet.lstrip()[:1] in ("{", "[") else None
        notes += _notes_in(parsed) if parsed is not None else [Note(snippet)]
    return tuple(notes)


@derived
def notes_by_question(run: Run) -> Mapping[QuestionKey, tuple[Note, ...]]:
    return {key: notes_seen(prediction) for key, prediction in run.predictions.items()}


@derived
def pooled_notes(run: Run) -> Mapping[str, Mapping[Note, list[QuestionKey]]]:
    """For each trajectory, every distinct note and the questions that it reached."""
    pooled: dict[str, dict[Note, list[QuestionKey]]] = {}
    for key, notes in notes_by_question(run).items():
        for note in dict.fromkeys(notes):
            pooled.setdefault(key.trajectory, {}).setdefault(note, []).append(key)
    return pooled


@derived
def notes_by_turn(run: Run) -> Mapping[tuple[str, str], list[Note]]:
    """The notes on each turn, by trajectory and turn id."""
    found: dict[tuple[str, str], list[Note]] = {}
    for trajectory, notes in pooled_notes(run).items():
        for note in notes:
            if note.turn_id and (position := run.trajectories[trajectory].locate(note.turn_id)) is not None:
                turn_id = run.trajectories[trajectory].turn_ids[position]
                found.setdefault((trajectory, turn_id), []).append(replace(note, turn_id=turn_id))
    return found


def _notes_in(value: Any) -> Iterator[Note]:
    if isinstance(value, list):
        for child in value:
            yield from _notes_in(child)
    elif isinstance(value, dict) and Fields(value.get("metadata")).has(*_TURN):
        yield from _notes_in({**value["metadata"], **{key: child for key, child in value.items() if key != "metadata"}})
    elif not isinstance(value, dict):
        if text := as_text(value):
            yield Note(text)
    elif (fields := Fields(value)).has(*_TURN) or not any(isinstance(child, list | dict) for child in value.values()):
        text = fields.text(*_TEXT)
        shown = ((key, _flat(child)) for key, child in value.items() if plain_key(key) not in _NOT_SHOWN)
        extra = tuple((key, child) for key, child in shown if child and child != text)
        yield Note(text, fields.id(*_TURN) or None, _flat(fields.get(*_ENTITY)), extra)
    else:
        yield from _notes_in(list(value.values()))


def _flat(value: Any) -> str:
    return ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
