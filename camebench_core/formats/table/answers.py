"""Finds the gold and the prediction, and never takes one for the other."""

import re
import statistics
from collections import Counter
from typing import Any

from camebench_core.files.fields import Fields, as_text
from camebench_core.formats.came import ANSWER_FIELDS
from camebench_core.formats.question_index import letters
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, golds_in, quoted
from camebench_core.formats.table.cells import is_blank
from camebench_core.formats.table.columns import EACH, Column, Kind
from camebench_core.formats.table.marks import is_label, read_mark
from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.rows import GROUP

_NEARLY_ALL = 0.88
_NEVER_AN_ANSWER = (
    hints.ID, hints.TIME, hints.COUNT, hints.TYPE, hints.REASON, hints.ERROR, hints.F1, hints.OTHER_MEASURE,
    hints.SESSION, hints.TURN, hints.TRAP, hints.EVIDENCE,
)  # fmt: skip
_WORD = re.compile(r"[a-z]{3,}|\d+|[^\W\x00-\x7f]")
_SOMETHING_ELSE_MADE = re.compile(r"\b(?:generated|predicted) (?!ans|resp|text|output|reply|value)")
_FILLER = frozenset(("the", "and", "for", "with", "her", "his", "she", "that", "was", "they", "their"))
_OF_A_JUDGE = re.compile(
    r"\b(?:gold|ground.truth|(?:generated|predicted|reference|expected) (?:answer|response))\b", re.I
)


def find_answers(table: Assignment) -> None:
    candidates = [column for column in table.free() if may_be_an_answer(column)]
    if table.wants("gold"):
        _find_gold(table, candidates)
    if table.wants("prediction"):
        _find_prediction(table, [column for column in candidates if column in table.free()])
    table.spend_within(*(column for column in table.roles.get("prediction", ()) if column.kind is not Kind.OBJECT))


def may_be_an_answer(column: Column) -> bool:
    if EACH in column.name or column.name == GROUP:
        return False
    if column.key.endswith("prediction") and column.kind is not Kind.OBJECT:
        return True
    if column.kind is Kind.OBJECT:
        return any(Fields(value).has(*ANSWER_FIELDS) for value in column.sample)
    if column.parent and column.parent.kind is not Kind.LIST and may_be_an_answer(column.parent):
        return False
    is_named = column.says(hints.ANSWER, hints.PREDICTION, hints.GOLD)
    if column.kind is Kind.LIST and any(
        isinstance(item, dict | list) for each in column.sample for item in _items(each)
    ):
        return False
    if column.kind is not Kind.TEXT and column.says(hints.OUTCOME, hints.VERDICT) and not _says_gold(column):
        return False
    is_other = column.says(*_NEVER_AN_ANSWER) or (
        column.says(hints.SETTING) and column.is_constant and column.length < 40
    )
    return not is_other and column.kind is not Kind.TRUTH and (is_named or column.kind is Kind.TEXT)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _says_gold(column: Column) -> bool:
    is_true_answer = column.says(hints.TRUE) and column.says(hints.ANSWER) and not column.leaf.endswith("correct")
    is_the_questions = (
        column.leaf == "answer" and column.parent is not None and column.parent.leaf in ("question", "qa")
    )
    return (column.says(hints.GOLD) or is_true_answer or is_the_questions) and not column.says(
        hints.CONTEXT, hints.RETRIEVAL
    )


def is_gold_by_name(column: Column) -> bool:
    return _says_gold(column) and not column.key.endswith("prediction")


def standing(column: Column) -> int:
    """How strongly its name says that it is the system's answer, from 0 to 3."""
    if column.key.endswith("prediction"):
        return 3
    is_about_judging = column.is_under(hints.JUDGE, hints.GRADING) and not column.says(hints.ANSWER)
    is_a_label = sum(map(is_label, column.sample)) * 2 > len(column.sample)
    if (
        is_gold_by_name(column)
        or is_about_judging
        or is_a_label
        or column.leaf.endswith(("context", "prompt", "model"))
    ):
        return 0
    if column.says(hints.RETRIEVAL) and not column.says(hints.ANSWER, hints.SYSTEM_MADE):
        return 0
    if column.says(_SOMETHING_ELSE_MADE) or (
        column.leaf not in ("answer", *ROLES["prediction"]) and _is_a_flag(column)
    ):
        return 0
    if column.says(hints.PREDICTION) or (column.says(hints.ANSWER) and column.says(hints.SYSTEM_MADE)):
        return 2 if column.says(hints.DRAFT) else 3
    return int(column.says(hints.ANSWER) or bool(re.fullmatch("actual|got", column.leaf)))


