"""Verdicts that only their whole field explains: letters, percent, a flag for wrong answers, or codes of any kind."""

import re
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from camebench_core.formats.table.answers import overlap
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.columns import Column
from camebench_core.formats.table.marks import read_mark

Code = Mapping[Any, float]
NEGATED = re.compile(r"^(?:is |was |answer |judged? )*(?:wrong|incorrect)$")
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}


def evident_code(column: Column) -> Code | None:
    values = column.distinct
    if values and values <= _LETTERS.keys() and "C" in values:
        return _LETTERS
    numbers = {value: as_number(value) for value in values} if len(values) <= 6 else {}
    if 100 in numbers.values() and set(numbers.values()) <= {0, 50, 100}:
        return {value: (number or 0) / 100 for value, number in numbers.items()}
    if column.says(NEGATED) and len(values) <= 4:
        marks = {value: read_mark(value) for value in values}
        return {value: 1 - mark.share for value, mark in marks.items() if mark and mark.share in (0, 1)} or None
    return None


def learnt_code(table: Assignment, column: Column) -> Code | None:
    """For two or three values that we can't read: the one that goes with answers that hold the gold means right."""
    if len(column.distinct) not in (2, 3) or column.length > 30:
        return None
    held: dict[Any, list[float]] = defaultdict(list)
    for row, golds in zip(table.sample, table.golds(), strict=True):
        value, answer = row.cells.get(column.name), table.value(row, "prediction")
        if golds and answer is not None and isinstance(value, str | int | float) and value in column.distinct:
            held[value].append(overlap(golds, answer))
    means = sorted(((fmean(shares), value) for value, shares in held.items() if len(shares) >= 4), key=lambda m: -m[0])
    if len(means) < 2 or means[0][0] - means[1][0] < 0.3:
        return None
    return {value: float(value == means[0][1]) for value in column.distinct}
