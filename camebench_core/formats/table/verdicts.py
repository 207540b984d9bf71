"""Finds a run's recorded scores: its judge's verdict, and the F1 that stands beside it or in its place."""

import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from camebench_core.answers.free_text import FreeText
from camebench_core.formats.entries import Total
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import overlap
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.cells import as_number
from camebench_core.formats.table.codes import NEGATED, evident_code, learnt_code
from camebench_core.formats.table.columns import EACH, Column, Kind, spread
from camebench_core.formats.table.marks import Mark, are_numbered, by_majority, is_label, read_mark
from camebench_core.formats.table.rows import GROUP, Row

_NEVER_A_VERDICT = (hints.STATUS, hints.ID, hints.TYPE, hints.TIME, hints.SESSION, hints.TURN, hints.GOLD, hints.TRAP)
_OF_RETRIEVAL = (hints.RETRIEVAL, hints.CONTEXT, hints.EVIDENCE, hints.SESSION, hints.TURN)
_GRADES_IN_PARTS = ("iscorrect", "correct", "verdict")
"""Verdict fields that also turn up beside the item scores of a list answer."""
_VOTES = re.compile(r"\b(?:votes|judge?ments|judges|verdicts|grades)\b")
_A_MODEL = re.compile(r"\b(?:llm|gpt\w*)\b")
_OF_THE_JUDGES_SETUP = re.compile("threshold|prompt|version|temperature")
_ALMOST_A_VERDICT = re.compile(r"\b(?:em|exact|substring|subem|contains?|correct)\b")
_NOT_GRADED = re.compile(r"(?:is )?(?:invalid|skipped|excluded|ungraded)")
_JUDGED, _CORRECT, _SCORED, _UNNAMED = 3, 2, 1, 0


class _Candidate(NamedTuple):
    columns: tuple[Column, ...]
    """Several are votes."""
    standing: int
    marks: list[Mark]

    @property
    def shares(self) -> list[float]:
        return [mark.share for mark in self.marks if mark.share is not None]

    @property
    def is_decided(self) -> bool:
        return set(self.shares) <= {0, 0.5, 1}

    @property
    def is_constant(self) -> bool:
        return len(self.shares) >= 10 and len(set(self.shares)) == 1

    def completes(self, other: "_Candidate") -> bool:
        """As a final verdict does a judge who was asked only where the words didn't match."""
        pairs = zip(self.marks, other.marks, strict=True)
        return not self.differences(other) and any(ours.share and theirs.share is None for ours, theirs in pairs)

    def differences(self, other: "_Candidate") -> int:
        pairs = ((ours.share, theirs.share) for ours, theirs in zip(self.marks, other.marks, strict=True))
        return sum(abs(a - b) > 0.5 for a, b in pairs if a is not None and b is not None)


def mark_of(table: Assignment, row: Row, columns: Sequence[Column]) -> Mark | None:
    marks = []
    for column in columns:
        value, code = row.cells.get(column.name), table.codes.get(column)
        is_coded = code and isinstance(value, str | int | float) and value in code
        marks.append(Mark(code[value]) if code and is_coded else read_mark(value))
    return marks[0] if len(marks) == 1 else by_majority(marks)


def find_scores(table: Assignment, totals: Sequence[Total]) -> None:
    _find_f1(table)
    _find_remarks(table)
    for column in table.roles.get("verdict", ()):
        if code := evident_code(column):
            table.codes[column] = code
    if table.wants("verdict"):
        _find_verdict(table, totals)


def verdict_leads(table: Assignment) -> bool:
    """Whether the verdict is the headline. Where answers are lists, `correct` only sums up their item scores."""
    if "verdict" not in table.roles or "f1" in table.told:
        return False
    verdict = table.roles["verdict"]
    has_item_scores = "f1" in table.roles or {"precision", "recall"} <= table.roles.keys()
    if not has_item_scores or "verdict" in table.told or _is_a_judges(verdict[0]):
        return True
    if table.benchmark:
        return isinstance(table.benchmark.rules, FreeText)
    pairs = ((mark_of(table, row, verdict), as_number(table.value(row, "f1"))) for row in table.sample)
    is_independent = any(mark and f1 is not None and mark.share == (f1 < 1) for mark, f1 in pairs)
    return is_independent and "recall" not in table.roles


