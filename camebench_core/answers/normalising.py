"""A reply as it would be typed, which is what the rules read: no terminal codes, wide digits or typeset spaces."""

import re

from camebench_core.text.numerals import NARROW_DIGITS
from camebench_core.text.words import Span

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)")
_TYPESET_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f]")
# Elsewhere these end a sentence or separate items.
_WIDE_POINT, _WIDE_COMMA = re.compile(r"(?<=\d)．(?=\d)"), re.compile(r"(?<=[０-９])，(?=[０-９]{3}(?!\d))")


def normalised(reply: str) -> str:
    text = _TERMINAL_CODE.sub("", reply) if "\x1b" in reply else reply
    if text.isascii():
        return text
    text = _WIDE_COMMA.sub(",", _WIDE_POINT.sub(".", text)) if "．" in text or "，" in text else text
    for wide, narrow in NARROW_DIGITS.items():  # many times faster than `translate` in a long text
        text = text.replace(chr(wide), chr(narrow))
    return _TYPESET_SPACE.sub(" ", text)


def original_spans(reply: str, parts: tuple[Span, ...]) -> tuple[Span, ...]:
    """Where parts of the normalised text stand in the reply itself."""
    codes = [hit.span() for hit in _TERMINAL_CODE.finditer(reply)] if parts and "\x1b" in reply else []

    def place(position: int) -> int:
        for start, end in codes:
            if start > position:
                break
            position += end - start
        return position

    return tuple((place(start), place(end - 1) + 1 if end > start else place(start)) for start, end in parts)
