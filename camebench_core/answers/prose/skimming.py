"""Where to read a long reply. It answers as it opens or as it concludes, or in a list; the rest is reasoning."""

import re
from collections.abc import Iterator

from camebench_core.answers.prose.asked import Asked
from camebench_core.answers.prose.statements import Places

_LONG = 1200
_GLANCE = 120
_CONCLUDING = ("answer", "herefore", "onclu", "ltimately", "final choice", "final decision", "**")
_ITEM = re.compile(r"\n[ \t]*(?:[-*+•|]|\d\d?[.)]) ?(?=\S)")


def glances(text: str, start: int, end: int, asked: Asked) -> Iterator[Places]:
    """Offsets into the statements to read first, and then None for all of them."""
    if end - start >= _LONG:
        reach = _GLANCE * (4 if asked.is_plan else 1)
        places = {*range(start, start + reach, 10), *range(end - 1, end - reach, -10)}
        places.update(text.rfind(word, start, end) for word in _CONCLUDING)
        if asked.wants_many or asked.is_plan:
            places.update(item.end() for item in _ITEM.finditer(text, start, end))
        yield sorted(places)
    yield None
