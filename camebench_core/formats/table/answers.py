"""Finds the gold and the prediction, and never takes one for the other."""

import re
from statistics import fmean
from typing import Any

from camebench_core.files.fields import Fields, as_text
from camebench_core.formats.came import ANSWER_FIELDS
from camebench_core.formats.question_index import letters
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, golds_in, quoted
from camebench_core.formats.table.columns import EACH, Column, Kind, spread
from camebench_core.formats.table.rows import GROUP
from camebench_core.formats.table.verdicts import is_label, read_verdict

_NEVER_AN_ANSWER = (
    hints.ID, hints.TIME, hints.COUNT, hints.TYPE, hints.REASON, hints.ERROR, hints.F1, hints.OTHER_MEASURE,
    hints.LEXICAL, hints.SESSION, hints.TURN, hints.TRAP, hints.EVIDENCE,
    re.compile(r"(?:context|prompt|model|source|mode|format)$"),
    re.compile(r"\b(?:generated|predicted) (?!ans|resp|text|out|reply|val)"),
)  # fmt: skip
_WORD = re.compile(r"[a-z]{3,}|\d+|[^\W\x00-\x7f]")
_FILLER = frozenset(("the", "and", "for", "with", "her", "his", "she", "that", "was", "they", "their"))
_RETRIEVED_LINE = re.compile(r"\W*(?:[\[(][^\])]+[\])]\s*)+\S|\W*\w+: ")


def may_be_an_answer(column: Column) -> bool:
    if EACH in column.name or column.name == GROUP:
        return False
    if column.kind is Kind.OBJECT:
        return any(Fields(value).has(*ANSWER_FIELDS) for value in column.sample)
    if column.key.endswith("prediction"):
        return True
    items = (item for value in column.sample if isinstance(value, list) for item in value)
    if any(isinstance(item, dict | list) for item in items) or (column.parent and may_be_an_answer(column.parent)):
        return False
    is_a_score = (
        column.kind is not Kind.TEXT and column.says(hints.OUTCOME, hints.VERDICT, hints.STATUS) and not is_gold(column)
    )
    is_a_setting = column.says(hints.SETTING) and len(column.distinct) == 1 < len(column.values) and column.length < 40
    if is_a_score or is_a_setting or column.kind is Kind.TRUTH or column.says(*_NEVER_AN_ANSWER):
        return False
    return column.kind is Kind.TEXT or column.says(hints.ANSWER, hints.PREDICTION, hints.GOLD)


def is_gold(column: Column) -> bool:
    """By its name."""
    is_true = column.says(hints.TRUE) and column.says(hints.ANSWER) and not column.leaf.endswith("correct")
    is_the_questions = column.leaf == "answer" and column.parent and column.parent.leaf in ("question", "qa")
    is_other = column.says(hints.CONTEXT, hints.RETRIEVAL) or column.key.endswith("prediction")
    return bool(column.says(hints.GOLD) or is_true or is_the_questions) and not is_other


def answer_rank(column: Column) -> int:
    """How strongly its name says that it is the system's answer, from 0 to 3."""
    if column.key.endswith("prediction"):
        return 3
    is_judging = column.is_under(hints.JUDGE, hints.GRADING) and not column.says(hints.ANSWER)
    is_retrieved = column.says(hints.RETRIEVAL) and not column.says(hints.ANSWER, hints.SYSTEM_MADE)
    if is_gold(column) or is_judging or is_retrieved or sum(map(is_label, column.sample)) * 2 > len(column.sample):
        return 0
    if column.says(hints.PREDICTION) or (column.says(hints.ANSWER) and column.says(hints.SYSTEM_MADE)):
        return 2 if column.says(hints.DRAFT) else 3
    return int(column.says(hints.ANSWER) or column.leaf in ("actual", "got"))


def overlap(golds: list[str], text: Any) -> float:
    """The share of the gold's words that a text has."""
    said = set(_WORD.findall(as_text(text)[:4000].lower()))
    wanted = (set(_WORD.findall(gold[:400].lower())) - _FILLER for gold in golds)
    return max((len(words & said) / len(words) for words in wanted if words), default=0.0)


