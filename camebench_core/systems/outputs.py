"""Reads what a system returns: turn ids, texts, notes or an answer of its own."""

import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from camebench_core.files.fields import Fields, as_ids, as_text, plain_key
from camebench_core.model import Trajectory, seconds
from camebench_core.runs.notes import TEXT_KEYS, TURN_KEYS, TURNS_KEYS
from camebench_core.systems.context import Context, Passage

EXPECTED = (
    "Expected a list of turn ids (turn.id), of texts or of notes (mappings with a text or a turn_id), best first; "
    'or its own answer, as a string or as {"answer": ..., "retrieved": [...]}.'
)
_BOOKKEEPING = re.compile(r"(?:user|agent|run|actor|history|memory|note|group)?(?:id|uuid)|hash|embedding|vector")
"""A store's own fields. They differ from run to run, and would only use up the reader's budget."""
Clean = Callable[[str], str]


class WrongReturn(Exception):
    def __init__(self, what: str, value: object = "") -> None:
        super().__init__(f"returned {what}{f', {value!r}' if value != '' else ''}")


def read_output(returned: object, trajectory: Trajectory, clean: Clean) -> tuple[str | None, Context | None]:
    """Its own answer and what it retrieved. `clean` is applied to every text that will be recorded."""
    if isinstance(returned, str):
        if returned in trajectory.position:
            raise WrongReturn("a turn id of type str, and not a list", returned)
        return clean(returned), None
    if not isinstance(returned, Mapping) or "answer" not in returned:
        return None, _context(_items(returned), trajectory, clean)
    answer, retrieved = returned["answer"], returned.get("retrieved", returned.get("results"))
    parts = answer if isinstance(answer, list | tuple) else [answer]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise WrongReturn(f"an answer that is {_kind(answer)}", answer)
    context = None if retrieved is None else _context(_items(retrieved), trajectory, clean)
    return clean("; ".join(map(as_text, parts))), context


def read_store(returned: object, trajectory: Trajectory, clean: Clean) -> tuple[dict[str, Any], ...]:
    notes = (_note({"text": item} if isinstance(item, str) else item, trajectory, clean) for item in _items(returned))
    return tuple(note for note in notes if note.get("text"))


def _items(returned: object) -> list[Any]:
    items = returned["results"] if isinstance(returned, Mapping) and "results" in returned else returned
    if not isinstance(items, list | tuple):
        raise WrongReturn(_kind(items), "" if items is None else items)
    if wrong := [item for item in items if not isinstance(item, str | Mapping)]:
        raise WrongReturn(f"a list that holds {_kind(wrong[0])}", wrong[0])
    return [str(item) if isinstance(item, str) else item for item in items]


def _context(items: list[Any], trajectory: Trajectory, clean: Clean) -> Context:
    if all(isinstance(item, str) for item in items):
        return _of_strings(items, trajectory, clean)
    passages: list[Passage] = []
    for item in items:
        if isinstance(item, str):
            passages += _of_strings([item], trajectory, clean).passages
        elif (note := _note(item, trajectory, clean)).get("text"):
            text = json.dumps(note, ensure_ascii=False) if len(note) > 1 else note["text"]
            passages.append(Passage(text, _turns_of(note)))
        else:
            passages += Context.of_turns(trajectory, _turns_of(note)).passages
    turn_ids = tuple(dict.fromkeys(turn_id for passage in passages for turn_id in passage.turn_ids))
    return Context(trajectory, tuple(dict.fromkeys(passages)), turn_ids or None)


def _of_strings(strings: list[str], trajectory: Trajectory, clean: Clean) -> Context:
    others = [text for text in strings if text not in trajectory.position]
    if not others:
        return Context.of_turns(trajectory, strings)
    # A mistaken id must not reach the reader as if it were a memory.
    if len(others) < len(strings) or _shape(others[0]) == _shape(trajectory.turn_ids[0]):
        raise _unknown_turn(others[0], trajectory)
    if all(re.fullmatch("[0-9]{1,9}", text) and int(text) <= len(trajectory.turns) for text in others):
        raise WrongReturn("what look like positions in the history", others)
    return Context.of_texts(trajectory, (clean(text) for text in strings if text.strip()))


def _note(given: Mapping[Any, Any], trajectory: Trajectory, clean: Clean) -> dict[str, Any]:
    """Flat, with `text` and `turn_id` or `turn_ids` under those names."""
    inner = given.get("metadata")
    record = {**(inner if isinstance(inner, Mapping) else {}), **{k: v for k, v in given.items() if v is not None}}
    record = {str(key): _plain(value, clean) for key, value in record.items() if key != "metadata"}
    fields = Fields(record)
    text, named = fields.get(*TEXT_KEYS), fields.get(*TURN_KEYS, *TURNS_KEYS)
    is_one = isinstance(named, str) and named in trajectory.position
    turn_ids = (named,) if is_one else as_ids(named) or tuple({fields.id("id")} & trajectory.position.keys())
    if unknown := [turn_id for turn_id in turn_ids if turn_id not in trajectory.position]:
        raise _unknown_turn(unknown[0], trajectory)
    if not isinstance(text, str) and not turn_ids:
        raise WrongReturn("a note with neither a text nor a turn_id", given)
    note: dict[str, Any] = {"text": text.strip()} if isinstance(text, str) else {}
    note |= {"turn_id": turn_ids[0]} if len(turn_ids) == 1 else {"turn_ids": turn_ids} if turn_ids else {}
    taken = set(map(plain_key, (*TURN_KEYS, *TURNS_KEYS)))
    return note | {
        key: value
        for key, value in record.items()
        if value not in (None, "", [], text) and key != "text" and plain_key(key) not in taken
        if not _BOOKKEEPING.fullmatch(plain_key(key)) and not _is_stamp_of_ingestion(key, value)
    }


def _plain(value: object, clean: Clean) -> Any:
    """As JSON can hold it. Fields that nest are left out, since they would be read back as notes of their own."""
    if isinstance(value, list | tuple | set):
        return [each for each in (_plain(inner, clean) for inner in value) if each is not None]
    if isinstance(value, str | datetime):
        return clean(value.isoformat() if isinstance(value, datetime) else value)
    if isinstance(value, int):
        return value
    with suppress(TypeError, ValueError):
        return json.loads(str(round(float(value), 6)))  # type: ignore[arg-type]
    return None


def _is_stamp_of_ingestion(key: str, value: object) -> bool:
    """Stores stamp a note with the hour that it was added, which the reader would take for the date of the talk."""
    if plain_key(key) not in ("createdat", "updatedat"):
        return False
    with suppress(ValueError):
        stamp = value if isinstance(value, int | float) else seconds(datetime.fromisoformat(str(value)))
        return abs(time.time() - stamp) < 7 * 86_400
    return False


def _turns_of(note: Mapping[str, Any]) -> tuple[str, ...]:
    return (note["turn_id"],) if "turn_id" in note else note.get("turn_ids", ())


def _unknown_turn(name: str, trajectory: Trajectory) -> WrongReturn:
    return WrongReturn(f"{name!r} as a turn id, which no turn of {trajectory.id} has")


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _shape(turn_id: str) -> str:
    """Without its numbers and the parts of a UUID."""
    return re.sub(r"[0-9a-f]{4,}|[0-9]+", "0", turn_id[:200])
