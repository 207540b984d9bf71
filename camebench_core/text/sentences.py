"""Where sentences end."""

import re
from collections.abc import Iterator

from camebench_core.text.words import Span

_END = re.compile(r"[.!?。\n](?:(?<=[。\n])\s*|[.!?\"”')*_]{0,5}\s+)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:n\. ?d|e\.g|i\.e|[a-z]\.[a-z]|vs|st|dr|mrs?|ms|mt|approx|al)|(?:^|\n)[ (*]*\d\d?)$", re.I
)


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Each without the space after it. A line break ends one too, and an abbreviation or a list's number doesn't."""
    end = len(text) if end is None else end
    for stop in _END.finditer(text, start, end):
        dot = stop.start()
        may_continue = text[dot] == "." and "\n" not in stop[0] and stop[0].count(".") == 1
        if not (may_continue and _ABBREVIATION.search(text[max(start, dot - 8) : dot])):
            if (last := dot + len(stop[0].rstrip())) > start:
                yield start, last
            start = stop.end()
    if start < end:
        yield start, end


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