def find_answers(fields: Assignment) -> list[Column]:
    """Returns the fields that could be the prediction, if that is open. It matters where no score is recorded."""
    candidates = [column for column in fields.free if may_be_an_answer(column)]
    candidates += (
        each
        for each in fields.own("prediction")
        if each.kind is Kind.OBJECT and not any(each in other.ancestors for other in candidates)
    )
    own = [column for column in fields.own("prediction") if column in candidates]
    # Of two such fields, one that is merely often right may be the better system's, and no copy of the gold.
    answers = [column for column in own if own[1:] and not _equals_gold(fields, column, least=10, share=1)]
    if fields.wants("gold"):
        _find_gold(fields, candidates, answers)
    if not fields.wants("prediction"):
        return []
    candidates = [column for column in dict.fromkeys(candidates) if column in fields.free]
    copies = [each for each in candidates if answer_rank(each) and _equals_gold(fields, each, share=1)]
    if sum(bool(answer_rank(each)) for each in candidates) > len(copies) or len(fields.rows) > 20:
        candidates = [each for each in candidates if each not in copies or each.key == "prediction"]
    own = [column for column in own if column in candidates]
    named = sorted(
        filter(answer_rank, candidates), key=lambda each: (not each.values, each not in own, -answer_rank(each))
    )
    found = [
        each
        for each in named or _unnamed(fields, candidates)
        if answer_rank(each) > 1 or not _is_retrieved(fields, each)
    ]
    if not found:
        if named and fields.wants("memory_snippets"):
            fields.warn(f"{quoted(named[:1])} holds retrieved text, so it is not graded", "prediction", "info")
            fields.take("memory_snippets", named[0])
        return []
    best = next((column for column in own if column.values), found[0])
    fields.take_first("prediction", [best, *own])
    fields.exclude(best, within=best.kind is not Kind.OBJECT)
    if _equals_gold(fields, best):
        fields.warn(f"{quoted([best])} equals the gold on nearly every row, so it may be the gold", "prediction")
    if best in own:
        return fields.rivals("prediction", answers)
    rivals = [each for each in found if answer_rank(each) == answer_rank(best) and each.values not in (best.values, [])]
    return [best, *rivals] if rivals or (best.length > 1000 and answer_rank(best) < 2) else []


def _equals_gold(fields: Assignment, column: Column, least: int = 3, share: float = 0.88) -> bool:
    cells = (row.cells.get(column.name) for row in fields.sample)
    equal = [
        not {letters(gold) for gold in golds}.isdisjoint(letters(own[:2000]) for own in golds_in(given))
        for given, golds in zip(cells, fields.golds(), strict=True)
        if golds and given not in (None, "")
    ]
    return len(equal) >= least and sum(equal) >= share * len(equal)


def _find_gold(fields: Assignment, candidates: list[Column], answers: list[Column]) -> None:
    named = [*fields.own("gold"), *filter(is_gold, candidates)]
    answering = [column for column in candidates if answer_rank(column)]
    has_several = len(answering) > 1 or "prediction" in fields.told
    equal = sorted(
        (each for each in candidates if each not in answers and _equals_gold(fields, each, 1)), key=answer_rank
    )
    plain = [column for column in answering if answer_rank(column) == 1]
    retrieves = "question" in fields.roles and fields.retrieves
    if named:
        fields.take_first("gold", sorted(named, key=lambda column: (column not in equal, not column.values)))
    elif equal:
        # The only answer of a file may also be a perfect system's.
        first, rank = equal[0], answer_rank(equal[0])
        signs = (rank < 2, retrieves and first.key != "prediction", _equals_gold(fields, first))
        if (
            not rank
            or has_several
            or sum(signs) > 1
            or _unnamed(fields, [each for each in candidates if each is not first])
        ):
            fields.take("gold", first)
    elif plain and has_several and (plain[0].key == "answer" or not any(fields.golds())):
        fields.take("gold", min(plain, key=lambda column: (column.key != "answer", column.length)))
    elif plain and retrieves and not any(fields.golds()) and plain[0].length < 60:
        is_judged = any(each.says(hints.JUDGE, hints.VERDICT, hints.GRADING, hints.F1) for each in fields.free)
        fields.take("gold", *plain[: not is_judged])  # a log of retrieval copies the benchmark's `answer`
    fields.exclude(*named)


def _unnamed(fields: Assignment, candidates: list[Column]) -> list[Column]:
    """The fields without a telling name whose texts now and then hold the gold, the shortest first."""
    others = (hints.JUDGE, hints.GRADING, hints.CONTEXT, hints.RETRIEVAL, hints.PROMPT, hints.QUESTION)
    golds, found = fields.golds(), []
    for column in (each for each in candidates if each.kind is Kind.TEXT and not each.is_under(*others)):
        cells = zip((row.cells.get(column.name) for row in fields.sample), golds, strict=True)
        shares = [overlap(known, text) for text, known in cells if known and text]
        is_judging = sum(bool(read_verdict(text)) or "gold" in as_text(text) for text in column.sample) * 2 > len(
            column.sample
        )
        if shares and fmean(shares) > 0.1 and not is_judging:
            found.append(column)
    return sorted(found, key=lambda column: column.length)


def _is_retrieved(fields: Assignment, column: Column) -> bool:
    """Whether its texts are mostly lines of dialogue, the benchmark's turns, or what the row says was retrieved."""
    contexts = [each for each in fields.free if each is not column and each.says(hints.CONTEXT, hints.RETRIEVAL)]
    signs = []
    for row, loaded in spread(list(zip(fields.sample, fields.loaded, strict=True)), 12):
        if text := as_text(row.cells.get(column.name)):
            lines = [line for line in text.splitlines() if line.strip()]
            turns = loaded[0].trajectory.turns if loaded and len(text) > 40 else ()
            copied = sum(len(turn.utf8) for turn in turns if len(turn.utf8) > 24 and turn.text[:60] in text)
            signs.append(
                copied * 2 > len(text)
                or (len(lines) > 2 and all(map(_RETRIEVED_LINE.match, lines)))
                or (len(text) > 40 and any(lines[0][:200] in str(row.cells.get(each.name)) for each in contexts))
            )
    return sum(signs) * 3 > len(signs) * 2
