"""What shows that an object of a document is a row: a question, an answer, a verdict, or the shape of the others."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from camebench_core.files.fields import as_id, plain_key
from camebench_core.formats.table import hints
from camebench_core.formats.table.hints import spaced

Object = dict[str, Any]
Asks = Callable[[Object], str | None]
"""What tells an object's question from others, if it is a row."""


def is_a_result(key: str) -> bool:
    results = (hints.PREDICTION, hints.JUDGE, hints.VERDICT, hints.GRADING, hints.OUTCOME, hints.F1, hints.RETRIEVAL)
    return any(hint.search(spaced(key)) for hint in results)


def is_row(value: Object, row: Object) -> bool:
    """A failure may have nothing but its id in common with the other rows."""
    return alike(value, row) or ("error" in value and "id" in value and "id" in row)


def alike(one: Object, other: Object) -> bool:
    return bool(one) and len(one.keys() & other.keys()) * 2 > len(one)


@lru_cache(maxsize=4096)
def asking(key: str) -> int:
    """2 for the name of a question's text, 1 for that of its id."""
    name = spaced(key)
    if plain_key(key) in ("questionid", "qid", "qaid") or (hints.QUESTION.search(name) and hints.ID.search(name)):
        return 1
    is_other = (
        hints.TYPE.search(name) or hints.TIME.search(name) or hints.COUNT.search(name) or hints.SETTING.search(name)
    )
    return 2 if plain_key(key) == "questiontext" or (hints.QUESTION.search(name) and not is_other) else 0


def names_a_question(value: Object) -> str | None:
    named = None
    for key, cell in value.items():
        if (kind := asking(key)) == 2 and isinstance(cell, str) and (is_sentence(cell) or key.lower() == "question"):
            return cell
        if kind == 2 and isinstance(cell, dict) and key.lower() == "question":
            return as_id(cell.get("content") or cell.get("text") or cell.get("question") or cell.get("id"))
        if (kind == 1 or (key.lower() == "id" and answers(value))) and isinstance(cell, str | int | float):
            named = named or as_id(cell)
    return named


def holds_a_question(value: Object) -> str | None:
    return next((cell for cell in value.values() if isinstance(cell, str) and cell.endswith(("?", "？"))), None)


def holds_a_result(value: Object) -> str | None:
    is_judged = any(hints.JUDGE.search(spaced(key)) or hints.VERDICT.search(spaced(key)) for key in value)
    if answers(value) or (is_judged and not holds_lists(value) and not holds_objects(value)):
        return ""
    return None


def has_field(names: set[str]) -> Asks:
    return lambda value: next((as_id(cell) for key, cell in value.items() if plain_key(key) in names), None)


@lru_cache(maxsize=4096)
def _answering(key: str) -> bool:
    name = spaced(key)
    is_result = any(hint.search(name) for hint in (hints.PREDICTION, hints.ANSWER, hints.CONTEXT))
    is_other = any(hint.search(name) for hint in (hints.COUNT, hints.SETTING, hints.TIME)) or name == "memory"
    return (is_result and not is_other) or name.endswith(("turn ids", "prediction", "model answer"))


def answers(value: Object) -> bool:
    return any(_answering(key) and not (isinstance(cell, dict) and holds_objects(cell)) for key, cell in value.items())


def is_sentence(text: str) -> bool:
    return " " in text or not text.isascii() or text.endswith("?")


def holds_lists(value: Object) -> bool:
    return any(isinstance(cell, list) and cell and isinstance(cell[0], dict) for cell in value.values())


def holds_objects(value: Object) -> bool:
    return bool(value) and all(isinstance(cell, dict) for cell in value.values())


def is_keyed_by_ids(value: Object) -> bool:
    """Ids hold digits and questions end in a mark, which the names of all of a row's fields hardly do."""
    is_nested = holds_lists(value) or any(isinstance(cell, dict) for cell in value.values())
    return len(value) > 1 and not is_nested and all(re.search(r"[\d?]", key) for key in value)
