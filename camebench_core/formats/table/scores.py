"""The scores that a run's files record."""

from typing import Any

from camebench_core.files.fields import as_text
from camebench_core.formats.table.cells import as_number
from camebench_core.text.words import shorten


class UnreadableScore(ValueError):
    pass


class OtherScale(UnreadableScore):
    """A number above 1, which casts doubt on the 0s and 1s in its column too."""


def as_fraction(name: str, value: Any) -> float | None:
    text = as_text(float(value) if isinstance(value, bool) else value).strip()
    if text.lower() in ("", "nan", "null", "none", "na", "n/a"):
        return None
    given = as_number(text.rstrip("%％"))
    number = -1 if given is None else given / (100 if text.endswith(("%", "％")) else 1)
    shown = f"{name} is {shorten(text, 40)!r}, not a number from 0 to 1"
    if number > 1 + 1e-6:
        raise OtherScale(shown)
    if not 0 <= number <= 1 + 1e-6:
        raise UnreadableScore(f"{shown}, so the recorded score is left out")
    return min(number, 1.0)
