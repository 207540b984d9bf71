"""Any text file as UTF-8, or a message that says what the file is instead."""

import codecs
import json
import re

from camebench_core.problems import Problem, UnusableFile

HEAD_BYTES = 512
"""How much of a file tells whether it is text."""
_NOT_DATA = (
    (
        rb"version https://git-lfs",
        "a Git LFS pointer, not the data",
        "Run `git lfs pull`, or download the file itself.",
    ),
    (rb"\s*<(?i:!doctype|html|head|body|\?xml|!--)", "a saved web page, not data", "Download the raw file instead."),
    (rb"%PDF", "a PDF, not JSON or CSV", ""),
    (rb"PAR1", "a Parquet file", "Save it as JSONL or CSV."),
    (rb"PK\x03\x04", "a zip inside a folder or another zip", "Open it on its own."),
    (rb"\x80[\x02-\x05]", "a Python pickle", "Save it as JSONL."),
    (rb"(?:[^\x00-\x07\x0e-\x19]*+[\x00-\x07\x0e-\x19]){3}", "a binary file, not JSON or CSV", ""),
)


def as_utf8(name: str, data: bytes, problems: list[Problem]) -> bytes:
    """The file's text in UTF-8 without a byte-order mark."""
    head = data[:HEAD_BYTES]
    check_is_text(name, head.rstrip(b"\0") or head)  # a killed job can leave zeros at the end of a good file
    data = _transcoded(data)
    if not re.search(rb"\S", data):
        raise UnusableFile("is empty", name)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        message = "is not UTF-8 and was read as Windows-1252. If accents look wrong, save it as UTF-8."
        problems.append(Problem("warning", name, data.count(b"\n", 0, error.start) + 1, message))
        return data.decode(errors="camebench-windows").encode()
    return data


def check_is_text(name: str, head: bytes) -> None:
    """Refuses a file whose first bytes show that it is something else than data."""
    start = _transcoded(head)
    for pattern, what, advice in _NOT_DATA:
        if re.match(pattern, start):
            raise UnusableFile(f"is {what}", name, advice=advice)


def _transcoded(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    if encoding.startswith("utf-8"):
        return data.removeprefix(codecs.BOM_UTF8)
    return data.decode(encoding, errors="replace").encode()


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Only the bytes that aren't UTF-8, so that a character that is cut in two doesn't garble the whole ones."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error("camebench-windows", _as_windows)
