"""The rows of a table, wherever a document keeps them: beside a summary, levels down, grouped or listed twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from camebench_core.files.fields import as_id, plain_key
from camebench_core.files.records import Record
from camebench_core.formats.registry import BENCHMARKS
from camebench_core.formats.table import hints, signs
from camebench_core.formats.table.cells import unpacked
from camebench_core.formats.table.hints import spaced
from camebench_core.formats.table.signs import Asks, Object

GROUP = "(group)"
"""The field under which a row has the keys of the lists and objects that hold it."""
_HISTORY = frozenset(plain_key(name) for benchmark in BENCHMARKS for name in benchmark.history_fields)
_SUM = re.compile(r"totals?|sum|average|avg|mean|overall|summary", re.I)
_DEEPEST = 5


class Row(NamedTuple):
    line: int | None
    cells: Object
    """The row's fields; those of a nested object also stand under dotted names."""
    groups: tuple[str, ...]


class Document(NamedTuple):
    rows: list[Row]
    beside: Object
    """The single values outside the rows, under dotted names."""


@dataclass(slots=True)
class _Found:
    value: Object
    asked: str
    more: Object = field(default_factory=dict)
    """What stands around the row, or in another list's row on the same question."""
    groups: tuple[str, ...] = ()


def find_rows(records: Sequence[Record], key_fields: Sequence[str] = ()) -> Document:
    """`key_fields` are those that the user named as the question or its id."""
    values = [record.value for record in records]
    if len(values) == 1 and (turned := _from_columns(values[0])):
        values = turned
    told = {plain_key(name.partition(".")[0]) for name in key_fields}
    tests = (*([signs.has_field(told)] if told else []), signs.names_a_question, signs.holds_a_question)
    found = next(filter(None, (_Search(test).among(values) for test in tests)), None)
    found = found or _values_by_id(values) or _Search(signs.holds_a_result).among(values) or _any_rows(values)
    if len(found) > 2 and _SUM.fullmatch(found[-1].asked):
        found.pop()
    lines = {id(record.value): record.line for record in records}
    shared = _shared_start([row.groups for row in found])
    rows = [_row(each, lines.get(id(each.value)), shared) for each in found]
    taken = {id(row.value) for row in found}
    outside = values if len(values) == 1 else [value for value in values if not signs.holds_lists(value)]
    return Document(rows, {name: cell for value in outside for name, cell in _outside(value, "", taken)})


class _Search:
    def __init__(self, asks: Asks) -> None:
        self._names_a_question = asks

    def among(self, values: list[Object]) -> list[_Found]:
        return self._in_object(values[0], is_root=True) if len(values) == 1 else self._in_list(values)

    def _in_list(self, items: list[Any]) -> list[_Found]:
        objects = [_as_object(item) for item in items if isinstance(item, dict | list)]
        found = [self._in_object(item) if isinstance(item, dict) else self._in_list(item) for item in objects]
        if not (first := next(filter(None, found), None)) or sum(map(bool, found)) * 3 < len(found):
            return []
        # An object like the rows is a row that lacks its question. Any other is a summary.
        return [
            row
            for item, rows in zip(objects, found, strict=True)
            for row in rows
            or ([_Found(item, "")] if isinstance(item, dict) and signs.is_row(item, first[0].value) else [])
        ]

    def _in_object(self, value: Object, *, is_root: bool = False) -> list[_Found]:
        asked = self._names_a_question(value)
        if (
            asked is not None
            and (signs.is_sentence(asked) or signs.answers(value))
            and (not is_root or asked.endswith("?"))
        ):
            return [_Found(value, asked)]
        single: dict[str, _Found] = {}
        several: dict[str, list[_Found]] = {}
        for key, child in value.items():
            if not isinstance(child, dict | list) or plain_key(key) in _HISTORY:
                continue
            rows = self._in_object(child) if isinstance(child, dict) else self._in_list(child)
            if rows and rows[0].value is child:
                single[key] = rows[0]
            elif rows and (asked is None or signs.is_sentence(rows[0].asked)):
                several[key] = rows
        first, others = next(iter(single.values()), None), list(single.values())[1:]
        is_keyed = first is not None and (signs.alike(others[-1].value, first.value) if others else len(value) == 1)
        if is_keyed and len(single) >= sum(map(len, several.values())):
            found = _keyed(single)
        elif several:
            found = _without_repeats(several)
        else:
            asked = first.asked if first and not (asked and signs.is_sentence(asked)) else asked
            return [] if asked is None else [_Found(value, asked)]
        if around := _handed_down(value, is_root=is_root):
            for row in found:
                row.more = around | row.more
        return found


