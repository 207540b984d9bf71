"""Where to read a long reply. It answers as it opens or as it concludes, or in a list; the rest is reasoning."""

import re
from collections.abc import Iterator

from camebench_core.answers.prose.asked import Asked
from camebench_core.answers.prose.statements import Places
from camebench_core.text.words import lowered

_LONG = 1200
_GLANCE = 120
_CONCLUDING = ("answer", "herefore", "onclu", "ltimately", "final choice", "final decision", "**")
_CONCLUSION = re.compile(r"[.\n]\s*(?P<opener>so|therefore|thus|hence|in conclusion)\b[^\n]*$")
_OPENING_ANSWER = re.compile(r"[^.\n]*\banswer is [^\s:]")
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correct|sorry|mistake|i mean|also|too\b|as well|maybe|perhaps|alternativ|possib|in fact|no,"
    r"|(?:could|might|may) (?:\w+ )?be)|\. or\b"
)
_ITEM = re.compile(r"\n[ \t]*(?:[-*+•|]|\d\d?[.)]) ?(?=\S)")


def glances(text: str, start: int, end: int, asked: Asked) -> Iterator[Places]:
    """The statements to read, ever more of them, until one gives the answer."""
    if end - start >= _LONG:
        yield from _plain_answer(text, start, end)
        reach = _GLANCE * (4 if asked.is_plan else 1)
        places = {*range(start, start + reach, 10), *range(end - 1, end - reach, -10)}
        places.update(text.rfind(word, start, end) for word in _CONCLUDING)
        if asked.wants_many or asked.is_plan:
            places.update(item.end() for item in _ITEM.finditer(text, start, end))
        yield sorted(places)
    yield None


def _plain_answer(text: str, start: int, end: int) -> Iterator[Places]:
    """A closing "So it is …", or an opening "The answer is …" that nothing reconsiders."""
    opening, closing = lowered(text[start : start + 2 * _GLANCE]), lowered(text[end - 2 * _GLANCE : end])
    if declared := _OPENING_ANSWER.match(opening):
        is_repeated = text.find("answer", start + declared.end(), end) >= 0
        if not is_repeated and not _SECOND_THOUGHT.search(opening[declared.end() :] + closing[_GLANCE:]):
            yield [start]
    elif concluded := _CONCLUSION.search(closing):
        yield [*range(end - len(closing) + concluded.start("opener"), end, 10)]