def _is_a_flag(column: Column) -> bool:
    """Such as `answer_source`, whose few values are single words."""
    is_few = len(column.values) >= 8 and 0 < len(column.distinct) <= 3
    return is_few and (column.kind is Kind.NUMBER or all(" " not in str(value) for value in column.distinct))


def overlap(golds: list[str], text: Any) -> float:
    """The share of the gold's words that a text has."""
    said = set(_WORD.findall(as_text(text)[:4000].lower()))
    wanted = (set(_WORD.findall(gold[:400].lower())) - _FILLER for gold in golds)
    return max((len(words & said) / len(words) for words in wanted if words), default=0.0)


def _equalities(table: Assignment, column: Column, golds: list[list[str]]) -> list[bool]:
    """For each sampled row that has both, whether the field is the gold."""
    cells = (row.cells.get(column.name) for row in table.sample)
    return [
        not {letters(gold) for gold in known}.isdisjoint(letters(own[:2000]) for own in golds_in(given))
        for given, known in zip(cells, golds, strict=True)
        if known and given not in (None, "")
    ]


def _share(truths: list[bool]) -> float:
    return sum(truths) / len(truths) if truths else 0.0


def _find_gold(table: Assignment, candidates: list[Column]) -> None:
    documented = table.documented("gold")
    named = list(dict.fromkeys((*documented, *filter(is_gold_by_name, candidates))))
    golds = table.golds()
    equal = [each for each in candidates if _share(_equalities(table, each, golds)) >= _NEARLY_ALL]
    answering = [column for column in candidates if standing(column) and column not in named]
    plain = [column for column in answering if standing(column) == 1]
    if named and (not equal or any(column in equal or standing(column) for column in named) or documented):
        table.take_first("gold", sorted(named, key=lambda column: column not in equal and column not in documented))
    elif equal:
        first = min(equal, key=standing)
        others = [column for column in candidates if column is not first]
        has_rival = "prediction" in table.roles or any(map(standing, others)) or _unnamed_answers(table, others)
        if has_rival or not standing(first) or _is_a_copy(table, first, golds):
            table.take("gold", first)
    elif plain and (len(answering) > 1 or "prediction" in table.told):
        if not any(golds) or len(table.sample) < 3 or "prediction" in table.told or plain[0].key == "answer":
            table.take("gold", min(plain, key=lambda column: (column.key != "answer", column.length)))
    elif not any(golds):
        _guess_gold(table, candidates)
    table.spend(*named)


def _is_a_copy(table: Assignment, column: Column, golds: list[list[str]]) -> bool:
    """Whether a field that equals the gold, and is the only answer, is the gold and not a perfect system's answer."""
    rows = len(_equalities(table, column, golds))
    if standing(column) == 1:
        return rows > 2 or (_retrieves(table) and "question" in table.roles)
    return column.key != "prediction" and rows > 2 and _retrieves(table) and "question" in table.roles


def _retrieves(table: Assignment) -> bool:
    return any(each.is_under(hints.RETRIEVAL, hints.CONTEXT) and each.kind is not Kind.NUMBER for each in table.free())


def _guess_gold(table: Assignment, candidates: list[Column]) -> None:
    """Without the benchmark or a telling name: the gold is the short text that another field's text often holds."""
    texts = [column for column in candidates if column.length < 300 and standing(column) < 2 and _is_prose(column)]
    for gold in sorted(texts, key=lambda column: column.length):
        golds = [golds_in(row.cells.get(gold.name)) for row in table.sample]
        others = [column for column in candidates if column is not gold and (standing(column) or _is_prose(column))]
        if any(_mean_overlap(table, other, golds) > 0.2 and not _is_context(other) for other in others):
            table.take("gold", gold, is_guess=True)
            return
    plain = [column for column in candidates if standing(column)]
    is_judged = any(each.says(hints.JUDGE, hints.VERDICT, hints.GRADING, hints.F1) for each in table.free())
    if (
        len(plain) == 1
        and standing(plain[0]) == 1
        and "question" in table.roles
        and _retrieves(table)
        and not is_judged
    ):
        table.take("gold", plain[0], is_guess=True)


