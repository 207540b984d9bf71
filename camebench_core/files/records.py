"""The records of a file, with their line numbers, whether it is JSONL, a JSON array, indented objects or a table."""

import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from camebench_core.files import limits, workbooks
from camebench_core.files.cut_off import complete_rows
from camebench_core.files.delimited import delimited_rows, find_layout
from camebench_core.files.encoding import as_utf8
from camebench_core.files.grid import named_rows
from camebench_core.problems import InputError, Problem, UnusableFile, WrongKindOfFile

_decode = msgspec.json.Decoder().decode
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_LENIENT = json.JSONDecoder(strict=False)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_UNFINISHED = re.compile(r'\\?[\w.+-]*|"(?:[^"\\]++|\\.?)*+', re.S)  # a last word, number or string
_REJECTED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_TITLE = re.compile(rb"\s*\[[^\[\]{}\n]*\][^\n]*\n\s*\S")
"""A first line such as `[draft] run 3` or `[INFO] Starting`, which opens no JSON list."""
_NEVER_CLOSED = "the list is cut off after a whole record, so later ones may be missing."
_CUT_OFF = "the last record is cut off, as when a job is killed while writing."


class _Fault(NamedTuple):
    line: int
    position: int
    reason: str
    is_cut: bool

    def __str__(self) -> str:
        return _CUT_OFF if self.is_cut else f"the record is not valid JSON ({self.reason})."


class Record(NamedTuple):
    line: int
    value: dict[str, Any]
    share: float
    """How much of the file has been read once this record has."""
    delimiter: str = ""
    """What separates the cells of a CSV row, else nothing. Files with `;` write decimals with a comma."""


def read_records(name: str, content: bytes, problems: list[Problem]) -> Iterator[Record]:
    """Yields each object in the file. A broken one is reported in `problems` and the rest are still read."""
    if content.startswith(workbooks.SIGNATURES):
        return (Record(line, cells, 1.0) for line, cells in workbooks.workbook_rows(name, content, problems))
    if content.startswith((b'{"', b"{\n", b"[{", b"[\n")):  # JSON that was cut off inside a character is still UTF-8
        content = content.rstrip(bytes(range(0x80, 0x100)))
    data = _without_wrapping(as_utf8(name, content, problems))
    opening = re.match(rb"\s*(.)", data)
    if opening and opening[1] == b"[" and not _TITLE.match(data):
        return _array(name, data, problems)
    # A few lines of a log may come first. After an odd number of quotes, the brace is inside a table's cell.
    if (lead := re.match(rb"(?:[^\n]*\n){0,5}?\s*\{", data)) and lead[0].count(b'"') % 2 == 0:
        return _lines(name, data, problems)
    return _table(name, data.decode(), problems)


def parse_json(text: str) -> Any:
    """The value of a text that is JSON of a sane depth, else None."""
    try:
        value = _LENIENT.decode(text)
    except (ValueError, RecursionError):
        return None
    return None if _too_deep(value) else _scrub(value)


def _without_wrapping(data: bytes) -> bytes:
    """Blanks the code fence or the comment lines that come along when a file is copied from a page."""
    if not (lead := re.match(rb"(?:\s*+(?:```|//)[^\n]*+\n)+", data)):
        return data
    return b"\n" * lead[0].count(b"\n") + data[lead.end() :].rstrip().removesuffix(b"\n```")


def _table(name: str, text: str, problems: list[Problem]) -> Iterator[Record]:
    layout = find_layout(name, text)
    for line, cells in named_rows(name, delimited_rows(name, text, layout, problems), problems):
        yield Record(line, cells, 1.0, layout.delimiter)


def _lines(name: str, data: bytes, problems: list[Problem]) -> Iterator[Record]:
    """JSONL by the fast decoder, until a line needs the forgiving one."""
    stream = io.BytesIO(data)
    for number, line in enumerate(stream, 1):
        if line.isspace():
            continue
        try:
            value = _decode(line)
        except _REJECTED:
            value = None
        if not isinstance(value, dict):
            yield from _scan(name, data[stream.tell() - len(line) :].decode(), number, problems)
            return
        _check_depth(name, number, line, value)
        yield Record(number, value, stream.tell() / len(data))


