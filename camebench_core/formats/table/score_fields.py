"""Finds a run's recorded scores and the remarks beside them, and decides which score is the headline."""

import re
from collections.abc import Sequence

from camebench_core.answers.free_text import FreeText
from camebench_core.formats.entries import Total
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.candidates import OF_RETRIEVAL, Standing, TableCandidate, mark_of, standing_of
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.codes import evident_code
from camebench_core.formats.table.columns import Column, Kind
from camebench_core.formats.table.verdicts import find_verdict, is_about_retrieval, shows_retrieval

_GRADES_IN_PARTS = ("iscorrect", "correct", "verdict")
"""Verdict fields that also turn up beside the item scores of a list answer."""
_OTHER_F1 = re.compile(r"\b(?:s?bert|rouge)")
_NOT_GRADED = re.compile(r"(?:is )?(?:invalid|skipped|excluded|ungraded)")


def find_scores(table: Assignment, totals: Sequence[Total]) -> None:
    is_plain = table.documented("turn_ids") or table.documented("memory_snippets")
    if is_plain or not is_about_retrieval(table):
        _find_f1(table)
    _find_remarks(table)
    for column in table.roles.get("verdict", ()):
        if code := evident_code(column):
            table.codes[column] = code
    if table.wants("verdict"):
        find_verdict(table, totals)


def verdict_leads(table: Assignment) -> bool:
    """Whether the verdict is the headline. Where answers are lists, `correct` only sums up their item scores."""
    if "verdict" not in table.roles or "f1" in table.told:
        return False
    verdict = table.roles["verdict"]
    has_item_scores = "f1" in table.roles or {"precision", "recall"} <= table.roles.keys()
    is_a_judges = standing_of(verdict[0], table) is Standing.JUDGED and verdict[0].key not in _GRADES_IN_PARTS
    if not has_item_scores or "verdict" in table.told or is_a_judges or verdict[0].key == "grade":
        return True
    if table.benchmark:
        return isinstance(table.benchmark.rules, FreeText)
    pairs = ((mark_of(table, row, verdict), as_number(table.value(row, "f1"))) for row in table.sample)
    is_independent = any(mark and f1 is not None and mark.share == (f1 < 1) for mark, f1 in pairs)
    return is_independent and "recall" not in table.roles


def judges_whole(table: Assignment) -> bool:
    """Whether the table's verdicts are those of a benchmark whose answers are right or wrong as a whole."""
    return verdict_leads(table) and table.roles["verdict"][0].key not in _GRADES_IN_PARTS


def is_percent(column: Column) -> bool:
    """One stray number is a fault, and not a scale."""
    numbers = [as_number(value) or 0 for value in column.values]
    return max(numbers, default=0) <= 100 and sum(number > 10 for number in numbers) >= 3


def _find_f1(table: Assignment) -> None:
    numbers = [column for column in table.free() if column.kind is Kind.NUMBER and column.says(hints.F1)]
    hinted = [each for each in numbers if not each.says(hints.OTHER_MEASURE, hints.TIME)]
    hinted = [each for each in hinted if not each.is_under(*OF_RETRIEVAL, _OTHER_F1)]
    documented = [column for column in table.documented("f1") if column.kind is not Kind.OBJECT]
    table.take_first("f1", documented or sorted(hinted, key=lambda column: len(column.leaf))[:1])
    if any(map(is_percent, table.roles.get("f1", ()))):
        table.warn(f"read {quoted(table.roles['f1'])} as percent", level="info")
    parts = {role: table.documented(role) for role in ("precision", "recall")}
    if not all(found or role in table.roles for role, found in parts.items()) and "f1" not in table.roles:
        return
    has_no_answer = "gold" in table.roles and "prediction" not in table.roles
    is_free_text = table.benchmark is not None and isinstance(table.benchmark.rules, FreeText)
    may_be_retrievals = has_no_answer or (is_free_text and shows_retrieval(table))
    if may_be_retrievals and "f1" not in table.roles and table.told.keys().isdisjoint(parts):
        unused = [column for found in parts.values() for column in found]
        table.leave_unused(unused, "recall", f"{quoted(unused)} seem to measure retrieval, and went unused")
        return
    for role, found in parts.items():
        table.take_first(role, found)
    if may_be_retrievals and "f1" in table.roles and "f1" not in table.told:
        f1 = TableCandidate(table, table.roles["f1"], Standing.SCORED)
        if f1.follows_the_gold is False:
            table.warn(f"{quoted(f1.columns)} doesn't rise with right answers, so it may measure retrieval", "f1")


def _find_remarks(table: Assignment) -> None:
    texts = [column for column in table.free() if column.kind in (Kind.TEXT, Kind.TRUTH)]
    judging = [column for column in texts if column.is_under(hints.JUDGE, hints.GRADING)]
    failing = [column for column in judging if column.says(hints.ERROR) or column.leaf.endswith("failed")]
    failing += [column for column in texts if column.kind is Kind.TRUTH and _NOT_GRADED.fullmatch(column.leaf)]
    if table.wants("judge_error"):
        table.take("judge_error", *(each for each in failing if any(each.values) and not each.says(hints.TYPE)))
    table.take_first("error", table.documented("error"))
    table.take_first("reasoning", table.documented("reasoning"))
    reasons = [column for column in table.free() if column.kind is Kind.TEXT and column.says(hints.REASON)]
    judged = [each for each in reasons if each in judging or each.leaf in ("explanation", "reason")]
    table.take_first("judge_reasoning", table.documented("judge_reasoning") or judged[:1])