def _is_prose(column: Column) -> bool:
    """Whether the values of a field without a telling name could be answers."""
    if column.kind is not Kind.TEXT or column.is_constant or len(column.distinct) * 5 < len(column.values):
        return False
    if column.is_under(hints.JUDGE, hints.GRADING, hints.CONTEXT, hints.RETRIEVAL, hints.PROMPT, hints.QUESTION):
        return False
    if column.says(_SOMETHING_ELSE_MADE):
        return False
    judging = sum(bool(read_mark(text) or _OF_A_JUDGE.search(as_text(text))) for text in column.sample)
    return judging * 2 <= len(column.sample)


def _is_context(column: Column) -> bool:
    """Answers can be long too, but they don't repeat each other's lines."""
    lines = Counter(line for text in column.sample for line in set(as_text(text).splitlines()) if len(line) > 30)
    return column.length > 2500 or (column.length > 200 and sum(n for n in lines.values() if n > 1) * 3 > lines.total())


def _mean_overlap(table: Assignment, column: Column, golds: list[list[str]]) -> float:
    cells = (row.cells.get(column.name) for row in table.sample)
    shares = [overlap(known, text) for text, known in zip(cells, golds, strict=True) if known and not is_blank(text)]
    return statistics.fmean(shares) if shares else 0.0


def _unnamed_answers(table: Assignment, candidates: list[Column]) -> list[Column]:
    """The fields whose texts now and then hold the gold, the shortest first."""
    golds = table.golds()
    prose = [column for column in candidates if not standing(column) and _is_prose(column) and not _is_context(column)]
    return sorted((each for each in prose if _mean_overlap(table, each, golds) > 0.1), key=lambda each: each.length)


def _find_prediction(table: Assignment, candidates: list[Column]) -> None:
    documented = [
        column
        for column in table.documented("prediction")
        if column in candidates or column.key == "prediction" or not _holds_an_answer(table, column)
    ]
    hinted = sorted(filter(standing, candidates), key=lambda column: (-standing(column), -bool(column.values)))
    named = list(dict.fromkeys((*documented, *hinted)))
    golds = table.golds()
    equalities = {column: _equalities(table, column, golds) for column in named}
    copies = [column for column, each in equalities.items() if len(each) > 2 and _share(each) >= _NEARLY_ALL]
    own = [column for column in named if column not in copies]
    unnamed = [] if own else _unnamed_answers(table, candidates)
    if own:
        own.sort(key=lambda column: not column.values)
        table.take_first("prediction", [own[0], *(each for each in own[1:] if each in documented)])
        _name_rivals(table, [each for each in own[1:] if standing(each) == 3 and each in table.free()])
    elif unnamed:
        table.take("prediction", unnamed[0], is_guess=True)
        _name_rivals(table, unnamed[1:])
    elif perfect := [column for column in copies if standing(column) > 1]:
        table.take("prediction", perfect[0])
        if perfect[0].key != "prediction" or len(equalities[perfect[0]]) >= 20:
            table.warn(f"{quoted(perfect[:1])} nearly always equals the gold, so it may be the gold", "prediction")
    elif (gold := table.roles.get("gold")) and standing(gold[0]) and not {"gold"} & {*table.guessed, *table.told}:
        table.warn(f"{quoted(gold)} equals the gold, so it is not graded as an answer", "prediction", "info")
    table.spend(*named)


def _holds_an_answer(table: Assignment, outer: Column) -> bool:
    return any(outer in column.ancestors and may_be_an_answer(column) and standing(column) for column in table.free())


def _name_rivals(table: Assignment, others: list[Column]) -> None:
    """A copy of the prediction is no rival."""
    chosen = [as_text(table.value(row, "prediction")).strip() for row in table.sample]
    rivals = [
        other
        for other in others
        if other.values and chosen != [as_text(row.cells.get(other.name)).strip() for row in table.sample]
    ]
    taken = quoted(table.roles["prediction"])
    table.leave_unused(rivals, "prediction", f"took {taken} for the prediction, but {quoted(rivals)} could be it too")
