"""Finds how many tokens a reader saw, and how long a question took."""

import re
import statistics
from collections.abc import Hashable
from typing import Any

from camebench_core.formats.table import hints
from camebench_core.formats.table.amounts import amounts_in
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.columns import Column, Kind

_TOKENS = re.compile(r"\b(?:tokens?|toks?)\b")
_DURATION = re.compile(r"\b(?:time|latency|duration|elapsed|seconds|secs?|ms|millis\w*|timings?|took)\b")
_NOT_OF_ANSWERING = re.compile(
    r"\b(?:ingest\w*|index\w*|construct\w*|build|add|start|end|max|limit|budget|full|cached)\b"
)
_MILLISECONDS = re.compile(r"\b(?:ms|msec|millis\w*)\b")
_SECONDS = re.compile(r"\b(?:s|secs?|seconds)\b")


def find_costs(table: Assignment) -> None:
    numbers = [
        column
        for column in table.free()
        if column.kind is Kind.NUMBER
        and not column.is_under(hints.JUDGE, hints.GRADING, hints.SETTINGS, _NOT_OF_ANSWERING)
    ]
    counts = [column for column in numbers if column.is_under(_TOKENS)]
    seen = [column for column in counts if column.says(hints.CONTEXT, hints.RETRIEVAL)]
    prompts = [column for column in counts if column.says(hints.PROMPT)]
    table.take_first("context_tokens", table.documented("context_tokens") or seen[:1] or prompts[:1])
    times = [
        column for column in numbers if column.is_under(_DURATION) and column not in counts and _usual(column) < 1e7
    ]
    table.take_first("latency", table.documented("latency") or sorted(times, key=_scope)[:1])
    for column in table.roles.get("context_tokens", ()):
        table.amounts[column] = amounts_in(table, column, is_count=True)
    for column in table.roles.get("latency", ()):
        table.amounts[column] = _seconds_in(table, column)


def _scope(column: Column) -> int:
    """The whole question's time comes before that of the answer alone, and that before the search's."""
    rest = _SECONDS.sub("", _DURATION.sub("", column.leaf)).strip()
    if not rest or re.search(r"\b(?:total|e2e|overall)\b", rest):
        return 0
    return 1 if column.says(hints.ANSWER, hints.PREDICTION) else 2


def _usual(column: Column) -> float:
    return statistics.median(as_number(value) or 0 for value in column.sample) if column.sample else 0


def _seconds_in(table: Assignment, column: Column) -> dict[Any, float]:
    """Without a unit in its name, a usual value of several hundred is taken for milliseconds."""
    is_milliseconds = column.is_under(_MILLISECONDS)
    amounts = amounts_in(table, column, is_count=False, is_large=is_milliseconds)
    sample = [(value, amounts[value]) for value in column.sample if isinstance(value, Hashable) and value in amounts]
    if sample and not is_milliseconds:
        is_whole = all(number.is_integer() and not _has_decimals(value) for value, number in sample)
        is_seconds = column.is_under(_SECONDS) or (column.key == "latency" and not is_whole)
        is_milliseconds = not is_seconds and statistics.median(number for _, number in sample) >= 300
    return {value: number / 1000 for value, number in amounts.items()} if is_milliseconds else amounts


def _has_decimals(value: Any) -> bool:
    """Also where they are zero, as in `400.0`."""
    return isinstance(value, float) or bool(re.search(r"[.,]0{1,2}$", str(value)))
