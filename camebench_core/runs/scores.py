"""The scores that a run's files record."""

from typing import Any

from camebench_core.files.fields import as_text
from camebench_core.text.words import shorten


class UnreadableScore(ValueError):
    pass


def as_fraction(name: str, value: Any) -> float | None:
    text = as_text(float(value) if isinstance(value, bool) else value).strip()
    if text.lower() in ("", "nan", "null", "none", "na", "n/a"):
        return None
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1 + 1e-6:
        raise UnreadableScore(
            f"{name} is {shorten(text, 40)!r}, not a number from 0 to 1, so the recorded score is left out"
        )
    return min(number, 1.0)
