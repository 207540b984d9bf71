"""A system's whole memory, which may lie in its run's folder: one note a record."""

import json
from collections.abc import Iterable

from camebench_core.files.fields import Fields
from camebench_core.files.records import Record
from camebench_core.formats.came import named_by_path
from camebench_core.formats.table import hints

_TEXT = ("text", "note", "note_text", "memory", "fact")
_SOURCE = ("turn_id", "turn_ids")
_OF_A_RUN = (hints.QUESTION, hints.ANSWER, hints.PREDICTION, hints.JUDGE, hints.VERDICT)


def is_note(given: Record) -> bool:
    """`content` is also the text of a benchmark's turn, so it counts only beside the turn that it is about."""
    record, names = Fields(given.value), hints.spaced(" ".join(given.value))
    text = record.get(*_TEXT, *(["content"] if record.has(*_SOURCE) and not record.has("role") else []))
    return isinstance(text, str) and not record.has("qid") and not any(hint.search(names) for hint in _OF_A_RUN)


def read_store(name: str, records: Iterable[Record]) -> list[str]:
    """Each note as JSON. One in a trajectory's folder is about that trajectory, unless it says otherwise."""
    within = {"trajectory": trajectory} if (trajectory := named_by_path(name)) else {}
    return [json.dumps(within | record.value, ensure_ascii=False) for record in records]
