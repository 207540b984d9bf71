"""The thinking that a reasoning model leaves in its reply."""

import re
from collections.abc import Iterator

from camebench_core.text.words import Span, lowered, trimmed

_TAG = r"(?:think(?:ing)?|thoughts?|reasoning|scratchpad|analysis|reflection)"
_OPENING = re.compile(rf"<(?:{_TAG}|\|begin_of_thought\||\|channel\|>analysis<\|message\|)>|\[think\]")
_CLOSING = re.compile(rf"<(?:/{_TAG}|\|end_of_thought\||\|channel\|>final<\|message\|)>|\[/think\]")


def without_thinking(reply: str) -> str:
    return reply[slice(*outside_thinking(reply)[0])]


def outside_thinking(reply: str) -> tuple[Span, Span | None]:
    """What the reply says outside its thinking and, if it is nothing but thinking that never closes, that."""
    start, end = 0, len(reply)
    if "<" not in reply and "[" not in reply:
        return trimmed(reply, start, end), None
    text = lowered(reply)
    closings = [hit.end() for hit in _tags(_CLOSING, text, 0)]
    if closings and reply[closings[-1] :].strip():
        start = closings[-1]
    opening = next(_tags(_OPENING, text, start), None)
    if opening and not reply[start : opening.start()].strip():
        return (end, end), None if closings else (opening.end(), end)
    return trimmed(reply, start, opening.start() if opening else end), None


def _tags(tag: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
    """Like `finditer`, but skips to each bracket, which is many times faster in a long text."""
    for bracket in "<[":
        position = start - 1
        while (position := text.find(bracket, position + 1)) >= 0:
            if hit := tag.match(text, position):
                yield hit
