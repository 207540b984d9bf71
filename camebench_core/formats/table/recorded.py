"""Reads the scores that a table's rows record."""

from typing import Any, NamedTuple

from camebench_core.files.fields import as_text
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.candidates import mark_of
from camebench_core.formats.table.cells import as_number, is_blank
from camebench_core.formats.table.columns import Kind
from camebench_core.formats.table.marks import FAILURE, VerdictMark, read_mark
from camebench_core.formats.table.rows import Row
from camebench_core.formats.table.score_fields import is_percent, verdict_leads
from camebench_core.formats.table.scores import UnreadableScore, as_fraction
from camebench_core.scoring import Score
from camebench_core.text.words import shorten

_NO_ERROR = ("", "none", "null", "nan", "false", "0", "n/a", "-")
_VERDICTS = {share: Score(share, share, share, is_verdict=True) for share in (0.0, 0.5, 1.0)}


class Recorded(NamedTuple):
    score: Score | None = None
    votes: tuple[bool, ...] = ()
    overlap: float | None = None
    judge_error: str = ""
    overlap_fault: str = ""


def error_in(value: Any) -> str:
    text = as_text(value or None)
    return "" if text.strip().lower() in _NO_ERROR else text


class ScoreReader:
    def __init__(self, table: Assignment) -> None:
        self._table = table
        self._reads_f1 = not verdict_leads(table) and not table.roles.keys().isdisjoint(("f1", "recall"))
        self._f1_is_percent = any(map(is_percent, table.roles.get("f1", ())))

    def _figure(self, row: Row, role: str) -> Any:
        number = as_number(value := self._table.value(row, role))
        return number / 100 if self._f1_is_percent and number is not None else value

    def read(self, row: Row, answer: str | None, error: str) -> Recorded:
        """Raises `UnreadableScore`."""
        table = self._table
        if self._reads_f1:
            precision, recall, f1 = (
                as_fraction(role, self._figure(row, role)) for role in ("precision", "recall", "f1")
            )
            if f1 is not None:
                return Recorded(Score(precision, recall, f1))
            if precision is not None and recall is not None:
                return Recorded(Score.of(precision, recall))
        if "verdict" not in table.roles:
            return Recorded()
        mark = mark_of(table, row, table.roles["verdict"])
        if mark is None or (mark.share or 0) > 1:
            mark = VerdictMark(as_fraction("the verdict", as_text(table.value(row, "verdict"))))
        overlap, fault = self._overlap(row)
        failure = mark.error or ("" if mark.share else self._failure(row, answer, error, mark))
        if failure or mark.share is None:
            return Recorded(overlap=overlap, judge_error=failure, overlap_fault=fault)
        return Recorded(_VERDICTS.get(mark.share) or Score(None, None, mark.share), mark.votes, overlap, "", fault)

    def _overlap(self, row: Row) -> tuple[float | None, str]:
        """The F1 beside a verdict, or why it can't be read. The verdict stands either way."""
        try:
            return None if is_blank(value := self._figure(row, "f1")) else as_fraction("f1", value), ""
        except UnreadableScore:
            shown = shorten(as_text(self._table.value(row, "f1")), 40)
            name = self._table.roles["f1"][0].name
            return None, f"{name} is {shown!r}, not a number from 0 to 1, so it is left out of the mean F1"

    def _failure(self, row: Row, answer: str | None, error: str, mark: VerdictMark) -> str:
        """Scripts often score a judge's failure as 0, and tell of it in another field."""
        for column in self._table.roles.get("judge_error", ()):
            given = row.cells.get(column.name)
            is_label = column.kind is not Kind.TRUTH and not column.says(hints.ERROR, hints.STATUS)
            if is_label and (label := read_mark(given)) is not None:
                if label.error:
                    return label.error
            elif failure := error_in(given):
                return f"“{column.name}” is set" if given is True else failure
        was_answered = not is_blank(answer) and not FAILURE.match(answer or "")
        if error and was_answered and (mark.share is None or hints.JUDGE.search(hints.spaced(error[:200]))):
            return error
        reason = as_text(self._table.value(row, "judge_reasoning"))
        return reason if FAILURE.match(reason) else ""
