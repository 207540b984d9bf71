"""Finds what a run retrieved: ids of turns or sessions, and the text that its reader saw."""

import re
from collections.abc import Iterator
from typing import Any

from camebench_core.formats.format import Reference
from camebench_core.formats.registry import BENCHMARKS
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.cells import ids_in, is_blank, unpacked
from camebench_core.formats.table.columns import EACH, Column, Kind, cell, spread
from camebench_core.formats.table.hints import spaced
from camebench_core.formats.table.roles import role_label

_NO_CONTEXT = (hints.TIME, hints.TYPE, hints.REASON, hints.ERROR, hints.QUESTION, hints.ID)
_OF_THE_SYSTEM = re.compile(r"\b(?:retriev\w*|search\w*|recalled|ranked|selected|fetched|pred\w*|top|used)\b")
_ROWS = 30


def find_retrieval(fields: Assignment) -> None:
    evidence = [column for column in fields.free if _is_the_benchmarks(column)]
    fields.exclude(*evidence)
    own = sorted(fields.own("turn_ids"), key=lambda column: not column.values)
    fields.take_first("turn_ids", own)
    fields.ask_which("turn_ids", fields.rivals("turn_ids", own))
    fields.take_first("memory_snippets", fields.own("memory_snippets"))
    if fields.has_own("memory_snippets"):  # the turn that a note is about was not given to the reader
        fields.exclude(*fields.roles["memory_snippets"], within=True)
    _find_ids(fields)
    if fields.wants("memory_snippets"):
        _find_context(fields)
    if not fields.roles.keys().isdisjoint(("turn_ids", "sessions")):
        fields.take_first("answer_turn_ids", [each for each in evidence if _cites(fields, each)][:1])
    elif "memory_snippets" not in fields.roles:
        own = [each for each in fields.free if each.kind is Kind.LIST and each.says(hints.RETRIEVAL, hints.CONTEXT)]
        own = [each for each in own if EACH not in each.name and not each.says(hints.OUTCOME, hints.OTHER_MEASURE)]
        if own and "turn_ids" not in fields.told:
            fields.warn(f"{quoted(own)} names no turn and no session, so retrieval is not scored", "turn_ids")


def _is_the_benchmarks(column: Column) -> bool:
    """The gold evidence, which runs copy, and which would score a perfect recall."""
    is_true = column.is_under(hints.GOLD, hints.EVIDENCE) or re.search(
        r"\b(?:answer|correct) (?:turn|sess)", column.path
    )
    return bool(is_true) and not column.is_under(_OF_THE_SYSTEM)


def _cites(fields: Assignment, column: Column) -> bool:
    is_part = column.says(re.compile("haystack|miss|found|hit"))
    if is_part or column.kind not in (Kind.LIST, Kind.TEXT):
        return False
    return column.key == "answerturnids" or _role_of(fields, column) is not None


def _references(fields: Assignment, column: Column) -> list[list[Reference]]:
    """What each sampled row's ids mean. Bare numbers mean something only under a name that says what they count."""
    benchmarks = [fields.benchmark] if fields.benchmark else BENCHMARKS
    found = []
    for row, fits in spread(list(zip(fields.sample, fields.loaded, strict=True)), _ROWS):
        value = cell(row, column.name)
        if is_blank(value) or (isinstance(value, str) and len(value) > 4000):
            continue
        names = [name for name in ids_in(value)[:50] if not name.isdigit() or column.says(hints.SESSION)]
        loaded = [fit.trajectory for fit in fits[:20] if fit.trajectory.turns]
        meant = (
            [each.resolve(name, trajectory) for each in benchmarks for trajectory in loaded or (None,)]
            for name in names
        )
        found.append([max(references, key=any) for references in meant])
    return found


def _role_of(fields: Assignment, column: Column) -> str | None:
    rows = _references(fields, column)
    if column.kind is Kind.TEXT and any(sum(map(any, row)) * 2 < len(row) for row in rows):
        return None  # words that happen to mention an id
    if sum(any(each.turn for each in row) for row in rows) * 2 > len(rows):
        return "turn_ids"
    is_named = column.kind is Kind.LIST and column.says(hints.SESSION) and not any(fields.loaded)
    has_sessions = sum(any(each.partition for each in row) for row in rows) * 5 > len(rows)
    return "sessions" if has_sessions or (is_named and rows and not any(texts_in(column.sample[:3]))) else None


def _is_the_evidence(fields: Assignment, column: Column) -> bool:
    equal = [
        set(ids_in(cell(row, column.name))) in [set(fit.question.answer_turn_ids) for fit in fits]
        for row, fits in zip(fields.sample, fields.loaded, strict=True)
        if fits and fits[0].question.answer_turn_ids
    ]
    return bool(equal) and sum(equal) >= 0.9 * len(equal)


