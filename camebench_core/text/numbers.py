"""Numbers in running text, in digits or in English words."""

import re
from decimal import Decimal

from text_to_num import text2num

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
NUMBER_WORDS = f"zero|{_UNITS}|{_TEENS}|{_TENS}|hundred|thousand".split("|")
_BELOW_100 = rf"(?:(?:{_TENS})(?:[ -](?:{_UNITS})\b)?|{_TEENS}|{_UNITS})"
_BELOW_1000 = rf"(?:(?:a|{_UNITS})[ -]hundred(?: (?:and )?{_BELOW_100}\b)?|{_BELOW_100})"
_WHOLE = rf"(?:(?:a|{_BELOW_1000})[ -]thousand(?: (?:and )?{_BELOW_1000}\b)?|{_BELOW_1000}|zero)\b"
IN_WORDS = rf"{_WHOLE}(?: and a half\b| point (?:{_UNITS}|zero)\b)?"
DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+"
"""These two are for other patterns to build on. `read_number` reads what they match."""
_IN_WORDS = re.compile(rf"\b{IN_WORDS}", re.I | re.ASCII)


def read_number(text: str) -> Decimal:
    """Of "1,250.5", "twenty-five", "a hundred" or "two and a half"."""
    if text[-1].isdigit():
        return Decimal(text.replace(",", ""))
    whole, half, _ = re.sub(r"\ba\b(?! half)", "one", text.lower()).replace("-", " ").partition(" and a half")
    return Decimal(".".join(str(text2num(part, "en")) for part in whole.split(" point ")) + ".5" * bool(half))


def in_digits(text: str) -> str:
    """With "25" for "twenty-five"."""
    return _IN_WORDS.sub(lambda hit: str(read_number(hit[0])), text)
