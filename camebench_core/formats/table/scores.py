"""The scores that a run's files record."""

import math
from typing import Any

from camebench_core.files.fields import as_text
from camebench_core.text.words import shorten


class UnreadableScore(ValueError):
    pass


class OtherScale(UnreadableScore):
    """A number above 1, which casts doubt on the 0s and 1s in its column too."""


def as_fraction(name: str, value: Any) -> float | None:
    text = as_text(float(value) if isinstance(value, bool) else value).strip()
    if text.lower() in ("", "nan", "null", "none", "na", "n/a"):
        return None
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    shown = f"{name} is {shorten(text, 40)!r}, not a number from 0 to 1"
    if 1 + 1e-6 < number < math.inf:
        raise OtherScale(shown)
    if not 0 <= number <= 1 + 1e-6:
        raise UnreadableScore(f"{shown}, so the recorded score is left out")
    return min(number, 1.0)
