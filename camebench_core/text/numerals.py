"""Numbers as people and spreadsheets write them, with either decimal mark and any digit grouping."""

import math
import re

from camebench_core.text.words import plain

NARROW_DIGITS = str.maketrans("０１２３４５６７８９＄％", "0123456789$%")
_NARROW = NARROW_DIGITS | str.maketrans("．，－＋", ".,-+")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}(?:([,. '])\d{3}(?:\2\d{3})*|(?:,\d\d)+,\d{3}))(?:([,.])(\d+))?")


def _grouped(text: str) -> tuple[str, str] | None:
    """A number without its grouping, and the decimal marks that go with how it is written."""
    hit = _GROUPED.fullmatch(text)
    if not hit or (mark := hit[3] or "") == (separator := hit[2] or ","):
        return None
    return re.sub("[,. ']", "", hit[1]) + (f".{hit[4]}" if mark else ""), mark or ",.".replace(separator, "")


def readings(text: str) -> dict[str, float]:
    """What a text means under each decimal mark that it allows: `1,200` is 1.2 under "," and 1200 under ".".

    The reading without digit grouping comes first.
    """
    if len(text) > 400:
        return {}
    text = (text if text.isascii() else plain(text).translate(_NARROW)).strip()
    found: dict[str, float] = {}
    if (number := _finite(text.replace(",", "."))) is not None:
        found = dict.fromkeys("," if "," in text else "." if "." in text else ",.", number)
    if (grouped := _grouped(text)) and (number := _finite(grouped[0])) is not None:
        found |= dict.fromkeys(grouped[1], number)
    return found


def _finite(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
