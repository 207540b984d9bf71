"""Reads a field of counts or times, where `1,200` and `1.200` may each be a thousand or just over one."""

from collections.abc import Iterable
from typing import Any

from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.columns import Column, Kind
from camebench_core.problems import counted
from camebench_core.text.numerals import readings
from camebench_core.text.words import shorten

_OTHER = {",": ".", ".": ","}


def amounts_in(table: Assignment, column: Column, *, is_count: bool, is_large: bool = False) -> dict[Any, float]:
    """The number that each of its values means. `is_large` says that thousands are to be expected."""
    texts = {value: readings(value) for value in column.values if isinstance(value, str)}
    doubtful = [text for text, meant in texts.items() if len(set(meant.values())) > 1]
    amounts = {
        value: number for value in column.distinct.difference(doubtful) if (number := as_number(value)) is not None
    }
    if unreadable := [text for text, meant in texts.items() if not meant]:
        _leave_out(table, column, unreadable, "is not a number")
    if not doubtful:
        return amounts
    has_hundreds = any(number >= 100 for number in amounts.values())
    marks = _marks_shown(texts) or _likely_marks(table, doubtful, is_count, is_large, has_hundreds)
    if len(marks) == 1:
        (mark,) = marks
        return amounts | {text: texts[text][mark] for text in doubtful}
    small, large = sorted(texts[doubtful[0]].values(), key=abs)
    fault = f"may be {small:g} or {large:.0f}: nothing shows whether its mark groups digits or starts decimals"
    _leave_out(table, column, doubtful, fault, " Write the field without grouping, and not with three decimals.")
    return amounts


def _marks_shown(values: Iterable[Any]) -> set[str]:
    """The decimal marks of the values that allow only one, such as `0,5` and `1,200,000`."""
    allowed = (readings(value) for value in values if isinstance(value, str))
    return {mark for meant in allowed if len(meant) == 1 for mark in meant}


def _likely_marks(
    table: Assignment, doubtful: list[str], is_count: bool, is_large: bool, has_hundreds: bool
) -> set[str]:
    """The decimal mark of a field whose own values don't show it, or both marks where it can't be told."""
    written = {next(iter(readings(text))) for text in doubtful}
    shown = _marks_shown(value for each in table.columns if each.kind is Kind.NUMBER for value in each.sample)
    is_usual = written == (shown or {"," if table.has_decimal_commas else "."})
    grouping = {_OTHER[mark] for mark in written}
    if is_count:  # which is whole, so only `812.000` can have decimals
        return set(_OTHER) if is_usual and all(float(text[-3:]) == 0 for text in map(str.strip, doubtful)) else grouping
    if is_usual:  # though `1.200` beside a bare `950` looks grouped
        return set(_OTHER) if has_hundreds else written
    return grouping if is_large or has_hundreds or shown == grouping else set(_OTHER)


def _leave_out(table: Assignment, column: Column, texts: list[str], fault: str, advice: str = "") -> None:
    lost = set(texts)
    cells = counted(sum(isinstance(value, str) and value in lost for value in column.values), "such value")
    table.warn(f"“{shorten(texts[0], 40)}” in {quoted([column])} {fault}. Left out: {cells}.{advice}")
