"""A judge's verdict in any of its forms: a truth, a label, a fraction, an object or several votes."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import as_number, is_blank, unpacked
from camebench_core.formats.table.hints import spaced

_LABELS = {
    0.5: r"partial(?:ly)?(?: correct| credit)?|half(?: correct)?",
    0.0: r"incorrect|wrong|failures|mismatch|no match|not correct|not attempted|no|n|false|fail(?:ed)?"
    r"|rejected|abstain(?:ed)?|refused|miss(?:ed)?|hallucinat\w+|omission|falsch|错误|[✗✘❌]",
    1.0: r"(?:fully )?correct(?: abstention)?|right|yes|y|true|match|pass(?:ed)?|accepted|wahr|正确|[✓✔✅]",
}
_LABEL = re.compile(
    f"(?:{'|'.join(f'({pattern})' for pattern in _LABELS.values())})"
    r"(?: (?:answer|question|case|example|sample|result|prediction|item|test|qa)s?)?"
)
_IN_A_REPLY = re.compile(
    r"^\W*(?i:(yes|no|(?:in|partially )?correct|wrong|true|false))\s*(?:[.,:;!*\n(–—-]|$)"
    r"|\b((?:NOT |PARTIALLY |IN)?CORRECT|WRONG)\b(?!.*\b(?:(?:IN)?CORRECT|WRONG)\b)",
    re.S,
)
_NO_VERDICT = re.compile(r"skip(?:ped)?|pending|un(?:graded|judged|scored)|not (?:graded|judged|evaluated)|excluded")
_FAILED = re.compile(
    r"(?:\w+ )?(?:error|timeout|exception)|err|unknown|invalid|unpars\w+|(?:judge|eval\w*|parse) failed"
)
FAILURE = re.compile(
    r"\W*(?:(?:llm |api |judge |judging |eval\w* |grading |pars\w+ )+(?:call )?(?:error|failed|timed out)"
    r"|(?:\w*error|exception)(?::| code| during| in (?:judg|eval)| while| calling)"
    r"|(?:failed|unable) to (?:parse|judge|evaluate|grade))",
    re.I,
)
"""How scripts begin the text that they put in the place of a judge's reply."""


class CellVerdict(NamedTuple):
    share: float | None = None
    """None where there is no verdict. Above 1 on another scale."""
    votes: tuple[bool, ...] = ()
    error: str = ""


_RIGHT, _WRONG = CellVerdict(1.0), CellVerdict(0.0)


def read_verdict(value: Any) -> CellVerdict | None:
    """None for a value that is no verdict at all."""
    if isinstance(value, int) and value in (0, 1):
        return _RIGHT if value else _WRONG
    value = unpacked(value)
    if is_blank(value):
        return CellVerdict()
    if isinstance(value, list):
        return by_majority(*map(read_verdict, value))
    if isinstance(value, dict):
        return by_majority(*map(read_verdict, value.values())) if are_numbered(*value) else _of_object(value)
    if (number := as_number(value)) is not None:
        return CellVerdict(error=f"it gave {value}") if number == -1 else CellVerdict(number) if number >= 0 else None
    return _of_text(str(value))


def is_label(value: Any) -> bool:
    """Whether it is a word that only a verdict would be."""
    return (
        isinstance(value, str)
        and len(value) < 24
        and bool(re.search(r"correct|wrong|^pass(?:ed)?$|正确|[✓✔✅]", value, re.I))
    )


@lru_cache(maxsize=256)
def are_numbered(*names: str) -> bool:
    """Such as `judgment_1` and `judgment_2`, and not `correct@1` and `correct@5`."""
    parts = [re.fullmatch(r"(.*?)(\d\d?)(\D*)", name) for name in names]
    numbers = sorted(int(hit[2]) for hit in parts if hit)
    is_one_name = len({hit and (hit[1], hit[3]) for hit in parts}) == 1
    return is_one_name and numbers in (list(range(len(parts))), list(range(1, len(parts) + 1)))


@lru_cache(maxsize=256)
def by_majority(*verdicts: CellVerdict | None) -> CellVerdict | None:
    """A vote that failed doesn't count, and a tie is half right."""
    if None in verdicts:
        return None
    shares = [verdict.share for verdict in verdicts if verdict and verdict.share is not None]
    if len(verdicts) == 1 or not shares:
        return next((verdict for verdict in verdicts if verdict != CellVerdict()), CellVerdict())
    if not set(shares) <= {0, 1}:
        return CellVerdict(sum(shares) / len(shares))
    lead = 2 * sum(shares) - len(shares)
    return CellVerdict(0.5 if lead == 0 else float(lead > 0), tuple(map(bool, shares)) if len(shares) > 1 else ())


@lru_cache(maxsize=256)
def _of_text(text: str) -> CellVerdict | None:
    label = " ".join(re.sub(r"[_*.!\"'\[\]\ufe0f-]", " ", text[:80]).lower().split())
    if hit := _LABEL.fullmatch(label):
        return CellVerdict(list(_LABELS)[(hit.lastindex or 1) - 1])
    if _NO_VERDICT.fullmatch(label):
        return CellVerdict()
    if _FAILED.fullmatch(label) or FAILURE.match(text):
        return CellVerdict(error=text)
    if label.endswith("%") and (percent := as_number(text.strip()[:-1])) is not None:
        return CellVerdict(percent / 100)
    hit = _IN_A_REPLY.search(text if len(text) < 2000 else f"{text[:100]} {text[-1000:]}")
    return _of_text(hit[1] or hit[2]) if hit else None


def _of_object(value: dict[str, Any]) -> CellVerdict | None:
    named = {spaced(key): child for key, child in value.items()}
    if error := next((child for key, child in named.items() if hints.ERROR.search(key) and child), None):
        return CellVerdict(error=str(error))
    for hint in (hints.VERDICT, hints.JUDGE, hints.GRADING, re.compile("label"), hints.OUTCOME):
        verdicts = (
            read_verdict(child) for key, child in named.items() if hint.search(key) and not hints.REASON.search(key)
        )
        if verdict := next(filter(None, verdicts), None):
            return verdict
    return by_majority(*map(read_verdict, value.values()))
