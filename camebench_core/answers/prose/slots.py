"""Which slot of a day's plan each candidate fills."""

import re
from collections.abc import Iterable, Iterator

from camebench_core.answers.prose.mentions import Mention

SLOT = re.compile(
    r"(?<!after )(?<!before )\b(?:(?P<breakfast>breakfast)|(?P<lunch>lunch)|(?P<dinner>dinner|supper|dine\b)"
    r"|(?P<hotel>stay|hotel|accommodation|lodging|based at|overnight|sleep|check\w*[ -]in|night\b)"
    r"|(?P<attraction>visit|attraction|activit|sightsee|explor|see\b|tour|head\w* to|trip to|spend the (?!night)))"
)
_LINK = re.compile(r" ?(?:(?P<word>for|as|is|are)(?: (?:for|the|an?|your|their|both))* |[(|–—:-] ?)")


def slotted(mentions: Iterable[Mention]) -> Iterator[tuple[Mention, str]]:
    """By the slots named right after it, or else before it, or else as for the candidate or the line before."""
    slots, taken = [""], ""
    for each in mentions:
        after, leading = each.right + each.tail, _last_named(each.before.removeprefix(taken))
        link = _LINK.match(after)
        follows = link and SLOT.match(after, link.end()) and (link["word"] or not leading)
        taken = re.split(r"[,;.]| and (?!lunch|dinner)", after)[0] if follows else ""
        slots = _last_named(taken) or leading or (slots if "§" in each.preceding else _last_named(each.intro)) or [""]
        yield from ((each, slot) for slot in slots)


def _last_named(text: str) -> list[str]:
    """One slot, or two meals as in "lunch and dinner"."""
    hits = list(SLOT.finditer(text))[-2:]
    is_pair = len(hits) == 2 and re.fullmatch(r"(?: and | & |/)(?:lunch|dinner)", text[hits[0].end() : hits[1].end()])
    return [hit.lastgroup or "" for hit in hits[0 if is_pair else -1 :]]