def _find_ids(fields: Assignment) -> None:
    found: dict[str, list[Column]] = {"turn_ids": [], "sessions": []}
    for column in fields.free:
        is_named = column.is_under(hints.RETRIEVAL, hints.CONTEXT)
        if column.kind is Kind.TEXT or column.kind is Kind.OBJECT:
            is_listed = column.leaf.endswith(("ids", "sessions", "turns")) or column.leaf == "retrieved"
        else:
            is_listed = column.kind is Kind.LIST and not _holds_objects(column)
        if not is_listed or column.says(hints.OTHER_MEASURE, hints.TIME) or column.leaf.endswith("scores"):
            continue
        if (role := _role_of(fields, column)) and (is_named or not _is_the_evidence(fields, column)):
            found[role].append(column)
    for role, columns in found.items():
        if not columns or not fields.wants(role) or (role == "sessions" and "turn_ids" in fields.roles):
            continue
        columns = [each for each in columns if each.is_under(hints.RETRIEVAL, hints.CONTEXT)] or columns
        siblings = [each for each in columns if _are_siblings(each, columns[0])]
        ranked = {each: [ids_in(cell(row, each.name)) for row in spread(fields.sample, _ROWS)] for each in columns}
        rivals = [each for each in columns if each not in siblings and not _are_alike(ranked[each], ranked[columns[0]])]
        if rivals and not fields.roles.keys().isdisjoint(("prediction", "verdict", "f1")):
            fields.warn(
                f"{quoted([columns[0], *rivals])} name different {role_label(role)}, so retrieval is not scored", role
            )
            return
        fields.take(role, *siblings)
        if rivals:
            fields.ask("Which field holds what was retrieved?", ({role: each.name} for each in (columns[0], *rivals)))


def _are_alike(ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]]) -> bool:
    """The same ids, or other spellings, such as a hit's own id beside its turn's."""
    pairs = [(set(a), set(b)) for a, b in zip(ours, theirs, strict=True)]
    return all(a == b for a, b in pairs) or all(len(a) == len(b) and a.isdisjoint(b) for a, b in pairs)


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a value that reads as words, and not as an id or a label."""
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from texts_in(child)
    elif isinstance(value, str) and (" " in value.strip() or not value.isascii()):
        yield value


def _holds_objects(column: Column) -> bool:
    return any(isinstance(item, dict) for value in column.sample[:5] if isinstance(value, list) for item in value[:1])


def _holds_hits(column: Column) -> bool:
    """Whether it is a list of a search's results: texts, each with a score or under a telling name."""
    first = column.sample[0][0] if column.kind is Kind.LIST and isinstance(column.sample[0], list) else None
    keys = spaced(" ".join(first)) if isinstance(first, dict) else ""
    return bool(hints.CONTEXT.search(keys) or re.search(r"\b(?:score|similarity|distance|rank)\b", keys))


def _are_siblings(one: Column, other: Column) -> bool:
    """Such as one list for each speaker."""
    pattern = r"\b(?:\d|a|b)\b|(?<=[a-z])\d\b"
    return re.sub(pattern, "#", one.path) == re.sub(pattern, "#", other.path)


def _holds_words(column: Column) -> bool:
    if EACH in column.name or column.kind not in (Kind.TEXT, Kind.LIST, Kind.OBJECT):
        return False
    if column.kind is Kind.OBJECT:
        children = [child for value in column.sample if isinstance(value, dict) for child in value.values()]
        if not all(isinstance(child, list) for child in children):
            return False
    return any(any(texts_in(value)) for value in column.sample)


def _find_context(fields: Assignment) -> None:
    worded = [column for column in fields.free if _holds_words(column) and not column.says(*_NO_CONTEXT)]
    worded = [each for each in worded if each.kind is not Kind.TEXT or each not in fields.own("context_tokens")]
    worded = [each for each in worded if not each.is_under(hints.JUDGE) and not set(each.ancestors) & set(worded)]
    worded = [
        each for each in worded if not any(each in answer.ancestors for answer in fields.roles.get("prediction", ()))
    ]
    named = [
        column
        for column in worded
        if column.says(hints.CONTEXT, hints.RETRIEVAL)
        or _holds_hits(column)
        or (column.kind is not Kind.TEXT and column.is_under(hints.CONTEXT, hints.RETRIEVAL))
        or any(each.parent is column for role in ("turn_ids", "sessions") for each in fields.roles.get(role, ()))
    ]
    named = [each for each in named if not (each.kind is Kind.TEXT and each.length < 60 and each.says(hints.SETTING))]
    named = [each for each in named if each.leaf != "notes" or each.kind is not Kind.TEXT or each.length > 100]
    # What was put into the prompt comes before the search results that it was made from.
    named.sort(key=lambda column: not re.search(r"\bcontexts?\b", column.leaf))
    taken: list[Column] = []
    for column in named:
        if any(_are_siblings(column, each) for each in taken) or not _repeats(fields, column, taken):
            taken.append(column)
    empty = [each for each in fields.free if not each.values and any(_are_siblings(each, one) for one in taken)]
    fields.take("memory_snippets", *taken, *empty)
    large = [
        each for each in worded if each.length > 400 and len(each.distinct) != 1 and not each.is_under(hints.GRADING)
    ]
    if large and not taken:
        fields.warn(f"{quoted(large[:6])} could be the context, and went unused", "memory_snippets", "info")


def _repeats(fields: Assignment, column: Column, taken: list[Column]) -> bool:
    """Whether a field holds the notes of those already taken, in another shape."""
    repeats = []
    for row in spread(fields.sample, 8):
        ours = list(texts_in(unpacked(row.cells.get(column.name))))
        theirs = [text for each in taken for text in texts_in(unpacked(row.cells.get(each.name)))]
        if ours and theirs:
            repeats.append(any(max(a[:3], key=len)[:60] in "\n".join(b) for a, b in ((ours, theirs), (theirs, ours))))
    return sum(repeats) * 2 > len(repeats)
