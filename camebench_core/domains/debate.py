"""Debate: the names behind evidence ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from camebench_core.text.citations import DATE

EVIDENCE_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_DATED = re.compile(rf"\((?:{DATE})\)")
_QUOTED_NAME = re.compile(r"[\"“]([^\"“”\n()]{1,60})$")
_BARE_NAME = re.compile(r"\b([A-Z][\w&.-]* ?)$")
_QUOTED_WEIGHT = 4


def evidence_names(mentions: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Names each evidence id after the source that its turns cite most, from pairs of id and turn text.

    An id whose turns cite nothing keeps a short form of itself.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for evidence_id, text in mentions:
        votes[evidence_id].update(_cited(text))
    ranked = sorted(
        ((weight, evidence_id, name) for evidence_id, names in votes.items() for name, weight in names.items()),
        key=lambda vote: -vote[0],
    )
    names: dict[str, str] = {}
    taken: set[str] = set()
    for _, evidence_id, name in ranked:
        if evidence_id not in names and name not in taken:
            names[evidence_id] = name
            taken.add(name)
    for weight, evidence_id, name in ranked:  # two pieces of evidence may come from one source
        if weight > _QUOTED_WEIGHT:
            names.setdefault(evidence_id, name)
    return {evidence_id: names.get(evidence_id, f"evidence {evidence_id[:8]}") for evidence_id in votes}


def _cited(text: str) -> dict[str, int]:
    """Quotes are the benchmark's mark of a name, and the first source cited is usually the subject."""
    weights: dict[str, int] = {}
    for date in _DATED.finditer(text):
        before = text[max(0, date.start() - 62) : date.start()]
        quoted = _QUOTED_NAME.search(before) if re.match(r"[.,]?[\"”]", text[date.end() : date.end() + 2]) else None
        if hit := quoted or _BARE_NAME.search(before):
            name = hit[1].lstrip() + date[0]
            weights[name] = max(weights.get(name, 0), (_QUOTED_WEIGHT if quoted else 1) + (not weights))
    return weights
