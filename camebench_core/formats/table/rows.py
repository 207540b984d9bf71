"""Step one: the rows, wherever a document keeps them: beside a summary, levels down, grouped or listed twice."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from camebench_core.files.fields import as_id, plain_key
from camebench_core.formats.registry import BENCHMARKS
from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import unpacked
from camebench_core.formats.table.hints import says, spaced

Object = dict[str, Any]
GROUP = "(group)"
"""The field under which a row has the keys of the lists and objects that hold it."""
_QuestionOf = Callable[[Object], str | None]
_HISTORY = frozenset(plain_key(name) for benchmark in BENCHMARKS for name in benchmark.history_fields)
_RESULT = (hints.PREDICTION, hints.JUDGE, hints.VERDICT, hints.GRADING, hints.OUTCOME, hints.F1, hints.RETRIEVAL)


class Row(NamedTuple):
    file: str
    line: int | None
    cells: Object
    """The row's fields; those of a nested object also stand under dotted names."""
    groups: tuple[str, ...] = ()


@dataclass(slots=True)
class _Found:
    value: Object
    question: str
    more: Object = field(default_factory=dict)
    """What stands around the row, or in another list's row on the same question."""
    groups: tuple[str, ...] = ()


def find_rows(
    file: str, lines: Mapping[int, int], values: list[Object], keys: Sequence[str]
) -> tuple[list[Row], Object]:
    """The rows, and the single values beside them. `keys` are the fields that the user named as question or id."""
    values = (len(values) == 1 and _from_columns(values[0])) or values
    told = {plain_key(name.partition(".")[0]) for name in keys}

    def by_told(value: Object) -> str | None:
        return next((as_id(cell) for key, cell in value.items() if plain_key(key) in told), None)

    def search(test: _QuestionOf) -> list[_Found]:
        return _in_object(values[0], test, is_root=True) if len(values) == 1 else _in_list(values, test, "part")

    found = (search(by_told) if told else []) or search(_by_name) or search(_by_question_mark)
    found = found or _values_by_id(values) or search(_by_result) or _any_rows(values)
    if len(found) > 2 and re.fullmatch(r"totals?|sum|average|avg|mean|overall|summary", found[-1].question, re.I):
        found.pop()
    # Keys that lead to all rows alike say nothing, but the last may still name their conversation.
    levels = list(zip(*{each.groups for each in found}, strict=False))
    shared = next((at for at, level in enumerate(levels) if len(set(level)) > 1), max(len(levels) - 1, 0))
    rows = []
    for each in found:
        cells, groups = flattened(each.more | each.value if each.more else each.value), each.groups[shared:]
        rows.append(
            Row(file, lines.get(id(each.value)), cells | {GROUP: "/".join(groups)} if groups else cells, groups)
        )
    taken = {id(each.value) for each in found}
    outside = values if len(values) == 1 else [value for value in values if not _lists_in(value)]
    return rows, {name: cell for value in outside for name, cell in _outside(value, "", taken)}


def _in_list(items: list[Any], test: _QuestionOf, key: str) -> list[_Found]:
    parts = [item for item in items if isinstance(item, dict | list)]
    if len({tuple(item) for item in parts if isinstance(item, dict)}) == 1 < len(parts) and all(
        map(_is_wrapper, parts)
    ):
        parts = [row for item in parts if isinstance(item, dict) for row in item.values()]
    found = [_in_object(item, test) if isinstance(item, dict) else _in_list(item, test, key) for item in parts]
    if not (first := next(filter(None, found), None)) or sum(map(bool, found)) * 3 < len(found):
        return []
    for number, (item, rows) in enumerate(zip(parts, found, strict=True), 1):
        if rows and rows[0].value is not item:  # its place may be all that tells one trial from another
            for row in rows:
                row.more = {f"({key})": number} | row.more
        elif not rows and isinstance(item, dict) and (_alike(item, first[0].value) or {"id", "error"} <= item.keys()):
            rows.append(_Found(item, ""))  # a row that lacks its question; any other object is a summary
    return [row for rows in found for row in rows]


