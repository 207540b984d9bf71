"""The fields that could be a run's score, each with its verdicts and with the evidence for it."""

import re
import statistics
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

from camebench_core.files.fields import as_id, plain_key
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import overlap
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.columns import EACH, Column, Kind, spread
from camebench_core.formats.table.roles import ROLES, FieldMapping
from camebench_core.formats.table.totals import Total, totals_in, ways_to_count
from camebench_core.formats.table.verdicts import CellVerdict, are_numbered, by_majority, is_label, read_verdict

_OF_RETRIEVAL = (hints.RETRIEVAL, hints.CONTEXT, hints.EVIDENCE, hints.SESSION, hints.TURN)
_AN_OUTCOME = (hints.OUTCOME, hints.VERDICT, hints.GRADING)
_BY_A_MODEL = re.compile(r"\b(?:llm|gpt\w*|claude|gemini)\b")
_SETUP = re.compile("threshold|prompt|version|temperature")
_SAYS_WRONG = re.compile(r"^(?:is |was |answer |judged? )*(?:wrong|incorrect|not correct)$")
_ENDS_AS_A_JUDGE = re.compile(r"(?:judg\w*|votes?|verdicts?|llm|match|\d|\b\w|mini|strict|lenient)$")
_VOTES = re.compile(r"\b(?:votes|judge?ments|judges|verdicts|grades)\b")
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}


class Rank(IntEnum):
    """What a field's name makes it, from the least like a judge's verdict to the most."""

    NONE, RETRIEVAL, FLAG, LEXICAL, SCORE, CORRECT, JUDGE = range(7)


def rank_of(column: Column, fields: Assignment) -> Rank:
    is_lexical = column.says(hints.F1) or (column.says(hints.LEXICAL) and not column.says(hints.JUDGE))
    if fields.table.scores is not None:
        is_judged = column.says(hints.JUDGE, hints.GRADING, _BY_A_MODEL)
        return Rank.NONE if column.name not in fields.table.scores else Rank.JUDGE if is_judged else Rank.LEXICAL
    is_outcome = column.says(*_AN_OUTCOME)
    is_judged = column.is_under(hints.JUDGE) and column.says(hints.JUDGE, hints.NEGATIVE, *_AN_OUTCOME)
    is_judged |= column.says(_BY_A_MODEL) and (is_outcome or column.leaf in ("llm", "llm match"))
    is_setup = column.says(_SETUP) or (column.says(hints.SETTING) and not (is_judged or is_outcome or is_lexical))
    is_count = column.says(hints.COUNT) and not is_lexical and not column.leaf.endswith("score")
    if is_setup or is_count or column.says(hints.ID, hints.TYPE, hints.TIME, hints.GOLD, hints.STATUS):
        if column.has_labels and not column.says(hints.GOLD):
            return Rank.SCORE
        return Rank.FLAG if is_outcome or column.says(hints.STATUS) else Rank.NONE
    # What stands around the answer too, such as `top_50`, says nothing.
    shared = [word for answer in fields.roles.get("prediction", ()) for word in answer.path.split()]
    own = " ".join(word for word in column.path.split() if word not in shared)
    if column.says(hints.OTHER_MEASURE) or any(hint.search(own) for hint in _OF_RETRIEVAL):
        return Rank.RETRIEVAL
    if is_lexical or is_judged:
        return Rank.LEXICAL if is_lexical else Rank.JUDGE
    if column.has_labels or column.says(hints.VERDICT, hints.GRADING, _SAYS_WRONG):
        return Rank.CORRECT
    return Rank.SCORE if is_outcome else Rank.FLAG


