"""Any text file as UTF-8, or a message that says what the file is instead."""

import json
import logging
import re

from camebench_core.problems import Problem, UnusableFile

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # we say it ourselves, with the file's name

HEAD_BYTES = 512
"""How much of a file tells whether it is text."""
_NOT_DATA = (
    (
        r"version https://git-lfs",
        "a Git LFS pointer, not the data",
        "Run `git lfs pull`, or download the file itself.",
    ),
    (r"\s*<(?i:!doctype|html|head|body|\?xml|!--)", "a saved web page, not data", "Download the raw file instead."),
    (r"%PDF", "a PDF, not JSON or CSV", ""),
    (r"PAR1", "a Parquet file", "Save it as JSONL or CSV."),
    (r"PK\x03\x04", "a zip inside a folder or another zip", "Open it on its own."),
    (r"\ufffd[\x02-\x05]", "a Python pickle", "Save it as JSONL."),
    (r"(?:[^\x00-\x07\x0e-\x19]*+[\x00-\x07\x0e-\x19]){3}", "a binary file, not JSON or CSV", ""),
)


def as_utf8(name: str, data: bytes, problems: list[Problem]) -> bytes:
    """The file's text in UTF-8 without a byte-order mark."""
    head = data[:HEAD_BYTES]
    check_is_text(name, head.rstrip(b"\0") or head)  # a killed job can leave zeros at the end of a good file
    if not data.isascii() or b"\0" in head:
        from bs4.dammit import UnicodeDammit  # imported late: most files are ASCII

        text = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "windows-1252"])
        data = (text.unicode_markup or "").encode()
        if not str(text.original_encoding).startswith("utf") or text.contains_replacement_characters:
            message = "is not UTF-8 and was read as Windows-1252. If accents look wrong, save it as UTF-8."
            problems.append(Problem("warning", name, None, message))
    if not re.search(rb"\S", data):
        raise UnusableFile("is empty", name)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def check_is_text(name: str, head: bytes) -> None:
    """Refuses a file whose first bytes show that it is something else than data."""
    start = head.decode(json.detect_encoding(head), errors="replace")
    for pattern, what, advice in _NOT_DATA:
        if re.match(pattern, start):
            raise UnusableFile(f"is {what}", name, advice=advice)