def _in_object(value: Object, test: _QuestionOf, *, is_root: bool = False) -> list[_Found]:
    asked = test(value)
    if asked is not None and (_is_sentence(asked) or _answers(value)) and (not is_root or asked.endswith("?")):
        return [_Found(value, asked)]
    single: dict[str, _Found] = {}
    several: dict[str, list[_Found]] = {}
    for key, child in value.items():
        if isinstance(child, dict | list) and plain_key(key) not in _HISTORY:
            rows = _in_object(child, test) if isinstance(child, dict) else _in_list(child, test, key)
            if rows and rows[0].value is child:
                single[key] = rows[0]
            elif rows and (asked is None or _is_sentence(rows[0].question)):
                several[key] = rows
    found = list(single.values())
    is_keyed = _alike(found[-1].value, found[0].value) if len(found) > 1 else len(value) == len(found) == 1
    if is_keyed and len(found) >= sum(map(len, several.values())):
        # Rows under their ids or, where all are about one question, under their systems.
        are_systems = len(found) > 1 and len({row.question for row in found}) == 1 and _is_sentence(found[0].question)
        for key, row in single.items():
            row.groups, row.more, row.question = (
                (key,) * are_systems,
                {} if are_systems else {"id": key},
                row.question or key,
            )
    elif several:
        found = _without_copies(several)
    else:
        asked = found[0].question if found and not (asked and _is_sentence(asked)) else asked
        return [] if asked is None else [_Found(value, asked)]
    if around := dict(_inherited(value, is_root=is_root)):
        for row in found:
            row.more = around | row.more
    return found


def _without_copies(lists: dict[str, list[_Found]]) -> list[_Found]:
    """A list that only repeats rows is dropped, and one that says more about them is merged into them."""
    kept: dict[str, list[_Found]] = {}
    by_question: dict[str, list[_Found]] = {}
    results = {key for key, rows in lists.items() if any(says(name, *_RESULT) for name in rows[0].value)}
    for key in sorted(lists, key=lambda key: (key not in results, -len(lists[key]), len(lists[key][0].groups))):
        rows, size = lists[key], sum(map(len, kept.values()))
        model = next(iter(kept.values()), rows)[0].value
        has_other_shape = rows[0].value.keys() != model.keys()
        is_input = bool(results) and key not in results and not _alike(model, rows[0].value)
        if is_input or all(row.question and row.question in by_question for row in rows):
            twins = [_twin(row, by_question.get(row.question, [])[:4]) for row in rows]
            if is_input or (all(twins) and (has_other_shape or _is_sentence(rows[0].question))):
                for twin, row in zip(twins, rows, strict=True):
                    if twin and len(rows) * 2 > size:
                        twin.more = row.more | row.value | twin.more
                continue
            if has_other_shape and len(rows) < 0.9 * size:
                continue
        kept[key] = rows
        for row in rows:
            by_question.setdefault(row.question, []).append(row)
            row.groups = (key, *row.groups)
    return [row for key in lists for row in kept.get(key, ())]


def _twin(row: _Found, others: list[_Found]) -> _Found | None:
    return next((old for old in others if all(old.value.get(key, v) == v for key, v in row.value.items())), None)


def _inherited(group: Object, *, is_root: bool) -> Iterator[tuple[str, Any]]:
    """What a group says of all its rows: its name and settings, and never its totals."""
    for key, cell in group.items():
        name = spaced(key)
        if isinstance(cell, dict) and not is_root and hints.SETTINGS.fullmatch(name):
            yield key, cell
        elif isinstance(cell, str | int | float) and not hints.COUNT.search(name.removesuffix("k").replace("seed", "")):
            is_setting = says(key, hints.SETTING, hints.TYPE) and not says(key, hints.VERDICT, hints.OUTCOME, hints.F1)
            if name in ("id", "name"):
                yield from () if is_root else [(f"group_{name}", cell)]
            elif name == "question id" or hints.names_a_trajectory(name) or (not is_root and is_setting):
                yield key, cell


def _values_by_id(values: list[Object]) -> list[_Found]:
    """One object of ids and values, or one such object for each field. Ids hold digits, as few names of fields do."""
    rows: dict[str, Object] = {}
    for name, cells in (
        [("value", values[0]), *values[0].items()] if len(values) == 1 and not _lists_in(values[0]) else ()
    ):
        is_flat = isinstance(cells, dict) and len(cells) > 1 and not any(isinstance(v, dict) for v in cells.values())
        if is_flat and all(re.search(r"[\d?]", key) for key in cells):
            for key, cell in cells.items():
                rows.setdefault(key, {"id": key})[name] = cell
    return [_Found(row, key) for key, row in rows.items()]


def _any_rows(values: list[Object]) -> list[_Found]:
    """Where no name and no value shows a question: the longest list of objects, or objects under their ids."""
    if len(values) == 1 and (lists := _lists_in(values[0])):
        keys = list(lists) if len(lists) == len(values[0]) else [max(lists, key=lambda key: len(lists[key]))]
        return [_Found(row, "", {}, (key,)) for key in keys for row in lists[key] if isinstance(row, dict)]
    if len(values) == 1 and _holds_objects(values[0]):
        return [_Found(row, key, {"id": key}) for key, row in values[0].items()]
    return [_Found(value, "") for value in values]