def _is_a_judges(column: Column) -> bool:
    return column.key == "grade" or (column.key != "verdict" and _standing(column) == _JUDGED)


def judges_whole(table: Assignment) -> bool:
    """Whether the table's verdicts are those of a benchmark whose answers are right or wrong as a whole."""
    return verdict_leads(table) and table.roles["verdict"][0].key not in _GRADES_IN_PARTS


def _is_about_retrieval(table: Assignment) -> bool:
    return "prediction" not in table.roles and any(
        column.is_under(hints.RETRIEVAL) and column.kind is Kind.LIST for column in table.columns
    )


def _find_f1(table: Assignment) -> None:
    if _is_about_retrieval(table):
        return
    hinted = [
        column
        for column in table.free()
        if column.kind is Kind.NUMBER
        and column.says(hints.F1)
        and not column.says(hints.OTHER_MEASURE, hints.TIME)
        and not column.is_under(*_OF_RETRIEVAL, re.compile(r"\b(?:s?bert|rouge)"))
    ]
    documented = [column for column in table.documented("f1") if column.kind is not Kind.OBJECT]
    table.take_first("f1", documented or sorted(hinted, key=lambda column: len(column.leaf))[:1])
    parts = {role: table.documented(role) for role in ("precision", "recall")}
    if "f1" in table.roles or all(found or role in table.roles for role, found in parts.items()):
        for role, found in parts.items():
            table.take_first(role, found)


def _find_remarks(table: Assignment) -> None:
    """The texts that a script keeps beside an answer or a verdict."""
    texts = [column for column in table.free() if column.kind in (Kind.TEXT, Kind.TRUTH)]
    judging = [column for column in texts if column.is_under(hints.JUDGE, hints.GRADING)]
    failing = [column for column in judging if column.says(hints.ERROR) or column.leaf.endswith("failed")]
    skipped = [column for column in texts if column.kind is Kind.TRUTH and _NOT_GRADED.fullmatch(column.leaf)]
    if table.wants("judge_error"):
        table.take(
            "judge_error", *(each for each in (*failing, *skipped) if any(each.values) and not each.says(hints.TYPE))
        )
    table.take_first("error", table.documented("error"))
    table.take_first("reasoning", table.documented("reasoning"))
    reasons = [column for column in texts if column in table.free() and column.kind is Kind.TEXT]
    reasons = [each for each in reasons if each.says(hints.REASON) and (each in judging or each.length > 15)]
    judged = [each for each in reasons if each in judging or re.fullmatch("explanation|reason", each.leaf)]
    table.take_first("judge_reasoning", table.documented("judge_reasoning") or judged[:1])


def _standing(column: Column, answer: Column | None = None) -> int | None:
    """How strongly its name says that it is a verdict on the answer. None where it says that it is something else."""
    is_labelled = any(map(is_label, column.sample))
    if column.says(NEGATED):
        return _CORRECT
    if column.says(*_NEVER_A_VERDICT) or (column.says(hints.COUNT, hints.SETTING) and not _is_judged(column)):
        return _SCORED if is_labelled and not column.says(hints.GOLD) else None
    # What stands around the answer too, such as `top_50`, says nothing.
    own = " ".join(word for word in column.path.split() if not answer or word not in answer.path.split())
    if column.says(hints.OTHER_MEASURE, hints.F1) or any(hint.search(own) for hint in _OF_RETRIEVAL):
        return None
    is_outcome = column.says(hints.OUTCOME, hints.VERDICT, hints.GRADING)
    by_a_model = column.says(_A_MODEL) and is_outcome
    if by_a_model or column.says(hints.JUDGE) or (column.is_under(hints.JUDGE) and is_outcome):
        return _JUDGED
    if column.says(hints.VERDICT, hints.GRADING) or is_labelled:
        return _CORRECT
    return _SCORED if is_outcome else _UNNAMED


