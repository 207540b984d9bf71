"""The fields that could be a verdict, each with its marks and with what its name says for it."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import overlap
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.codes import NEGATED, evident_code
from camebench_core.formats.table.columns import EACH, Column, Kind
from camebench_core.formats.table.marks import VerdictMark, are_numbered, by_majority, is_label, read_mark
from camebench_core.formats.table.rows import GROUP, Row

OF_RETRIEVAL = (hints.RETRIEVAL, hints.CONTEXT, hints.EVIDENCE, hints.SESSION, hints.TURN)
_NEVER = (hints.ID, hints.TYPE, hints.TIME, hints.GOLD, hints.TRAP)
_VOTES = re.compile(r"\b(?:votes|judge?ments|judges|verdicts|grades)\b")
_A_MODEL = re.compile(r"\b(?:llm|gpt\w*)\b")
_OF_THE_JUDGES_SETUP = re.compile("threshold|prompt|version|temperature")


class Standing(IntEnum):
    """What a field's name says of it, from the least like a verdict to the most."""

    NEVER = -2
    """Such as an id or a count."""
    OTHER = -1
    """Such as `success`, `exact_match` or a hit of retrieval."""
    UNNAMED = 0
    SCORED = 1
    CORRECT = 2
    JUDGED = 3


def standing_of(column: Column, table: Assignment) -> Standing:
    is_labelled = any(map(is_label, column.sample))
    is_outcome = column.says(hints.OUTCOME, hints.VERDICT, hints.GRADING)
    by_a_model = column.says(_A_MODEL) and (is_outcome or column.leaf in ("llm", "llm match"))
    is_judged = by_a_model or column.says(hints.JUDGE) or (column.is_under(hints.JUDGE) and is_outcome)
    is_setup = column.says(_OF_THE_JUDGES_SETUP) or (column.says(hints.SETTING) and not (is_judged or is_outcome))
    if column.says(NEGATED):
        return Standing.CORRECT
    if is_setup or column.says(*_NEVER, hints.COUNT):
        return Standing.SCORED if is_labelled and not column.says(hints.GOLD) else Standing.NEVER
    if column.says(hints.STATUS):
        return Standing.SCORED if is_labelled else Standing.OTHER
    # What stands around the answer too, such as `top_50`, says nothing.
    shared = [word for answer in table.roles.get("prediction", ()) for word in answer.path.split()]
    own = " ".join(word for word in column.path.split() if word not in shared)
    if column.says(hints.OTHER_MEASURE, hints.F1) or any(hint.search(own) for hint in OF_RETRIEVAL):
        return Standing.OTHER
    if is_judged:
        return Standing.JUDGED
    if column.says(hints.VERDICT, hints.GRADING) or is_labelled:
        return Standing.CORRECT
    return Standing.SCORED if is_outcome else Standing.UNNAMED


def mark_of(table: Assignment, row: Row, columns: Sequence[Column]) -> VerdictMark | None:
    marks = []
    for column in columns:
        value, code = row.cells.get(column.name), table.codes.get(column)
        is_coded = code and isinstance(value, str | int | float) and value in code
        marks.append(VerdictMark(code[value]) if code and is_coded else read_mark(value))
    return marks[0] if len(marks) == 1 else by_majority(*marks)


@dataclass(eq=False)
class TableCandidate:
    table: Assignment
    columns: tuple[Column, ...]
    """Several are votes."""
    standing: Standing

    @cached_property
    def marks(self) -> list[VerdictMark]:
        return [mark_of(self.table, row, self.columns) or VerdictMark() for row in self.table.rows]

    @cached_property
    def shares(self) -> list[float]:
        return [mark.share for mark in self.marks if mark.share is not None]

    @property
    def is_decided(self) -> bool:
        return set(self.shares) <= {0, 0.5, 1}

    @property
    def is_constant(self) -> bool:
        return len(self.shares) >= 10 and len(set(self.shares)) == 1

    @property
    def has_votes(self) -> bool:
        return any(mark.votes for mark in self.marks)

    def contradicts(self, other: "TableCandidate") -> bool:
        pairs = ((ours.share, theirs.share) for ours, theirs in zip(self.marks, other.marks, strict=True))
        return any(abs(a - b) > 0.5 for a, b in pairs if a is not None and b is not None)

    def completes(self, other: "TableCandidate") -> bool:
        """As a final verdict does a judge who was asked only where the words didn't match."""
        pairs = zip(self.marks, other.marks, strict=True)
        return any(ours.share and theirs.share is None for ours, theirs in pairs) and not self.contradicts(other)

    @cached_property
    def follows_the_gold(self) -> bool | None:
        """Whether answers that hold more of the gold score higher. None where the rows are too few to tell."""
        shares, held = [], []
        for row, golds in zip(self.table.sample, self.table.golds(), strict=True):
            mark, answer = mark_of(self.table, row, self.columns), self.table.value(row, "prediction")
            if mark and mark.share is not None and golds and answer is not None:
                shares.append(mark.share)
                held.append(overlap(golds, answer))
        if len(shares) < 4 or len(set(shares)) == 1 or len(set(held)) == 1:
            return None
        if statistics.correlation(shares, held) > max(0.35, 1.1 / len(shares) ** 0.5):
            return True
        return False if len(shares) >= 30 else None


def candidates_in(table: Assignment) -> list[TableCandidate]:
    standings = {column: standing_of(column, table) for column in table.free() if column.values}
    votes = {column for column, standing in standings.items() if _holds_votes(table, column, standing)}
    alike: dict[str, list[Column]] = {}
    for column, standing in standings.items():
        is_named = standing > Standing.UNNAMED
        is_single = column.kind not in (Kind.OBJECT, Kind.LIST) and votes.isdisjoint(column.ancestors)
        if standing is Standing.NEVER or not (is_single or column in votes):
            continue
        if not is_named and (len(column.distinct) > 3 or column.name == GROUP):
            continue
        if is_named and (code := evident_code(column)):
            table.codes[column] = code
        readable = [read_mark(value) is not None for value in column.sample]
        if column in table.codes or sum(readable) >= 0.7 * len(readable):
            alike.setdefault(re.sub(r"\d+", "#", column.name) if is_named else column.name, []).append(column)
    found = (
        TableCandidate(table, tuple(group), standings[group[0]])
        for columns in alike.values()
        for group in ([columns] if are_numbered(*(each.name for each in columns)) else [[each] for each in columns])
    )
    return [candidate for candidate in found if candidate.shares]


def _holds_votes(table: Assignment, column: Column, standing: Standing) -> bool:
    holds_the_answer = any(column in answer.ancestors for answer in table.roles.get("prediction", ()))
    if standing <= Standing.UNNAMED or EACH in column.name or holds_the_answer:
        return False
    value = next(iter(column.sample), None)
    if isinstance(value, list):
        return standing > Standing.SCORED or all(vote in (0, 1) or is_label(vote) for vote in value)
    if not isinstance(value, dict):
        return False
    return are_numbered(*value) or (column.says(_VOTES) and None not in map(read_mark, value.values()))