def _from_columns(value: Object) -> list[Object]:
    """A data frame that was saved column by column, or as names and data."""
    if isinstance(names := value.get("columns"), list) and isinstance(data := value.get("data"), list):
        return [dict(zip(map(str, names), row, strict=False)) for row in data if isinstance(row, list)]
    columns = {
        key: list(cell.values()) if isinstance(cell, dict) else cell
        for key, cell in value.items()
        if isinstance(cell, list) or (isinstance(cell, dict) and all(map(str.isdigit, cell)))
    }
    key = next((cells for name, cells in columns.items() if _key_kind(name.removesuffix("s")) and cells), None)
    if key is None or not isinstance(key[0], str | int) or _by_name(value):
        return []
    columns = {name: cells for name, cells in columns.items() if len(cells) == len(key)}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def flattened(value: Object, prefix: str = "", depth: int = 5) -> Object:
    cells: Object = {}
    inner: Object = {}
    for key, cell in value.items():
        if isinstance(cell, list | dict) and plain_key(key) in _HISTORY:
            continue
        cells[prefix + key] = cell
        if isinstance(cell, str) and cell[:1] == "{" and len(cell) < 4000:
            cell = unpacked(cell)
        elif isinstance(cell, list) and 0 < len(cell) <= 20 and isinstance(cell[0], dict):
            cell = _by_attempt(cell)
        if isinstance(cell, dict) and depth:
            inner |= flattened(cell, f"{prefix}{key}.", depth - 1)
    return cells | inner if inner else cells


def _by_attempt(items: list[Any]) -> Object | None:
    """A row's list of systems or trials, each with an answer of its own, as an object."""
    if not any(says(key, hints.PREDICTION) or key == "answer" for key in items[0]):
        return None
    name = next((key for key in items[0] if key == "name" or says(key, hints.SETTING)), None)
    is_judged = any(says(key, hints.VERDICT, hints.JUDGE, hints.OUTCOME) for key in items[0])
    if not (name or is_judged) or not all(isinstance(item, dict) for item in items):
        return None
    named = {as_id(item.get(name)) or str(number): item for number, item in enumerate(items, 1)}
    return named if len(named) == len(items) else {str(number): item for number, item in enumerate(items, 1)}


def _outside(value: Object, prefix: str, rows: set[int]) -> Iterator[tuple[str, Any]]:
    for key, cell in () if id(value) in rows else value.items():
        if isinstance(cell, dict):
            yield from _outside(cell, f"{prefix}{key}.", rows)
        elif isinstance(cell, str | int | float):
            yield prefix + key, cell


@lru_cache(maxsize=4096)
def _key_kind(key: str) -> str:
    if plain_key(key) in ("questionid", "qid", "qaid") or (says(key, hints.QUESTION) and says(key, hints.ID)):
        return "id"
    is_text = says(key, hints.QUESTION) and not says(key, hints.TYPE, hints.TIME, hints.COUNT, hints.SETTING)
    return "text" if is_text or plain_key(key) == "questiontext" else ""


def _by_name(value: Object) -> str | None:
    named = None
    for key, cell in value.items():
        if (
            (kind := _key_kind(key)) == "text"
            and isinstance(cell, str)
            and (_is_sentence(cell) or key.lower() == "question")
        ):
            return cell
        if kind == "text" and isinstance(cell, dict) and key.lower() == "question":
            return as_id(cell.get("content") or cell.get("text") or cell.get("question") or cell.get("id"))
        if (kind == "id" or (key.lower() == "id" and _answers(value))) and isinstance(cell, str | int | float):
            named = named or as_id(cell)
    return named


def _by_question_mark(value: Object) -> str | None:
    return next((cell for cell in value.values() if isinstance(cell, str) and cell.endswith(("?", "？"))), None)


def _by_result(value: Object) -> str | None:
    is_judged = any(says(key, hints.JUDGE, hints.VERDICT) for key in value)
    return "" if not _lists_in(value) and (_answers(value) or (is_judged and not _holds_objects(value))) else None


@lru_cache(maxsize=4096)
def _names_an_answer(key: str) -> bool:
    is_other = says(key, hints.COUNT, hints.SETTING, hints.TIME) or key == "memory"
    is_own = spaced(key).endswith(("turn ids", "prediction", "model answer"))
    return is_own or (says(key, hints.PREDICTION, hints.ANSWER, hints.CONTEXT) and not is_other)


def _answers(value: Object) -> bool:
    return any(_names_an_answer(key) and not _holds_objects(cell) for key, cell in value.items())


def _is_sentence(text: str) -> bool:
    return " " in text or not text.isascii() or text.endswith("?")


def _alike(one: Object, other: Object) -> bool:
    return len(one.keys() & other.keys()) * 2 > len(one)


def _lists_in(value: Object) -> Object:
    return {key: cell for key, cell in value.items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)}


def _is_wrapper(value: Any) -> bool:
    return len(value) == 1 and _holds_objects(value)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(isinstance(cell, dict) for cell in value.values())
