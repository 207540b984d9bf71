"""The whole rows of a JSON document that is cut off or broken. jiter reads what is there; half a row is dropped."""

import re
from typing import Any

import jiter

_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?', re.S)
_NAMES_A_QUESTION = re.compile(r"q|qid|query|question(?:[\s_-]?(?:id|text))?|question.*result", re.I)


def complete_rows(before: str, *, is_cut: bool, is_alone: bool) -> dict[str, Any]:
    """The object that `before`, the text up to its fault, opens: without any half row, and empty if it is one itself.

    `is_cut` says that the text just ends, and `is_alone` that the file holds no other record.
    """
    before = before.rstrip("0123456789.+-eE")  # 0.2 may be the start of 0.25
    try:
        document = jiter.from_json(before.encode(), partial_mode=True)
    except ValueError:
        return {}
    if not isinstance(document, dict) or _names_a_question(document):
        return {}
    brackets = _STRING.sub("", before)
    depth = sum(map(brackets.count, "[{")) - sum(map(brackets.count, "]}"))
    cut = _drop_open_row(document, depth, is_cut)
    if is_alone:
        return document if _holds_rows(document) else {}
    # Among other records, this one is a row itself unless it was cut in or just after a list of questions.
    lists = [rows for rows in (document.values() if depth == 1 else [cut]) if isinstance(rows, list)]
    return document if any(_names_a_question(row) for rows in lists for row in rows) else {}


def _drop_open_row(document: dict[str, Any], depth: int, is_cut: bool) -> Any:
    """Follows the `depth` containers that are still open down to the one that holds rows, and returns that one."""
    holder: Any = document
    for _ in range(depth - 1):
        siblings = list(holder.values()) if isinstance(holder, dict) else holder
        if not siblings:
            break
        if isinstance(holder, list):
            holder.pop()
            return holder
        if not _leads_to_rows(siblings[-1], siblings[:-1]):
            holder.popitem()
            return holder
        holder = siblings[-1]
    if isinstance(holder, list) and not is_cut:
        # A stray brace closes a row early, and its other fields then spill into the list.
        while holder and not isinstance(holder.pop(), dict):
            pass
    return holder


def _leads_to_rows(value: Any, earlier: list[Any]) -> bool:
    """An object that starts like the one before it is a row under its id."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    is_alike = bool(earlier) and isinstance(earlier[-1], dict) and list(earlier[-1])[:1] == list(value)[:1]
    return not is_alike and not _names_a_question(value) and _holds_rows(value)


def _names_a_question(value: Any) -> bool:
    return isinstance(value, dict) and any(
        _NAMES_A_QUESTION.fullmatch(key) and not isinstance(child, list) for key, child in value.items()
    )


def _holds_rows(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(child, dict) for child in value)
    if not isinstance(value, dict):
        return False
    objects = [child for child in value.values() if isinstance(child, dict)]
    return (
        len(objects) == len(value) > 1 or any(map(_names_a_question, objects)) or any(map(_holds_rows, value.values()))
    )
