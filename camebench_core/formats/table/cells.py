"""The values that a table's cells hold as text."""

import ast
import json
import math
import re
import warnings
from typing import Any

from camebench_core.files.fields import as_ids
from camebench_core.files.records import parse_json
from camebench_core.text.numerals import readings

_NOTHING = frozenset(("", "nan", "null", "none", "na", "n/a", "-"))
_OPENING = re.compile(r"""\s*(?:\[\s*[\[({"'\]\d-]|\[(?:True|False|true|false)|\{\s*["'}])""")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
_DECIMAL_COMMA = re.compile(r"([^\w,;]{0,3})(\d+|\d{1,3}(?:\.\d{3})+),(\d\d?|\d{4,}|(?<=\b0,)\d{3})( ?[^\d,;]{0,4})")


def unpacked(value: Any) -> Any:
    """A list or an object that was written into a cell, as JSON or by Python. Anything else is left as it is."""
    if not isinstance(value, str) or not _OPENING.match(value) or value.rstrip()[-1] not in "]}":
        return value
    if (parsed := parse_json(value)) is not None:
        return parsed
    try:
        with warnings.catch_warnings(action="ignore"):  # about unknown escapes
            literal = ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", value.strip()))
        return parse_json(json.dumps(literal))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) < 8 and value.strip().lower() in _NOTHING
    return value is None or value == [] or value == {}


def as_number(value: Any) -> float | None:
    """As a score is read, so that `1,000` is 1."""
    if isinstance(value, str):
        return next(iter(readings(value).values()), None)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    try:
        return float(value) if math.isfinite(value) else None
    except OverflowError:
        return None


def with_decimal_point(value: Any) -> Any:
    """`120,50` as `120.50`. `1,250` stays, since it is more often a thousand."""
    hit = _DECIMAL_COMMA.fullmatch(value.strip()) if isinstance(value, str) else None
    return f"{hit[1]}{hit[2].replace('.', '')}.{hit[3]}{hit[4]}" if hit else value


def is_hollow(value: Any) -> bool:
    """Whether it is a list or an object with nothing in it, such as `{"turns": []}`, also as text."""
    if isinstance(value, str):
        value = unpacked(value) if len(value) < 200 else value  # a context is too long to parse for this
    children = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and all(
        not child or (isinstance(child, dict | list) and is_hollow(child)) for child in children
    )


def ids_in(value: Any) -> tuple[str, ...]:
    """Best first, from a list of ids, of pairs of id and score or of objects, or from an object of scores by id."""
    value = unpacked(value)
    if isinstance(value, dict) and all(as_number(score) is not None for score in value.values()):
        value = sorted(value, key=lambda name: -(as_number(value[name]) or 0))
    return as_ids(value)
