"""Rows of cells as named fields: finds the header, which may stand under a title, and names each row's cells by it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from camebench_core.problems import Problem, counted

LOOKED_AT = 60
"""How many rows it takes to find the header."""
_LOWEST_HEADER = 20
_LONGEST_NAME = 64
_USUAL_NAME = re.compile(
    r"(?:[a-z]+[\s_.-]?){0,2}?"
    r"(?:id|question|query|answer|gold|pred|prediction|response|output|hypothesis|content|role|score|f1|correct)s?",
    re.I,
)
_FIGURE = re.compile(r"[\d\s.,:/%+T-]+")
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|avg|mean|overall):?", re.I)


class Header(NamedTuple):
    """A row that may be the header. Of two, the greater is the likelier."""

    has_usual_names: bool
    names_every_column: bool
    has_rows_alike: bool
    rows_above: int
    """Counted downwards from 0, so that the higher of two rows wins."""

    @property
    def position(self) -> int:
        return -self.rows_above


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The likeliest header among a table's first rows."""
    candidates = []
    for position, row in enumerate(rows[:_LOWEST_HEADER]):
        names = [cell.strip() for cell in row if cell.strip()]
        if len(names) < 2 or any(len(name) >= _LONGEST_NAME for name in names):
            continue
        below = [other for other in rows[position + 1 :] if any(other)]
        filled = Counter(column for other in below for column, cell in enumerate(other) if cell)
        # A data frame's index, in the first column, has no name.
        used = [column for column, count in filled.items() if column and count > len(below) / 2]
        is_named = all(column < len(row) and row[column].strip() for column in used)
        candidates.append(
            Header(
                sum(bool(_USUAL_NAME.fullmatch(name)) for name in names) > 1,
                bool(below) and is_named and not any(map(_FIGURE.fullmatch, names[:2])),
                any(len(other) == len(row) for other in below),
                -position,
            )
        )
    return max(candidates, default=None)


def named_rows(
    name: str, rows: Iterable[tuple[int, Sequence[str]]], problems: list[Problem]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. `rows` starts with the header. Empty rows and its repeats are passed over."""
    rest = iter(rows)
    header_line, first = next(rest, (0, ()))
    header = [cell.strip() for cell in first]
    keys = _distinct(header)
    if repeated := [cell for cell, key in zip(header, keys, strict=True) if cell != key]:
        message = f"has several columns named “{repeated[0]}”. The later ones are numbered, as in “{repeated[0]} (2)”."
        problems.append(Problem("warning", name, header_line, message))
    needed = max((column for column, key in enumerate(keys, 1) if key), default=0)
    for line, row in rest:
        stripped = [cell.strip() for cell in row]
        if not any(stripped) or stripped == header:
            continue
        if _TOTAL.fullmatch(stripped[0]) and all(_FIGURE.fullmatch(cell) for cell in stripped[1:] if cell):
            problems.append(Problem("info", name, line, f"is a row of totals (“{stripped[0]}”) and was left out"))
        elif any(stripped[len(header) :]) or len(row) < needed:
            message = f"has {counted(len(row), 'cell')} where the header has {len(header)}. It was left out."
            problems.append(Problem("warning", name, line, message))
        else:
            yield line, {key: cell for key, cell in zip(keys, row, strict=False) if key}


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    keys = []
    for cell in header:
        seen[cell] += 1
        keys.append(f"{cell} ({seen[cell]})" if cell and seen[cell] > 1 else cell)
    return keys