def _array(name: str, data: bytes, problems: list[Problem]) -> Iterator[Record]:
    """One element at a time, so that a large array never stands in memory as a whole."""
    try:
        elements = _split_array(data)
    except _REJECTED:
        if re.match(rb"(?:\s*\[){%d}" % limits.NESTING, data):
            raise _nested_too_deeply(name, 1) from None
        said = len(problems)
        yield from _scan(name, data.decode(), 1, problems)
        if len(problems) == said and not data.rstrip().endswith(b"]"):
            problems.append(Problem("warning", name, data.rstrip().count(b"\n") + 1, _NEVER_CLOSED))
        return
    if elements and not any(memoryview(element)[0] == ord("{") for element in elements):
        raise WrongKindOfFile("is a JSON list that holds no objects", name)
    line, counted_to, end = 1, 0, data.index(b"[") + 1
    for element in elements:
        raw = bytes(element)
        start = data.index(raw[:1], end)
        line += data.count(b"\n", counted_to, start)
        counted_to, end = start, start + len(raw)
        try:
            value = _decode(raw)
        except _REJECTED:
            value = parse_json(raw.decode())
        if isinstance(value, dict):
            _check_depth(name, line, raw, value)
            yield Record(line, value, end / len(data))
        else:
            problems.append(Problem("warning", name, line, "is not a JSON object and was left out"))


def _scan(name: str, text: str, line: int, problems: list[Problem]) -> Iterator[Record]:
    """The standard decoder, which takes NaN and lone surrogates, resuming after each broken record."""
    broken: list[tuple[_Fault, str]] = []
    any_read = line > 1
    position = counted_to = 0
    while (gap := _BETWEEN_RECORDS.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted_to, start)
        counted_to = start
        try:
            if text[start] != "{":
                raise json.JSONDecodeError("expected an object", text, start)
            value, position = _LENIENT.raw_decode(text, start)
        except RecursionError:
            raise _nested_too_deeply(name, line) from None
        except ValueError as error:
            position = _next_record(text, start)
            fault = _fault(text, line, start, position, error)
            is_alone = not any_read and position == len(text)
            value = complete_rows(text[start : fault.position], is_cut=fault.is_cut, is_alone=is_alone)
            broken.append((fault, "Only the entries before this place were read." if value else "It was left out."))
            if len(broken) > limits.BROKEN_RECORDS:
                raise UnusableFile(
                    f"is not JSON: over {limits.BROKEN_RECORDS} records are broken", name, broken[0][0].line
                ) from None
            if not value:
                continue
        if _too_deep(value):
            raise _nested_too_deeply(name, line)
        any_read = True
        yield Record(line, _scrub(value), position / len(text))
    if broken and not any_read:
        raise InputError(str(broken[0][0]), name, broken[0][0].line)
    problems.extend(Problem("warning", name, fault.line, f"{fault} {outcome}") for fault, outcome in broken)


def _next_record(text: str, start: int) -> int:
    """Where the next object at the same indentation starts: deeper ones are parts of the broken record."""
    before = text[text.rfind("\n", 0, start) + 1 : start]
    indent = len(before) if before.isspace() else int(before == "[")
    following = re.compile(rf"\n[ \t]{{0,{indent}}}(?=\{{)").search(text, start)
    return following.end() if following else len(text)


def _fault(text: str, line: int, start: int, end: int, error: ValueError) -> _Fault:
    """Where a record breaks, and how."""
    last = start + len(text[start:end].rstrip(" \t\r\n\0"))
    position = min(getattr(error, "pos", start), last)
    reason = getattr(error, "msg", "a number is too long").removesuffix(" at").removesuffix(" starting")
    is_cut = end == len(text) and bool(_UNFINISHED.fullmatch(text, position, last))
    return _Fault(line + text.count("\n", start, position), position, reason, is_cut)


def _nested_too_deeply(name: str, line: int) -> InputError:
    return InputError(f"is nested deeper than the limit of {limits.NESTING} levels", name, line)


def _check_depth(name: str, line: int, raw: bytes, value: Any) -> None:
    if raw.count(b"[") + raw.count(b"{") > limits.NESTING and _too_deep(value):
        raise _nested_too_deeply(name, line)


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True


def _scrub(value: Any) -> Any:
    """NaN becomes null, and a lone surrogate a question mark, so that nothing downstream meets either."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return [_scrub(child) for child in value]
    if isinstance(value, dict):
        return {_scrub(key): _scrub(child) for key, child in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
