"""CSV and its kin: finds the delimiter, and reads the rows as spreadsheets and scripts write them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from camebench_core.files.grid import LOOKED_AT, find_header
from camebench_core.problems import Problem, UnusableFile, WrongKindOfFile, counted

_PLAIN_TEXT = "is plain text, not JSON or a table"


class Layout(NamedTuple):
    delimiter: str
    header_line: int
    width: int


def find_layout(name: str, text: str) -> Layout:
    csv.field_size_limit(2**31 - 1)
    fits = [fit for delimiter in ",;\t|" if (fit := _fit(text[: 2**18], delimiter))]
    if not fits:
        raise WrongKindOfFile(_PLAIN_TEXT, name)
    return max(fits, key=lambda fit: fit[0])[1]


def delimited_rows(name: str, text: str, layout: Layout, problems: list[Problem]) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows below it, each with the line that it starts on."""
    lines = io.StringIO(text, newline="").readlines()
    done = layout.header_line - 1
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and all(_is_bare_row(line, layout) for line in lines[done:end]):
                    break
                yield done + 1, row
                done = end
            else:
                return
        except csv.Error as error:
            if not _is_bare_row(lines[done], layout):
                problems.append(_cut_off(name, lines, done, layout, error))
                return
        yield done + 1, lines[done].rstrip("\r\n").split(layout.delimiter)
        done += 1


def _is_bare_row(line: str, layout: Layout) -> bool:
    """Scripts write tab-separated rows without quoting, so that a quote in one is part of its text."""
    return layout.delimiter == "\t" and line.count("\t") == layout.width - 1


def _cut_off(name: str, lines: list[str], done: int, layout: Layout, error: csv.Error) -> Problem:
    """The warning for a quote that is still open where the file ends. Any other fault leaves no row certain."""
    try:
        next(csv.reader([*lines[done:], '"'], delimiter=layout.delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        if name.lower().endswith((".csv", ".tsv")) or done >= 10:
            advice = "Put the cell in quotes, and double the quotes inside it."
            raise UnusableFile(f"is not a well-formed table ({error})", name, done + 1, advice=advice) from error
        raise WrongKindOfFile(_PLAIN_TEXT, name) from error
    later = len(lines) - done - 1
    lost = f"It and the {counted(later, 'line')} after it were" if later else "It was"
    return Problem("warning", name, done + 1, f"the row is cut off: a quote opens and never closes. {lost} left out.")


def _fit(sample: str, delimiter: str) -> tuple[tuple[bool, int, int], Layout] | None:
    """How well a delimiter explains the file's start, and the layout that it gives."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    lines = [1]
    with suppress(csv.Error):
        for row in islice(reader, LOOKED_AT):
            rows.append(row)
            lines.append(reader.line_num + 1)
    header = find_header(rows)
    if header is None:
        return None
    width = len(rows[header.position])
    alike = sum(len(row) == width for row in rows[header.position :])
    return (header.has_usual_names, alike, width), Layout(delimiter, lines[header.position], width)