def _as_object(item: Any) -> Any:
    """A row may be a bare list of its cells."""
    is_row = isinstance(item, list) and 2 < len(item) < 20 and not any(isinstance(cell, dict) for cell in item)
    return {f"cell_{at + 1}": cell for at, cell in enumerate(item)} if is_row else item


def _keyed(rows: dict[str, _Found]) -> list[_Found]:
    """Rows under their ids or, where all are about one question, under their systems."""
    asked = {row.asked for row in rows.values()}
    are_systems = len(rows) > 1 and len(asked) == 1 and signs.is_sentence(asked.pop())
    for key, row in rows.items():
        row.groups, row.more = ((key,), {}) if are_systems else ((), {"id": key})
        row.asked = row.asked or key
    return list(rows.values())


def _without_repeats(lists: dict[str, list[_Found]]) -> list[_Found]:
    """A list that only repeats rows is dropped, and one that says more about them is merged into them."""
    kept: dict[str, list[_Found]] = {}
    by_question: dict[str, list[_Found]] = {}
    size = 0
    with_results = {key for key, rows in lists.items() if any(map(signs.is_a_result, rows[0].value))}
    for key in sorted(lists, key=lambda key: (key not in with_results, -len(lists[key]), len(lists[key][0].groups))):
        rows = lists[key]
        model = next(iter(kept.values()), rows)[0].value
        has_other_shape = rows[0].value.keys() != model.keys()
        is_input = bool(with_results) and key not in with_results and not signs.alike(model, rows[0].value)
        if is_input or all(row.asked and row.asked in by_question for row in rows):
            twins = [
                next((old for old in by_question.get(row.asked, [])[:4] if _agree(old, row)), None) for row in rows
            ]
            is_whole = len(rows) >= 0.9 * size
            if is_input or (all(twins) and (has_other_shape or signs.is_sentence(rows[0].asked))):
                for twin, row in zip(twins, rows, strict=True):
                    if twin and len(rows) * 2 > size:
                        twin.more = row.more | row.value | twin.more
                continue
            if has_other_shape and not is_whole:
                continue
        kept[key] = rows
        size += len(rows)
        for row in rows:
            by_question.setdefault(row.asked, []).append(row)
            row.groups = (key, *row.groups)
    return [row for key in lists for row in kept.get(key, ())]


def _agree(one: _Found, other: _Found) -> bool:
    return all(one.value.get(key, cell) == cell for key, cell in other.value.items())


def _handed_down(group: Object, *, is_root: bool) -> Object:
    """What a group says of all its rows: its name and settings, and never its totals."""
    around: Object = {}
    for key, cell in group.items():
        name = spaced(key)
        if isinstance(cell, dict) and not is_root and hints.SETTINGS.fullmatch(name):
            around[key] = cell
        elif isinstance(cell, str | int | float) and not hints.COUNT.search(name.removesuffix("k").replace("seed", "")):
            if name in ("id", "name"):
                around.update({} if is_root else {f"group_{name}": cell})
            elif _names_a_group(name) or (not is_root and (hints.SETTING.search(name) or hints.TYPE.search(name))):
                around[key] = cell
    return around