def _is_judged(column: Column) -> bool:
    is_named = column.says(hints.JUDGE, hints.VERDICT, hints.GRADING, hints.OUTCOME)
    return is_named and not column.says(hints.COUNT, _OF_THE_JUDGES_SETUP)


def _candidates(table: Assignment) -> list[_Candidate]:
    answer = next(iter(table.roles.get("prediction", ())), None)
    standings = {column: _standing(column, answer) for column in table.free() if column.values}
    votes = {each for each, standing in standings.items() if standing and _holds_votes(each, standing, answer)}
    alike: dict[str, list[Column]] = {}
    for column, standing in standings.items():
        is_single = column.kind not in (Kind.OBJECT, Kind.LIST) and votes.isdisjoint(column.ancestors)
        if standing is None or not (is_single or column in votes) or (not standing and len(column.distinct) > 3):
            continue
        if standing and (code := evident_code(column)):
            table.codes[column] = code
        readable = [read_mark(value) is not None for value in column.sample]
        if column in table.codes or sum(readable) >= 0.7 * len(readable):
            alike.setdefault(re.sub(r"\d+", "#", column.name) if standing else column.name, []).append(column)
    groups = [
        tuple(group)
        for columns in alike.values()
        for group in ([columns] if are_numbered(*(each.name for each in columns)) else [[each] for each in columns])
    ]
    found = (
        _Candidate(group, standings[group[0]] or 0, [mark_of(table, row, group) or Mark() for row in table.rows])
        for group in groups
        if group[0].name != GROUP or standings[group[0]]
    )
    return [candidate for candidate in found if candidate.shares]


def _holds_votes(column: Column, standing: int, answer: Column | None) -> bool:
    value = next(iter(column.sample), None)
    if EACH in column.name or (answer and column in answer.ancestors):
        return False
    if isinstance(value, list):
        return standing > _SCORED or all(vote in (0, 1) or is_label(vote) for vote in value)
    if not isinstance(value, dict):
        return False
    return are_numbered(*value) or (column.says(_VOTES) and None not in map(read_mark, value.values()))


def _follows_the_gold(table: Assignment, candidate: _Candidate) -> bool | None:
    """Whether answers that hold more of the gold score higher. None where the rows can't tell."""
    pairs = [
        (mark.share, overlap(golds, answer))
        for row, mark, golds in zip(table.sample, spread(candidate.marks, 120), table.golds(), strict=True)
        if mark.share is not None and golds and (answer := table.value(row, "prediction")) is not None
    ]
    try:
        correlation = statistics.correlation([share for share, _ in pairs], [held for _, held in pairs])
    except statistics.StatisticsError:
        return None
    if len(pairs) < 4:
        return None
    return True if correlation > max(0.25, 1.1 / len(pairs) ** 0.5) else False if len(pairs) >= 30 else None


def _find_verdict(table: Assignment, totals: Sequence[Total]) -> None:
    documented = table.documented("verdict")
    found = _candidates(table)

    def is_stated(candidate: _Candidate) -> bool:
        return any(not total.is_f1 and total.agrees(candidate.shares) for total in totals)

    def is_credible(candidate: _Candidate) -> bool:
        if max(candidate.shares) > 1 or candidate.standing >= _CORRECT:
            return max(candidate.shares) <= 1
        if _is_about_retrieval(table) or not candidate.is_decided:
            return False
        follows = _follows_the_gold(table, candidate)
        if candidate.standing == _SCORED:
            return follows is not False or is_stated(candidate)
        return bool(follows) or (is_stated(candidate) and len(set(candidate.shares)) > 1)

    def rank(candidate: _Candidate) -> tuple[object, ...]:
        first = candidate.columns[0]
        has_votes = any(mark.votes for mark in candidate.marks)
        is_full = len(candidate.shares) * 2 > max(len(each.shares) for each in found)
        named = (candidate.standing, candidate.is_decided, has_votes, first in documented, first.kind is not Kind.TEXT)
        return (not candidate.is_constant, is_full, candidate.standing > 0 and is_stated(candidate), *named)

    credible = sorted(filter(is_credible, found), key=rank, reverse=True)
    if credible:
        _choose(table, credible)
    elif _take_coded(table):
        return
    elif unreadable := [column for column in documented if column.values and column.kind is not Kind.OBJECT]:
        table.take("verdict", unreadable[0])  # so that each cell that is no verdict is reported
    elif "f1" not in table.roles:
        _fall_back(table, found, totals)
    else:
        table.leave_unused(_likely(found), "verdict")
    if "verdict" not in table.roles:
        judging = [each for each in table.free() if each.values and _standing(each) == _JUDGED and each.length < 200]
        table.leave_unused([each for each in judging if not each.is_constant and not each.parent], "verdict")


