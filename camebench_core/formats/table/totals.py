"""The figures that a file states for itself, beside its rows."""

import re
from collections.abc import Mapping
from typing import Any

from camebench_core.formats.entries import Total
from camebench_core.formats.registry import BENCHMARKS
from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import as_count, as_number
from camebench_core.formats.table.hints import spaced

_OF_THE_WHOLE = re.compile(
    r"overall|all|totals?|summary|results?|metrics?|aggregated?|stat\w*|meta\w*|eval\w*|final|mean|avg|average|micro"
    r"|llm|judge[ds]?|as|a|j|scores?|accuracy|acc|rate|pct|percent\w*|correct|passed|pass|num|n|count|answers?"
    r"|majority|vote|token|f1|qa|lexical|questions"
)
_RATE = re.compile(r"\b(?:accuracy|acc|score|overall|j|judge|rate|pct|percent\w*|f1)$|\b(?:accuracy|score|f1|judge) ")
_WITHOUT = re.compile(r" ?\b(?:(?:excl\w*|without|non?|wo) (?:adv\w*|cat\w* 5|cat\w*5)|cats? ?1 (?:to )?4)\b")
_OF_OTHERS = re.compile(r"\d|min|max|best|prev|paper|published|macro|task|strict|lenient")
_CORRECT = re.compile(r"\b(?:correct|passed)(?: count| answers| questions)?$")
_COUNT = re.compile(r"\b(?:totals?|count|n|num|questions)$")


def totals_in(beside: Mapping[str, Any]) -> list[Total]:
    """Those for the whole run, the outermost first. One with a word that we don't know counts only if no other does."""
    plain, other = [], []
    for name, value in sorted(beside.items(), key=lambda item: item[0].count(".")):
        number = as_number(value.removesuffix("%") if isinstance(value, str) else value)
        if number is None or number < 0:
            continue
        words = _WITHOUT.sub("", spaced(name)).strip()
        unknown = [word for word in words.split() if not _OF_THE_WHOLE.fullmatch(word)]
        if _CORRECT.search(words):
            total = Total(name, number if number.is_integer() else as_count(value) or number, is_count=True)
        elif _RATE.search(words) and not _COUNT.search(words) and number <= 100:
            total = Total(name, number, is_f1=bool(hints.F1.search(words)))
        else:
            continue
        if not unknown:
            plain.append(total)
        elif len(unknown) == 1 and "accuracy" in words and "." not in name and not _names_a_part(unknown[0]):
            other.append(total)
    return plain or other


def _names_a_part(word: str) -> bool:
    is_a_type = any(word in name for each in BENCHMARKS for name in each.question_types)
    parts = (hints.OTHER_MEASURE, hints.RETRIEVAL, hints.STATUS, hints.SETTING, hints.GOLD, hints.TYPE, _OF_OTHERS)
    return is_a_type or any(hint.search(word) for hint in parts)
