"""A run's settings: the fields that are the same in all its rows, or that stand beside them."""

import re
from collections.abc import Mapping
from typing import Any

from camebench_core.files.fields import as_text
from camebench_core.formats.entries import Setting
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.cells import as_count, as_number, unpacked
from camebench_core.formats.table.hints import spaced
from camebench_core.text.numerals import readings

OWN_FIELD = "settings"
_NO_SETTING = re.compile(
    r"\b(?:keys?|secret|password|auth\w*|token|url|path|dir|file|origin|total|mean|avg|average|median|std|min|p\d\d"
    r"|counts?|scores?|accuracy|accuracies|correct|time|timestamp|date|id|speakers?|status|description|category|by|per)\b"
)
_A_COUNT = re.compile(r"\b(?:tokens|budget|limit|window|size|length|chunk|depth|k|topk|cutoff|seed|dim\w*)$")
_LONGEST = 60


def settings_of(table: Assignment, beside: Mapping[str, Any]) -> dict[str, Setting]:
    constant = {
        column.name: column.values[0]
        for column in table.free()
        if len(column.distinct) == 1 and len(column.values) * 2 > len(table.rows)
    }
    found: dict[str, Setting] = {}
    for name, value in (*beside.items(), *constant.items()):
        if _is_a_setting(name, value):
            found.setdefault(
                short_name(name), numeric_setting(name, value, has_decimal_commas=table.has_decimal_commas)
            )
    given = [own for row in table.rows if isinstance(own := unpacked(row.cells.get(OWN_FIELD)), dict)]
    for name, value in given[0].items() if given else ():
        if all(own.get(name) == value for own in given):
            found[name] = value if isinstance(value, Setting) else "null" if value is None else as_text(value)
    return found


def short_name(name: str) -> str:
    """`config.top_k` is `top_k`, but `judge.model` keeps what it is the model of."""
    *outer, own = re.split(r"\.(?!\d)", name)
    telling = [
        part for part in outer if not hints.SETTINGS.search(spaced(part)) and not re.match("meta|summ|run", part)
    ]
    return "_".join((*telling[-1:], own))


def as_setting(value: Setting) -> Setting:
    """A table's cells are all text."""
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", value):
        return int(value) if "." not in value else as_number(value) or 0.0
    return value


def numeric_setting(name: str, value: Setting, *, has_decimal_commas: bool) -> Setting:
    """Also with digit grouping or a decimal comma. What may be two numbers, or a list such as `5,10`, stays text."""
    if not isinstance(value, str) or not (meant := readings(value)):
        return value
    count = as_count(value) or 0.0
    is_grouped = bool(re.search(r"\d\D\d{3}$", value)) and count.is_integer() and 1000 <= count < 1e15
    if is_grouped and (_A_COUNT.search(spaced(name)) or len(set(meant.values())) < len(meant)):
        return int(count)
    if has_decimal_commas and "," in value and "," in meant:
        return meant[","]
    return value if has_decimal_commas and is_grouped else as_setting(value)


def _is_a_setting(name: str, value: Any) -> bool:
    words = spaced(name)
    if _NO_SETTING.search(words) or (isinstance(value, str) and not 0 < len(value) <= _LONGEST):
        return False
    if hints.OTHER_MEASURE.search(words) or hints.F1.search(words) or words.endswith("prompt tokens"):
        return False
    return (
        bool(hints.SETTINGS.search(words) or hints.SETTING.search(spaced(name.rpartition(".")[2])))
        and (
            isinstance(value, str)
            or not re.search(r"\b(?:llm|judge|system|model|run|baseline)$", words)
            or words == "run"
        )
        and not (words.startswith("llm judge") and not words.endswith("model"))
    )
