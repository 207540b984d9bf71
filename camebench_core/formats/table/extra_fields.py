"""Finds what stands beside a run's score: its second figure, reasons and errors."""

import re

from camebench_core.answers.free_text import FreeText
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.columns import Kind
from camebench_core.formats.table.score_fields import Rank, ScoreField

_NOT_GRADED = re.compile(r"^(?:is )?(?:invalid|skipped|excluded|ungraded)$")


def find_extra_fields(fields: Assignment, scores: list[ScoreField]) -> None:
    f1 = sorted((each for each in scores if each.role == "f1"), key=lambda each: len(each.column.leaf))
    fields.take_first("f1", f1[0].columns if f1 and "verdict" in fields.roles else ())
    # Without an F1 beside them, a precision and a recall are often those of retrieval.
    is_free_text = fields.benchmark is not None and isinstance(fields.benchmark.rules, FreeText)
    is_a_log = ("gold" in fields.roles and "prediction" not in fields.roles) or (is_free_text and fields.retrieves)
    parts = {role: fields.own(role) or fields.roles.get(role, ()) for role in ("precision", "recall")}
    if "f1" in fields.roles or (all(parts.values()) and not is_a_log and "f1" not in fields.told):
        for role, columns in parts.items():
            fields.take_first(role, columns)

    texts = [each for each in fields.free if each.kind in (Kind.TEXT, Kind.TRUTH) and fields.table.scores is None]
    judging = [column for column in texts if column.is_under(hints.JUDGE, hints.GRADING)]
    failing = [each for each in judging if each.says(hints.ERROR) or each.leaf.endswith("failed")]
    failing = [each for each in texts if (each in failing and not each.says(hints.TYPE)) or each.says(_NOT_GRADED)]
    labels = (each for each in scores if each.rank >= Rank.CORRECT and each.column in texts)
    failing += [each.column for each in labels if any(given and given.error for given in each.verdicts)]
    if fields.wants("judge_error"):
        fields.take("judge_error", *(column for column in dict.fromkeys(failing) if any(column.values)))
    fields.take_first("error", fields.own("error"))
    fields.take_first("reasoning", fields.own("reasoning"))
    reasons = [each for each in texts if each in fields.free and each.kind is Kind.TEXT and each.says(hints.REASON)]
    reasons = [each for each in reasons if each in judging or each.leaf in ("explanation", "reason")]
    fields.take_first("judge_reasoning", fields.own("judge_reasoning") or reasons[:1])
