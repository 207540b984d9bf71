"""The parts of a chat model's reply: its thinking, what it says, and the answer that it labels as such."""

import json
import re

from camebench_core.text.numerals import NARROW_DIGITS
from camebench_core.text.sentences import sentence_spans
from camebench_core.text.thinking import outside_thinking
from camebench_core.text.words import Span, lowered, trimmed

_BEFORE_LABEL = re.compile(
    r"(?:(?P<final>\b(?:final|corrected|revised)[ _]?)|(?:^|[\n.!?)|]\s)[\s#>*_\d.-]*(?:(?:short|correct|best|my) )?"
    r"|\n|[<\"']|\b(?P<stated>(?:the|my|your) (?:(?:short|correct|best|right|most likely) )?))$"
)
_AFTER_LABEL = re.compile(
    r"answers?(?:(?P<tag>>)|(?P<key>[\"']\s*:\s*)|[*_ ]*(?:\([^()\n]{0,30}\)[*_ ]*)?(?:[:=]|-+ |\r?\n)(?:[*_]+(?=\s))?"
    r"|(?P<verb>(?: to (?:your|the|this) question)? (?:is|would be)\b:?))"
)
_SIGN_OFF = r"let me know|(?:i )?hope th|feel free"
_CLOSING_REMARKS = (  # each starts with one character, which `re` finds many times faster than a choice
    re.compile(
        r"\n[ #>*_(-]*(?:(?:explanation|reason(?:ing|s)?|rationale|justification|notes?|confidence|why)[*_]*\s*[:\n]"
        rf"|{_SIGN_OFF})"
    ),
    re.compile(rf"\. (?:(?:explanation|reason(?:ing)?):|{_SIGN_OFF})"),
)
_BOXED = re.compile(r"\\boxed\{(?:\\text\w*\{)?((?:[^{}]|\{[^{}]*\})*)\}")
_DECODER = json.JSONDecoder(strict=False)
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)")
_TYPESET_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f]")
# Elsewhere these end a sentence or separate items.
_WIDE_POINT, _WIDE_COMMA = re.compile(r"(?<=\d)．(?=\d)"), re.compile(r"(?<=[０-９])，(?=[０-９]{3}(?!\d))")


def spoken(reply: str) -> Span:
    """The reply without its thinking. Thinking that is cut off says nothing, unless it ends in a labelled answer."""
    said, unclosed = outside_thinking(reply)
    if unclosed is None:
        return said
    last_paragraph = max(unclosed[0], reply.rfind("\n\n", 0, len(reply.rstrip())))
    return labelled(reply, (last_paragraph, len(reply)), stated=True) or said


def labelled(reply: str, within: Span, *, stated: bool = False) -> Span | None:
    """What follows the last "Final answer:" or else "Answer:", in any markup. With `stated`, "the answer is" too."""
    offset, text = within[0], lowered(reply[within[0] : within[1]])
    if "\\" in text and (boxes := list(_BOXED.finditer(text))):
        found = boxes[0].span(1) if len(boxes) == 1 else (boxes[0].start(), boxes[-1].end())
    elif label := _last_label(text, stated):
        found = label.end(), _end_of_answer(text, label, stated)
    else:
        return None
    start, end = trimmed(reply, offset + found[0], offset + found[1])
    if reply[start : start + 1] == '"' == reply[end - 1 : end] and not re.search(r'["\\]', reply[start + 1 : end - 1]):
        start, end = start + 1, end - 1
    return (start, end) if start < end else None


def conclusion_within(reply: str, said: Span) -> Span:
    return labelled(reply, said, stated=True) or said


def conclusion(reply: str) -> str:
    """What a free-text reply is graded on: the answer that it labels, or else all that it says."""
    return reply[slice(*conclusion_within(reply, spoken(reply)))]


def _last_label(text: str, stated: bool) -> re.Match[str] | None:
    plain, position = None, len(text)
    while (position := text.rfind("answer", 0, position)) >= 0:
        after = _AFTER_LABEL.match(text, position)
        before = after and _BEFORE_LABEL.search(text[max(0, position - 24) : position])
        if not after or not before or (after["verb"] and not before["final"] and not (stated and before["stated"])):
            continue
        if before["final"]:
            return after
        plain = plain or after
    return plain


def _end_of_answer(text: str, label: re.Match[str], stated: bool) -> int:
    if label["tag"] and (closing := text.find("</", label.end())) >= 0:
        return closing
    if label["key"]:
        try:
            return _DECODER.raw_decode(text, label.end())[1]
        except (ValueError, RecursionError):
            pass
    start = trimmed(text, label.end(), len(text))[0]
    end = len(text)
    if stated and label["verb"]:  # a list may follow, so only a full stop ends it
        end = next((stop for _, stop in sentence_spans(text, start) if text[stop - 1] == "."), end)
    remarks = (remark.search(text, label.end(), end) for remark in _CLOSING_REMARKS)
    return min((hit.start() + 1 for hit in remarks if hit), default=end)


def normalised(reply: str) -> str:
    """As it would be typed, which is what the rules read: no terminal codes, wide digits or typeset spaces."""
    text = _TERMINAL_CODE.sub("", reply) if "\x1b" in reply else reply
    if text.isascii():
        return text
    text = _WIDE_COMMA.sub(",", _WIDE_POINT.sub(".", text)) if "．" in text or "，" in text else text
    for wide, narrow in NARROW_DIGITS.items():  # many times faster than `translate` in a long text
        text = text.replace(chr(wide), chr(narrow))
    return _TYPESET_SPACE.sub(" ", text)


def as_parts(reply: str, text: str, *spans: Span) -> tuple[Span, ...]:
    """Where spans of its normalised text stand in the reply itself. No parts stand for the whole reply."""
    if spans == (trimmed(text, 0, len(text)),):
        return ()
    codes = [hit.span() for hit in _TERMINAL_CODE.finditer(reply)] if "\x1b" in reply else []

    def place(position: int) -> int:
        for start, end in codes:
            if start > position:
                break
            position += end - start
        return position

    return tuple((place(start), place(end - 1) + 1 if end > start else place(start)) for start, end in spans)
