"""The figures that a file states for itself, and the ways in which scripts count their rows to get them."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.hints import says, spaced

Shares = Sequence[float | None]
_OF_THE_WHOLE = re.compile(
    r"overall|all|totals?|summary|results?|metrics?|aggregated?|stat\w*|meta\w*|eval\w*|final|mean|avg|average|micro"
    r"|llm|judge[ds]?|as|a|j|scores?|accuracy|acc|rate|pct|percent\w*|correct|passed|pass|num|n|count|answers?"
    r"|majority|vote|token|f1|qa|lexical|questions"
)
_RATE = re.compile(
    r"\b(?:accuracy|acc|score|overall|j|judge|rate|pct|percent\w*|f1|em|match)$|\b(?:accuracy|score|f1|judge) "
)
_COUNT = re.compile(r"\b(?:correct|passed)(?: count| answers| questions)?$")
_WITHOUT = re.compile(r" ?\b(?:(?:excl\w*|without|non?|wo) (?:adv\w*|cat\w* 5|cat\w*5)|cats? ?1 (?:to )?4)\b")
_OF_A_PART = re.compile(
    r"\b(?:\d+|cat\d|by|per|hop|temporal|domain|adversarial|session|update|abst\w*|min|max|std|median|best|prev\w*"
    r"|paper|published|baseline|threshold|totals?$|count$|n$|num|questions$)\b"
)


class Total(NamedTuple):
    field: str
    value: float
    is_count: bool
    """Of correct answers. Any other is a mean, perhaps in percent."""
    is_overall: bool
    """Its name says no more than that it is the run's figure."""

    def __str__(self) -> str:
        return f"{self.value:g} as “{self.field}”"

    def is_about(self, role: str) -> bool:
        return not self.is_count if role == "f1" else not says(self.field, hints.F1)

    def agrees(self, shares: Shares) -> bool:
        """To the digits that it gives, which are at least those of a whole percent."""
        scores = [share for share in shares if share is not None]
        is_the_count = bool(scores) and self.value in (scores.count(1), sum(scores))
        if self.is_count or not scores or (is_the_count and self.value > 1):
            return is_the_count
        decimals = len(f"{self.value:.6f}".rstrip("0").partition(".")[2])
        scale, least = (100, 0) if self.value > 1 else (1, 2)
        return abs(self.value - scale * fmean(scores)) <= max(0.51 * 10 ** -max(decimals, least), 1e-4 * scale)


def totals_in(beside: Mapping[str, Any]) -> list[Total]:
    """Those for the whole run, the outermost first."""
    found = []
    for name, value in sorted(beside.items(), key=lambda item: item[0].count(".")):
        number = as_number(hit[1] if (hit := re.search(r"([\d.,]+) ?%", str(value)[:40])) else value)
        if number is None or number < 0 or says(name, hints.TYPE, hints.TIME, hints.SETTINGS, hints.ERROR):
            continue
        words = _WITHOUT.sub("", spaced(name)).strip()
        is_overall = all(map(_OF_THE_WHOLE.fullmatch, words.split()))
        if _COUNT.search(words) and (is_overall or not _OF_A_PART.search(words)):
            found.append(Total(name, number, number.is_integer(), is_overall))
        elif _RATE.search(words) and not _OF_A_PART.search(words) and number <= 100:
            found.append(Total(name, number, False, is_overall))
    return found


def ways_to_count(shares: Shares, failed: Sequence[bool], adversarial: Sequence[bool]) -> dict[str, Shares]:
    """Ours first, then each under what it does differently."""
    ours = [0.0 if is_failed else share for share, is_failed in zip(shares, failed, strict=True)]
    zeroed = [share or 0.0 for share in ours]

    def without(left_out: Sequence[bool], scores: Shares) -> Shares:
        return [None if is_out else share for share, is_out in zip(scores, left_out, strict=True)]

    return {
        "": ours,
        "leaves out the adversarial questions": without(adversarial, ours),
        "counts rows without a verdict as wrong": zeroed,
        "leaves out the adversarial questions, and counts others without a verdict as wrong": without(
            adversarial, zeroed
        ),
        "leaves out the failed generations": without(failed, ours),
    }