@dataclass(eq=False)
class ScoreField:
    fields: Assignment
    columns: tuple[Column, ...]
    """Several are votes."""
    rank: Rank = Rank.LEXICAL
    role: str = "f1"
    right: str = ""
    """The value that means right, where the values don't say so themselves."""

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def option(self) -> FieldMapping:
        return {self.role: ",".join(column.name for column in self.columns) + f":{self.right}" * bool(self.right)}

    @property
    def is_own(self) -> bool:
        return self.column.key in map(plain_key, ROLES[self.role])

    @property
    def measure(self) -> str:
        """What its mean is called. Empty for an accuracy or an F1."""
        is_other = self.rank is Rank.RETRIEVAL or (self.rank is Rank.LEXICAL and self.column.says(hints.LEXICAL))
        is_verdict = not is_other and set(self.shares) <= {0, 0.5, 1, None}
        name = self.column.leaf.removesuffix(" value") + f" ÷ {self.top}" * (1 < self.top < 100)
        return "" if is_verdict or self.role == "f1" else name

    @cached_property
    def top(self) -> int:
        """The top of its scale. A stray number among fractions is a fault, and no scale."""
        numbers = [as_number(value) or 0 for column in self.columns for value in column.values]
        above = [number for number in numbers if number > 1 + 1e-6]
        if self.role == "f1":
            is_percent = 10 < max(numbers, default=0) <= 100 and len(above) > sum(0 < each <= 1 for each in numbers)
            return 100 if is_percent else 1
        if self.right or len(above) * 10 <= sum(0 < number < 1 for number in numbers):
            return 1
        return next((top for top in (2, 3, 5, 10, 100) if max(above) <= top), 1)

    def read(self, value: Any) -> CellVerdict | None:
        is_a_letter = isinstance(value, str) and value in _LETTERS and self.column.distinct <= _LETTERS.keys()
        given = CellVerdict(_LETTERS[value]) if is_a_letter else read_verdict(value)
        if self.right and not (given and given.share is None):
            wanted = read_verdict(self.right)
            return CellVerdict(float(given.share == wanted.share if given and wanted else as_id(value) == self.right))
        if given is None or given.share is None or (self.top == 1 and given.share <= 1):
            return given
        share = given.share if str(value).endswith("%") else given.share / self.top
        return CellVerdict(min(share, 1.0)) if share <= 1 + 1e-6 else None

    @cached_property
    def is_readable(self) -> bool:
        return sum(self.read(value) is not None for value in self.column.sample) >= 0.7 * len(self.column.sample)

    @cached_property
    def verdicts(self) -> list[CellVerdict | None]:
        """For each row. None where the cell can't be read."""
        each = ([self.read(row.cells.get(column.name)) for row in self.fields.rows] for column in self.columns)
        return next(each) if len(self.columns) == 1 else list(map(by_majority, *each))

    @cached_property
    def shares(self) -> list[float | None]:
        return [given.share if given else None for given in self.verdicts]

    @cached_property
    def is_binary(self) -> bool:
        return set(self.shares) <= {0, 1, None}

    def paired(self, other: "ScoreField") -> list[tuple[float, float]]:
        return [(a, b) for a, b in zip(self.shares, other.shares, strict=True) if a is not None and b is not None]

    def agrees(self, other: "ScoreField") -> bool:
        return bool(pairs := self.paired(other)) and all(abs(ours - theirs) < 0.006 for ours, theirs in pairs)

    def on_its_scale(self, total: Total) -> Total:
        is_raw = 1 < total.value <= self.top < 100 and not total.is_count
        return total._replace(value=round(total.value / self.top, 2)) if is_raw else total

    def gives(self, totals: list[Total], file: str) -> bool:
        rows = [(row, share) for row, share in zip(self.fields.rows, self.shares, strict=True) if row.file == file]
        adversarial = [as_id(self.fields.value(row, "type")).lower() in ("5", "adversarial") for row, _ in rows]
        ways = ways_to_count([share for _, share in rows], [False] * len(rows), adversarial).values()
        return any(self.on_its_scale(total).agrees(way) for total in totals for way in ways)

    @cached_property
    def is_stated(self) -> bool:
        """Whether it gives a figure that the file states."""
        totals = {file: own for file, beside in self.fields.table.beside.items() if (own := totals_in(beside))}
        return bool(totals) and all(self.gives(own, file) for file, own in totals.items())

    @cached_property
    def correlation(self) -> float | None:
        """With the share of the gold that the answers hold. None where the rows are too few or too alike to tell."""
        rows = zip(self.fields.sample, spread(self.shares, 120), self.fields.golds(), strict=True)
        given = ((share, golds, self.fields.value(row, "prediction")) for row, share, golds in rows)
        pairs = [(share, overlap(golds, text)) for share, golds, text in given if golds and None not in (share, text)]
        try:
            found = statistics.correlation([share or 0 for share, _ in pairs], [held for _, held in pairs])
        except statistics.StatisticsError:
            return None
        return found if len(pairs) >= 30 or abs(found) > 1.7 / len(pairs) ** 0.5 else None

    def directions(self) -> list["ScoreField"]:
        """The ways to read it: only one where its name, its values or the answers show which value means right."""
        column = self.column
        if self.right or self.role == "f1":
            return [self]
        if not self.is_readable and 1 < len(column.distinct) <= 4:
            codes = sorted(set(map(as_id, column.distinct)))
            ways = [replace(self, right=code) for code in codes]
            evident = [way for way in ways if (way.correlation or 0) > 0.3]
            return evident if len(evident) == 1 and (len(codes) == 2 or codes == ["A", "B", "C"]) else ways
        if column.has_labels or not self.is_binary:
            return [self]
        both, correlation = [replace(self, right=code) for code in ("true", "false")], self.correlation or 0
        if column.says(_SAYS_WRONG):
            return both if correlation > 0.3 else both[1:]
        is_plain = self.rank < Rank.JUDGE or self.fields.table.scores or column.says(_ENDS_AS_A_JUDGE, *_AN_OUTCOME)
        if is_plain and not column.says(hints.NEGATIVE):
            return both if correlation < -0.3 and self.rank >= Rank.SCORE else [self]
        return [self] if correlation > 0.3 else both[1:] if correlation < -0.3 else both


