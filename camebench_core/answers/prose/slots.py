"""Which slot of a day's plan each run of candidates fills."""

import re
from collections.abc import Iterator, Sequence

from camebench_core.answers.prose.settings import Setting
from camebench_core.text.plans import ATTRACTION, MEALS

Slots = tuple[str, ...]
_SLOT = re.compile(
    r"(?<!after )(?<!before )\b(?:(?P<breakfast>breakfast)|(?P<lunch>lunch)|(?P<dinner>dinner|supper|dine\b|dining at)"
    r"|(?P<hotel>stay|hotel|accommodation|lodging|based at|overnight|sleep|check\w*[ -]in|night\b)"
    r"|(?P<attraction>visit|attraction|activit|sightsee|sights?\b|explor|(?<!can )see\b|tour|excursion|outing"
    r"|trip to|stop at))\w*"
)
_LINK = re.compile(
    r" ?(?:(?:for|as|is|are|was|will be|serves as|to|hosts|covers)"
    r"(?: (?:for|the|a|an|your|their|our|both|day \d+'s|main|chosen|\w+'s))* |(?P<loose>[(|–—:-] ?)|(?=overnight))"
)
_MEAL_JOINT = re.compile(r" ?(?:and|&|/) ?(?=breakfast|lunch|dinner)")


def slots_of(settings: Sequence[Setting], intro: str, columns: Sequence[str]) -> Iterator[Slots]:
    """Named by its column, right after it or before it, or else as for the run or the line before."""
    slots, taken = _last_named(intro), 0
    for setting, column in zip(settings, columns, strict=True):
        after = setting.right + setting.tail
        leading = _last_named(setting.before[taken:])
        link = _LINK.match(after)
        trailing, end = _named_at(after, link.end()) if link and not (link["loose"] and leading) else ((), 0)
        taken = end if trailing else 0
        slots = _last_named(column) or trailing or leading or _carried(setting, slots)
        yield slots


def _carried(setting: Setting, slots: Slots) -> Slots:
    """Going somewhere for no stated meal is a visit."""
    is_outing = re.search(r"\b(?:go|going|head\w*) to|\bspend|\benjoy", setting.left)
    return (ATTRACTION,) if is_outing and (setting.members[0] or not slots) else slots


def _last_named(text: str) -> Slots:
    slots: Slots = ()
    position = 0
    while hit := _SLOT.search(text, position):
        slots, position = _named_at(text, hit.start())
    return slots


def _named_at(text: str, start: int) -> tuple[Slots, int]:
    """One slot, or several meals as in "lunch and dinner", and where they end."""
    slots, end = [], start
    while hit := _SLOT.match(text, start):
        slots.append(hit.lastgroup or "")
        end = hit.end()
        joint = _MEAL_JOINT.match(text, end)
        if not joint or slots[-1] not in MEALS:
            break
        start = joint.end()
    return tuple(slots), end
