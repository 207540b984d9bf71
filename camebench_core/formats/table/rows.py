"""The rows of a table, wherever a JSON document keeps them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from camebench_core.files.fields import Fields, plain_key
from camebench_core.files.records import Record
from camebench_core.formats.table.roles import PREDICTION_NAMES, ROLES

_ASKS = ("question_id", "qid", "question", "query")
_ANSWERS = ("answer", "memory_snippets", *ROLES["turn_ids"], *PREDICTION_NAMES)
_CONTAINERS = ("qa", "results", "predictions", "answers", "outputs", "questions", "samples", "data", "rows", "items")


class Row(NamedTuple):
    line: int | None
    cells: dict[str, Any]
    """The row's fields; those of a nested object also stand under dotted names."""
    group: str
    """The key of the list that holds the row, in files that group their rows."""


def table_rows(records: Iterable[Record]) -> Iterator[Row]:
    for record in records:
        line, value = record.line, record.value
        fields = Fields(value)
        is_row = fields.has(*_ASKS) or (fields.has(*_ANSWERS) and (fields.has("id") or not fields.has(*_CONTAINERS)))
        lists = {
            key: rows for key, rows in value.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
        }
        if lists and not is_row and (len(lists) == len(value) or fields.has(*_CONTAINERS)):
            shared = {key: cell for key, cell in value.items() if plain_key(key) in map(plain_key, ROLES["trajectory"])}
            for group, rows in lists.items():
                yield from (Row(None, _flatten({**shared, **row}), group) for row in rows if isinstance(row, dict))
        elif not is_row and _holds_only_objects(value):
            yield from _keyed_rows(value, "")
        elif not is_row and _is_keyed_by_ids(value):
            yield from (Row(None, {"id": key, "value": cell}, "") for key, cell in value.items())
        else:
            yield Row(line, _flatten(value), "")


def _is_keyed_by_ids(value: dict[str, Any]) -> bool:
    """Ids hold digits, which the names of all of a row's fields hardly do."""
    return len(value) > 1 and all(any(map(str.isdigit, key)) for key in value)


def _holds_only_objects(value: dict[str, Any]) -> bool:
    return bool(value) and all(isinstance(child, dict) for child in value.values())


def _keyed_rows(rows: dict[str, Any], group: str) -> Iterator[Row]:
    """Rows under their question ids, perhaps under their trajectories."""
    for key, row in rows.items():
        if not group and _holds_only_objects(row) and not Fields(row).has(*_ASKS, *_ANSWERS):
            yield from _keyed_rows(row, key)
        else:
            yield Row(None, _flatten({"id": key, **row}), group)


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    nested = {
        f"{key}.{inner}": cell for key, child in row.items() if isinstance(child, dict) for inner, cell in child.items()
    }
    return {**row, **nested}
