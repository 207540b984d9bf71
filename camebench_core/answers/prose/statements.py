"""Cuts a reply into sentences, list items and table rows, each with what introduces it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from camebench_core.text.words import Span

Kind = Literal["sentence", "line", "item", "row", "heading"]
Places = list[int] | None
"""Sorted offsets into the statements that are wanted; None for all."""

_LONGEST = 5000
_PARAGRAPH = 300
_LINE = re.compile(r".+")
_BULLET = re.compile(r"[\s>]*(?:[-*+–·▪◦→]\s+|•\s*|\(?\d{1,2}[.)]\s+|\(?[a-d]\)\s+)")
_HEADING = re.compile(r"#{1,6}\s.{0,100}|(\*\*|__)[^*_]{1,60}\1:?")
_RULE = re.compile(r"[\s|:=*_-]{1,200}|```\w*")
_SENTENCE_END = re.compile(r"[.!?][.!?\"')*_]{0,5}\s+")
_ABBREVIATION = re.compile(r"\b(?:n\. ?d|e\.g|i\.e|[A-Z]\.[A-Z]|vs|St|Dr|Mrs?|Mt|approx|al)$")
_NUMBERED_RUN = re.compile(r"\b1[.)] .* 2[.)] ")


class Statement(NamedTuple):
    start: int
    end: int
    kind: Kind
    """A line is short and has no full stop; an item has a bullet or a number."""
    intro: str = ""
    """The heading that it stands under, and the line that introduces its list."""
    block: int = -1
    """Where its list or table starts."""
    columns: tuple[str, ...] = ()


def statements(text: str, start: int, end: int, places: Places = None) -> Iterator[Statement]:
    outline = _Outline(text, places)
    lines = (line for line in _LINE.finditer(text, start, end) if not line[0].isspace())
    for line, following in pairwise(chain(lines, [None])):
        if line is None or (places and line.start() > places[-1]):
            return
        for statement in outline.read(line, following[0][:_PARAGRAPH].strip() if following else ""):
            if _holds(places, statement.start, statement.end):
                yield statement._replace(end=min(statement.end, statement.start + _LONGEST))


@dataclass
class _Outline:
    """Where in the reply's Markdown the next line stands."""

    text: str
    places: Places
    heading: str = ""
    lead: str = ""
    block: int = -1
    block_kind: Kind = "sentence"
    columns: tuple[str, ...] = ()
    parent: tuple[int, str] | None = None
    """The indent and the text of the last item that is not nested."""

    def read(self, line: re.Match[str], following: str) -> list[Statement]:
        if len(line[0]) > _PARAGRAPH and not _holds(self.places, line.start(), line.end() + _PARAGRAPH):
            return []
        content = line[0].strip()
        if _RULE.fullmatch(content):
            return []
        if "|" in content and "|" in following and "-" in following and _RULE.fullmatch(following):
            self._enter("row", line)
            self.columns = tuple(content.lower().split("|"))
            return [Statement(*line.span(), "heading", self.heading)]
        if content.startswith("|") or ("|" in content and self.block_kind == "row"):
            self._enter("row", line)
            return [Statement(*line.span(), "row", f"{self.heading} {self.lead}", self.block, self.columns)]
        if bullet := _BULLET.match(line[0]):
            return self._item(line, line.start() + bullet.end())
        if following and _HEADING.fullmatch(content):
            self._enter("heading", line)
            self.heading, self.lead = content, ""
            return [Statement(*line.span(), "heading")]
        return self._paragraph(line, introduces=content.rstrip("*_ ").endswith(":") or bool(_BULLET.match(following)))

    def _enter(self, kind: Kind, line: re.Match[str]) -> None:
        if kind != self.block_kind:
            self.lead = self.lead if self.block_kind == "sentence" else ""
            self.block, self.block_kind, self.columns, self.parent = line.start(), kind, (), None

    def _item(self, line: re.Match[str], start: int) -> list[Statement]:
        self._enter("item", line)
        indent = len(line[0]) - len(line[0].lstrip())
        intro = f"{self.heading} {self.lead}"
        if self.parent and self.parent[0] < indent:
            intro += f" {self.parent[1]}"
        else:
            self.parent = indent, self.text[start : min(line.end(), start + 100)]
        return [
            Statement(*span, "item", intro, self.block) if span[0] == start else Statement(*span, "sentence", intro)
            for span in self._sentences(start, line.end())
        ]

    def _paragraph(self, line: re.Match[str], *, introduces: bool) -> list[Statement]:
        spans, content = self._sentences(*line.span()), line[0].strip()
        if len(spans) == 1 and not introduces and len(content) < 80 and content[-1] not in ".!?":
            self._enter("line", line)
            return [Statement(*spans[0], "line", f"{self.heading} {self.lead}", self.block)]
        self._enter("sentence", line)
        intros = [f"{self.heading} {self.lead}", *[self.heading] * len(spans)]
        self.lead = self.text[max(spans[-1][0], line.end() - 200) : line.end()] if introduces and spans else ""
        return [Statement(*span, "sentence", intro) for span, intro in zip(spans, intros, strict=False)]

    def _sentences(self, start: int, end: int) -> list[Span]:
        """In a long paragraph, only those around the places."""
        if self.places is None or end - start < _PARAGRAPH:
            return _split(self.text, start, end)
        spans: list[Span] = []
        done = start
        for place in self.places[bisect_left(self.places, start) : bisect_left(self.places, end)]:
            if place >= done:
                first = self.text.rfind(". ", done, max(done, place - 8))
                last = self.text.find(". ", place + 8, end)
                spans += _split(self.text, done if first < 0 else first + 2, done := end if last < 0 else last + 2)
        return spans


def _holds(places: Places, start: int, end: int) -> bool:
    return places is None or bisect_left(places, start) < bisect_left(places, end)


def _split(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for stop in _SENTENCE_END.finditer(text, start, end):
        dot = stop.start()
        goes_on = stop[0].count(".") == 1 and (
            _ABBREVIATION.search(text, max(start, dot - 7), dot) or _is_list_number(text, start, dot, end)
        )
        if stop.end() < end and not goes_on:
            spans.append((start, stop.end()))
            start = stop.end()
    return [*spans, (start, end)]


def _is_list_number(text: str, start: int, dot: int, end: int) -> bool:
    """As in "They are 1. A 2. B"."""
    is_number = text[dot - 1].isdigit() and text[dot - 2 : dot - 1] in " ("
    return is_number and bool(_NUMBERED_RUN.search(text, max(start, dot - 1000), min(end, dot + 200)))
