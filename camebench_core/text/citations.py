"""Short source names, such as "ObamaWH (2016)", and the ways people write them out."""

import re
from functools import lru_cache

DATE = r"(?:1[5-9]|20)\d\d[a-z]?|n\.\s?d\.?"
_SOURCE = re.compile(rf"(?P<name>[^()]{{1,60}}?)\s*\((?P<date>{DATE})\)")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]|\d+|[^\W\d_]+")
_GAP = r"[\s.,'’&-]+(?:(?:of|on|for|the|and|in|s)[\s.]+){0,2}"
_EXTRA_WORD = r"(?:[\s-]+(?!and\b|or\b)[^\W\d]+|['’]s)"


def is_source(name: str) -> bool:
    return _SOURCE.fullmatch(name) is not None


@lru_cache(maxsize=4096)
def written_out(name: str) -> re.Pattern[str] | None:
    """Finds a source under a longer name with the same date; None if `name` is no source.

    Each word of the short name must be there, and each lone capital must start a word.
    """
    source = _SOURCE.fullmatch(name)
    if not source or not (parts := _PARTS.findall(source["name"])):
        return None
    spelled = _GAP.join(re.escape(part) + (r"[^\W\d]*" if len(part) == 1 else "") for part in parts)
    if all(len(part) > 1 for part in parts):
        spelled = rf"(?:{_EXTRA_WORD}?[\s-]+|)".join(map(re.escape, parts))
    forms = [re.escape(source["name"]) + _EXTRA_WORD + "{0,2}"]
    forms.append(spelled + (_EXTRA_WORD + "{0,3}" if any(len(part) > 1 for part in parts) else ""))
    if len(parts) == 1 and 4 <= len(parts[0]) <= 6:  # an acronym written as a word
        forms.append(_GAP.join(rf"(?-i:{re.escape(letter.upper())})[^\W\d]*" for letter in parts[0]))
    date = r"n\.?\s?d\b\.?" if source["date"].startswith("n") else source["date"] + r"\b"
    return re.compile(rf"\b(?:{'|'.join(forms)})[\s,)\"”]*\(?{date}\)?", re.I)