def _choose(table: Assignment, credible: list[_Candidate]) -> None:
    best = next((each for each in credible if each.standing and each.completes(credible[0])), credible[0])
    voting = (each for each in credible if any(mark.votes for mark in each.marks) and each.shares == best.shares)
    chosen = best if any(mark.votes for mark in best.marks) else next(voting, best)
    table.take(
        "verdict",
        *chosen.columns,
        is_guess=best.standing == _UNNAMED or (best.is_constant and best.columns[0] not in table.documented("verdict")),
    )
    others = [each for each in credible if each is not chosen and (each.standing or not best.standing)]
    # A script may score its judge's failure as 0, and say so only in the label beside it.
    failing = [each.columns[0] for each in others if each.standing > _SCORED and any(mark.error for mark in each.marks)]
    if failing and "judge_error" not in table.told:
        table.take("judge_error", *table.roles.get("judge_error", ()), *failing)
    rivals = [
        each for each in others if each.differences(chosen) and not each.is_constant and each.columns[0] not in failing
    ]
    figures = (f"{quoted(each.columns)} gives {statistics.fmean(each.shares):.4f}" for each in rivals[:6])
    why = f"took {quoted(chosen.columns)} for the verdict, which gives {statistics.fmean(chosen.shares):.4f}"
    table.leave_unused([each.columns[0] for each in rivals], "verdict", f"{why}, but {', '.join(figures)}")


def _take_coded(table: Assignment) -> bool:
    """A field of codes that follow the gold is the verdict if its name agrees, and is at least named if not."""
    answer = next(iter(table.roles.get("prediction", ())), None)
    standings = {column: _standing(column, answer) for column in table.free() if column.is_single}
    codes = {each: code for each, at in standings.items() if at is not None and (code := learnt_code(table, each))}
    best = max(codes, key=lambda column: standings[column] or 0, default=None)
    if best is None or not standings[best] or (best.kind is Kind.NUMBER and len(best.distinct) > 2):
        table.leave_unused(list(codes), "verdict")
        return False
    table.codes[best] = codes[best]
    table.take("verdict", best)
    table.guessed.add("verdict")
    right = next(value for value, share in codes[best].items() if share)
    table.warn(f"took {quoted([best])} for the verdict, with “{right}” for right, which is a guess", "verdict")
    return True


def _likely(found: list[_Candidate]) -> list[Column]:
    return [
        each.columns[0]
        for each in found
        if each.standing or (set(each.shares) == {0, 1} and each.columns[0].kind is not Kind.NUMBER)
    ]


def _fall_back(table: Assignment, found: list[_Candidate], totals: Sequence[Total]) -> None:
    """With no verdict and no F1, a `score` from 0 to 1 may be the figure. Whatever else looks like one is named."""
    for each in found:
        is_stated = any(total.agrees(each.shares) for total in totals)
        is_fraction = each.standing and max(each.shares) <= 1 and not _is_about_retrieval(table)
        if is_fraction and table.wants("f1") and (is_stated or _follows_the_gold(table, each)):
            table.take("f1", each.columns[0], is_guess=not is_stated)
            return
    measures = [
        column for column in table.free() if column.says(_ALMOST_A_VERDICT) and column.kind in (Kind.TRUTH, Kind.NUMBER)
    ]
    table.leave_unused([*_likely(found), *(measures if "prediction" in table.roles else ())], "verdict")