def score_fields(fields: Assignment) -> list[ScoreField]:
    """Every field whose values can be read as scores, or are a few codes."""
    ranks = {column: rank_of(column, fields) for column in fields.free if column.values and EACH not in column.name}
    votes = {column for column, rank in ranks.items() if rank >= Rank.SCORE and _holds_votes(column, fields)}
    alike: dict[str, list[Column]] = {}
    for column, rank in ranks.items():
        is_single = column.kind not in (Kind.OBJECT, Kind.LIST) and votes.isdisjoint(column.ancestors)
        if rank and (column in votes or (is_single and (rank is not Rank.FLAG or len(column.distinct) <= 3))):
            alike.setdefault(re.sub(r"\d+", "#", column.name) if rank >= Rank.SCORE else column.name, []).append(column)
    found = []
    for columns in alike.values():
        for first, *others in [columns] if are_numbered(*(each.name for each in columns)) else zip(columns):
            is_f1 = ranks[first] is Rank.LEXICAL and first.says(hints.F1) and not re.search("bert|rouge", first.path)
            field = ScoreField(fields, (first, *others), ranks[first], "f1" if is_f1 else "verdict")
            is_coded = 1 < len(first.distinct) <= 4 < len(first.values) and first.length < 30
            is_coded &= first.kind is Kind.TEXT and not first.says(hints.REASON, hints.ERROR)
            if fields.wants(field.role) and (field.is_readable or is_coded or (field.is_own and is_f1)):
                found.append(field)
    return found


def _holds_votes(column: Column, fields: Assignment) -> bool:
    value = column.sample[0] if column.sample else None
    if any(column in answer.ancestors for answer in fields.roles.get("prediction", ())) or read_verdict(value) is None:
        return False
    if isinstance(value, dict):
        are_judges = column.says(_VOTES) and not any(hints.says(key, hints.LEXICAL, *_AN_OUTCOME) for key in value)
        return are_numbered(*value) or (are_judges and None not in map(read_verdict, value.values()))
    is_judged = column.says(hints.JUDGE, hints.VERDICT, hints.GRADING)
    return isinstance(value, list) and (is_judged or all(vote in (0, 1) or is_label(vote) for vote in value))
