"""A run's memory: the notes inside the snippets that its reader saw, and inside its store."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from camebench_core.files.fields import Fields, as_ids, as_text, plain_key
from camebench_core.files.records import parse_json
from camebench_core.text.dates import read_stamp

Tie = Literal["quoted", "matched"]
TURN_KEYS = ("turn_id", "source_turn_id", "dia_id")
TURNS_KEYS = ("turn_ids", "source_turn_ids", "dia_ids")
TEXT_KEYS = ("utterance", "note_text", "note", "text", "content", "memory", "fact", "page_content", "summary")
_ENTITY = ("target", "entity", "action_object", "subject", "name")
_TIME = ("time", "timestamp", "date", "date_time", "session_date", "mentioned_at", "valid_at", "created_at")
_SPEAKER = ("speaker", "role")
_SEGMENT = ("segment", "context_scope", "topic")
_BOOKKEEPING = re.compile(
    r"(?:score|rank|similarity|distance|relevance|confidence|index|id|timestamp|(?:created|updated|expired)at)$"
)
_RETRIEVAL_FIGURE = re.compile(r'"\w*(?:[Ss]core|[Rr]ank|similarity|distance|relevance)": ?-?\d[\d.e+-]*')
_NOT_SHOWN = {plain_key(name) for name in (*TURN_KEYS, *TURNS_KEYS, *_ENTITY, "turn_index", "note_id", "trajectory")}
_NOT_SAID = {plain_key(name) for name in (*_TIME, *_SPEAKER, *_SEGMENT, "trajectory")}


class Note(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    text: str
    turn_id: str | None = None
    """The one turn that the note says it is on. None for a summary or a plain snippet."""
    entity: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    time: datetime | None = None
    speaker: str = ""
    segment: str = ""
    """The system's own name for this stretch of the dialogue."""
    covers: tuple[str, ...] = ()
    """The turns that a summary says it is on."""
    hides_entity: bool = False
    """Its entity is known from the store alone: the reader was given the bare text."""
    turns: tuple[int, ...] = ()
    """Once aligned: the positions of the turns that it came from, the likeliest first."""
    tie: Tie | None = None
    verbatim: tuple[int, ...] = ()
    """Those of its turns whose words it holds whole."""

    @property
    def full_text(self) -> str:
        """What the note says, without its bookkeeping: a rank of 2 doesn't state a rating of 2."""
        said = (value for name, value in self.fields if not _BOOKKEEPING.search(plain_key(name)))
        return "\n".join((self.text, "" if self.hides_entity else self.entity, *said))


def without_retrieval_figures(snippet: str) -> str:
    """A score or a rank belongs to one retrieval. With it, no note would be the same for two questions."""
    return _RETRIEVAL_FIGURE.sub('"score": null', snippet) if snippet[:1] in "{[" else snippet


def notes_in(snippet: str) -> list[Note]:
    """The notes of a snippet that is JSON. Any other is one note."""
    parsed = parse_json(snippet) if snippet.lstrip()[:1] in ("{", "[") and snippet.rstrip()[-1] in "}]" else None
    return [Note(snippet)] if parsed is None else list(_notes_in(parsed))


def _notes_in(value: Any) -> Iterator[Note]:
    if isinstance(value, list):
        for child in value:
            yield from _notes_in(child)
    elif not isinstance(value, dict):
        if text := as_text(value):
            yield Note(text)
    elif isinstance(value.get("metadata"), dict):
        yield from _notes_in({**value["metadata"], **{key: child for key, child in value.items() if key != "metadata"}})
    elif _is_one_note(fields := Fields(value)):
        yield _read(value, fields)
    else:
        yield from _notes_in([child for child in value.values() if not isinstance(child, int | float)])


def _is_one_note(fields: Fields) -> bool:
    lists = [child for child in fields.values.values() if isinstance(child, list | dict)]
    holds_records = any(isinstance(item, dict) for child in lists for item in child)
    return (
        not lists
        or fields.has(*TURN_KEYS, *TURNS_KEYS)
        or (isinstance(fields.get(*TEXT_KEYS), str) and not holds_records)
    )


def _read(record: Mapping[str, Any], fields: Fields) -> Note:
    shown = [(key, _flat(child)) for key, child in record.items() if plain_key(key) not in _NOT_SHOWN]
    text = fields.text(*TEXT_KEYS) or _unnamed_text(record)
    return Note(
        text,
        fields.id(*TURN_KEYS) or None,
        _flat(fields.get(*_ENTITY)),
        tuple((key, child) for key, child in shown if child and child != text),
        _time(fields.get(*_TIME)),
        fields.text(*_SPEAKER),
        fields.text(*_SEGMENT),
        as_ids(covered) if (covered := fields.get(*TURNS_KEYS)) else (),
    )


def _unnamed_text(record: Mapping[str, Any]) -> str:
    """Under a name that we don't know: the one field that reads as a sentence, or all of a graph's triple."""
    said = [
        child
        for key, child in record.items()
        if isinstance(child, str) and not _BOOKKEEPING.search(plain_key(key)) and plain_key(key) not in _NOT_SAID
    ]
    longest = max(said, key=len, default="")
    return longest if longest.count(" ") > 3 else " ".join(said)


def _time(value: Any) -> datetime | None:
    if isinstance(value, int | float) and 1e8 < value < 1e13:  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).replace(tzinfo=None)
    stamp = read_stamp(value[:80]) if isinstance(value, str) else None
    return stamp[0] if stamp else None


def _flat(value: Any) -> str:
    return ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
