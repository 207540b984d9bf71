"""The table of an Excel or OpenDocument workbook, with its cells as the text that a CSV would hold."""

import datetime
import io
from collections.abc import Iterator
from typing import NamedTuple

from camebench_core.files.encoding import HEAD_BYTES, check_is_text
from camebench_core.files.grid import LOOKED_AT, find_header, named_rows
from camebench_core.problems import Problem, UnusableFile, WrongKindOfFile, some_of

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How workbooks start. Other zips and other Office files start alike."""
SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SHEET_FIELD = "sheet"


class _Sheet(NamedTuple):
    name: str
    has_usual_names: bool
    rows: list[tuple[int, list[str]]]
    """From the header down, with their numbers."""

    @property
    def columns(self) -> set[str]:
        return {cell.strip() for cell in self.rows[0][1]} - {""}


def workbook_rows(name: str, content: bytes, problems: list[Problem]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of the main sheet and of those with its columns. Where these are several, each row names its sheet."""
    sheets = [sheet for title, cells in _cells(name, content) if (sheet := _table_of(title, cells))]
    if not sheets:
        raise WrongKindOfFile("is a workbook that holds no table", name)
    main = max(sheets, key=lambda sheet: (sheet.has_usual_names, len(sheet.rows)))
    alike = [sheet for sheet in sheets if sheet.columns == main.columns]
    if others := [sheet for sheet in sheets if sheet.columns != main.columns]:
        message = f"the sheet “{main.name}” was read. Left out, for other columns: {some_of([s.name for s in others])}"
        problems.append(Problem("warning" if any(s.has_usual_names for s in others) else "info", name, None, message))
    for sheet in alike:
        for number, cells in named_rows(name, sheet.rows, problems):
            yield number, {SHEET_FIELD: sheet.name, **cells} if len(alike) > 1 else cells


def _cells(name: str, content: bytes) -> list[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook  # imported late: few files need it

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = map(workbook.get_sheet_by_name, workbook.sheet_names)
        return [
            (sheet.name, [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)])
            for sheet in sheets
        ]
    except CalamineError as error:
        if not name.lower().endswith(SUFFIXES):
            check_is_text(name, content[:HEAD_BYTES])  # says what else it is
        advice = "Save it again, without a password."
        raise UnusableFile(f"is a damaged or locked workbook ({error})", name, advice=advice) from error


def _table_of(title: str, cells: list[list[str]]) -> _Sheet | None:
    header = find_header(cells[:LOOKED_AT])
    if header is None:
        return None
    return _Sheet(title, header.has_usual_names, list(enumerate(cells, 1))[header.position :])


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet shows: 7 and 0.3, not 7.0 and 0.30000000000000004
    if isinstance(cell, datetime.date) and not isinstance(cell, datetime.datetime):
        return f"{cell.day} {cell:%B %Y}"  # it was typed as words, and is graded against words
    return str(cell)
