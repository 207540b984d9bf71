"""Any text file as UTF-8, or a message that says what the file is instead."""

import codecs
import re

from camebench_core.problems import Problem, UnusableFile

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    (rb"[^\x00]*\x00", "a binary file, not JSON or CSV", ""),
)
_CHUNK = 2**22


def as_utf8(name: str, data: bytes, problems: list[Problem]) -> bytes:
    """The file's text in UTF-8 without a byte-order mark."""
    if wide := _wide_encoding(data):
        data = data.decode(wide, errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if not re.search(rb"\S", data):
        raise UnusableFile("is empty", name)
    # A killed job can leave zeros at the end of a good file.
    start = data[:512].rstrip(b"\0") or b"\0"
    for pattern, what, advice in _NOT_DATA:
        if re.match(pattern, start):
            raise UnusableFile(f"is {what}", name, advice=advice)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return data if _is_utf8(data) else _from_windows(name, data, problems)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if re.match(rb"(?:[^\x00]\x00){4}", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\x00[^\x00]){4}", data) else None


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _CHUNK):
            decoder.decode(data[start : start + _CHUNK])
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _from_windows(name: str, data: bytes, problems: list[Problem]) -> bytes:
    """Converts line by line: one bad line, such as a cut-off last one, must not garble the good ones."""
    lines = data.split(b"\n")
    foreign = [index for index, line in enumerate(lines) if not _is_utf8(line)]
    for index in foreign:
        lines[index] = lines[index].decode("cp1252", errors="replace").encode()
    message = "is not UTF-8 and was read as Windows-1252. If accents look wrong, save it as UTF-8."
    problems.append(Problem("warning", name, foreign[0] + 1, message))
    return b"\n".join(lines)
