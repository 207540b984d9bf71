"""The figures that a file states for itself, beside its rows."""

import re
from collections.abc import Mapping
from typing import Any

from camebench_core.formats.entries import Total
from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.hints import spaced

_OF_THE_WHOLE = re.compile(
    r"overall|all|totals?|summary|results?|metrics?|aggregated?|stat\w*|meta\w*|eval\w*|final|mean|avg|average|micro"
    r"|llm|judge[ds]?|as|a|j|scores?|accuracy|acc|rate|pct|percent\w*|correct|passed|pass|num|n|count|answers?"
    r"|majority|vote|token|f1|qa|lexical|questions"
)
_RATE = re.compile(r"\b(?:accuracy|acc|score|overall|j|judge|rate|pct|percent\w*|f1)$|\b(?:accuracy|score|f1|judge) ")
_CORRECT = re.compile(r"\b(?:correct|passed)(?: count| answers| questions)?$")
_COUNT = re.compile(r"\b(?:totals?|count|n|num|questions)$")


def totals_in(beside: Mapping[str, Any]) -> list[Total]:
    """Those for the whole run, the outermost first. Any other word in a name makes it a figure for some part."""
    totals = []
    for name, value in sorted(beside.items(), key=lambda item: item[0].count(".")):
        words = spaced(name)
        number = as_number(value.removesuffix("%") if isinstance(value, str) else value)
        if number is None or number < 0 or not all(map(_OF_THE_WHOLE.fullmatch, words.split())):
            continue
        if _CORRECT.search(words):
            totals.append(Total(name, number, is_count=True))
        elif _RATE.search(words) and not _COUNT.search(words) and number <= 100:
            totals.append(Total(name, number, is_f1=bool(hints.F1.search(words))))
    return totals
