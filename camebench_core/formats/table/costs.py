"""Finds how many tokens a reader saw, and how long a question took."""

import re
import statistics

from camebench_core.formats.table import hints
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


def _scope(column: Column) -> int:
    """The whole question's time comes before that of the answer alone, and that before the search's."""
    rest = _SECONDS.sub("", _DURATION.sub("", column.leaf)).strip()
    if not rest or re.search(r"\b(?:total|e2e|overall)\b", rest):
        return 0
    return 1 if column.says(hints.ANSWER, hints.PREDICTION) else 2


def _usual(column: Column) -> float:
    return statistics.median(as_number(value) or 0 for value in column.sample) if column.sample else 0


def units_in_a_second(column: Column) -> int:
    """Without a unit in its name, a usual value of several hundred is taken for milliseconds."""
    if column.is_under(_MILLISECONDS):
        return 1000
    is_whole = all(isinstance(value, int) or str(value).isdigit() for value in column.sample)
    is_seconds = column.is_under(_SECONDS) or (column.key == "latency" and not is_whole)
    return 1 if is_seconds or _usual(column) < 300 else 1000