def _names_a_group(name: str) -> bool:
    return name == "question id" or bool(hints.TRAJECTORY.fullmatch(hints.ID.sub("", name).strip()))


def _values_by_id(values: list[Object]) -> list[_Found]:
    """One object of ids and values, or one such object for each field."""
    if len(values) > 1:
        return []
    (value,) = values
    fields = {"value": value} if signs.is_keyed_by_ids(value) else value
    rows: dict[str, Object] = {}
    for name, cells in fields.items():
        if isinstance(cells, dict) and signs.is_keyed_by_ids(cells) and not signs.holds_lists(value):
            for key, cell in cells.items():
                rows.setdefault(key, {"id": key})[name] = cell
    return [_Found(row, key) for key, row in rows.items()]


def _any_rows(values: list[Object]) -> list[_Found]:
    """Where no name and no value shows a question: the longest list of objects, or objects under their ids."""
    if len(values) == 1:
        (value,) = values
        lists = [cell for cell in value.values() if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
        if lists:
            chosen = lists if len(lists) == len(value) else [max(lists, key=len)]
            names = {id(cell): key for key, cell in value.items()}
            return [_Found(row, "", {}, (names[id(rows)],)) for rows in chosen for row in rows if isinstance(row, dict)]
        if signs.holds_objects(value):
            return [_Found(row, key, {"id": key}) for key, row in value.items()]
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
    key = next((cells for name, cells in columns.items() if signs.asking(name.removesuffix("s")) and cells), None)
    if key is None or not isinstance(key[0], str | int) or signs.names_a_question(value):
        return []
    columns = {name: cells for name, cells in columns.items() if len(cells) == len(key)}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _shared_start(groups: list[tuple[str, ...]]) -> int:
    """How many keys lead to all rows alike. The last may still name their conversation."""
    distinct = set(groups)
    levels = list(zip(*distinct, strict=False))
    return next((at for at, level in enumerate(levels) if len(set(level)) > 1), max(len(levels) - 1, 0))


def _row(found: _Found, line: int | None, shared: int) -> Row:
    cells: Object = {}
    _flatten(found.more | found.value if found.more else found.value, "", cells, _DEEPEST)
    if groups := found.groups[shared:]:
        cells[GROUP] = "/".join(groups)
    return Row(line, cells, groups)


def _flatten(value: Object, prefix: str, cells: Object, depth: int) -> None:
    nested = []
    for key, cell in value.items():
        if isinstance(cell, list | dict) and plain_key(key) in _HISTORY:
            continue
        cells[prefix + key] = cell
        if isinstance(cell, str) and cell[:1] == "{" and len(cell) < 4000:
            cell = unpacked(cell)
        elif isinstance(cell, list) and 0 < len(cell) <= 12 and isinstance(cell[0], dict):
            cell = _by_system(cell)
        if isinstance(cell, dict) and depth:
            nested.append((f"{prefix}{key}.", cell))
    for name, child in nested:
        _flatten(child, name, cells, depth - 1)


def _by_system(items: list[Any]) -> Object | None:
    """A row's list of attempts, each with an answer of its own, as an object."""
    if not any(hints.PREDICTION.search(spaced(key)) or key == "answer" for key in items[0]):
        return None
    name = next((key for key in items[0] if key == "name" or hints.SETTING.search(spaced(key))), None)
    is_judged = any(hints.VERDICT.search(spaced(key)) or hints.JUDGE.search(spaced(key)) for key in items[0])
    if not (name or is_judged) or not all(isinstance(item, dict) for item in items):
        return None
    return {as_id(item.get(name)) or str(number): item for number, item in enumerate(items, 1)}


def _outside(value: Object, prefix: str, rows: set[int]) -> Iterator[tuple[str, Any]]:
    for key, cell in () if id(value) in rows else value.items():
        if isinstance(cell, dict):
            yield from _outside(cell, f"{prefix}{key}.", rows)
        elif isinstance(cell, str | int | float):
            yield prefix + key, cell
