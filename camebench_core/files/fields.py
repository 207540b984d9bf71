"""A record's fields, whatever the letter case or separators of its keys and the types of its values."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from camebench_core.files.records import parse_json

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "correct", "right", "pass", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "0", "0.0"), False),
}


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    """`question_id`, `questionId` and `Question ID` are one key."""
    return re.sub(r"[\s_-]", "", key).lower()


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def as_id(value: Any) -> str:
    """Spreadsheets and data frames turn the id 7 into 7.0."""
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def as_ids(value: Any) -> tuple[str, ...]:
    """A list of ids, also from a table cell that holds one as text."""
    if isinstance(value, str):
        value = re.findall(r"[^\s;,|'\"\[\]]+", value)
    values = value if isinstance(value, list) else [value]
    values = [item[0] if isinstance(item, list) and item else item for item in values]  # pairs of id and score
    ids = (Fields(item).id("turn_id", "id") if isinstance(item, dict) else as_id(item) for item in values)
    return tuple(dict.fromkeys(filter(None, ids)))


def as_texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, str) and value.startswith("[") and isinstance(parsed := parse_json(value), list):
        value = parsed
    return tuple(filter(None, map(as_text, value if isinstance(value, list) else [value])))


def as_truth(value: Any) -> bool | None:
    return _TRUTHS.get(as_text(value).strip().lower())


class Fields:
    """Looks fields up by any of several names. A null counts as absent."""

    __slots__ = ("values",)

    def __init__(self, record: Any) -> None:
        items = record.items() if isinstance(record, dict) else ()
        self.values: Mapping[str, Any] = {plain_key(key): value for key, value in items}

    def has(self, *names: str) -> bool:
        """Whether any of these keys stands in the record, even with a null."""
        return any(plain_key(name) in self.values for name in names)

    def get(self, *names: str) -> Any:
        for name in names:
            if (value := self.values.get(plain_key(name))) is not None:
                return value
        return None

    def text(self, *names: str) -> str:
        return as_text(self.get(*names))

    def id(self, *names: str) -> str:
        return as_id(self.get(*names))

    def items(self, *names: str) -> list[Any]:
        value = self.get(*names)
        return value if isinstance(value, list) else [] if value in (None, "") else [value]

    def child(self, *names: str) -> "Fields":
        return Fields(self.get(*names))
