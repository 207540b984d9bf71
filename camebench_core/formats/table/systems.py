"""Tells apart the systems or settings that share one file, whether each has its own rows or its own fields."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from camebench_core.files.fields import as_id, as_text
from camebench_core.formats.came import named_by_path
from camebench_core.formats.entries import Setting
from camebench_core.formats.question_index import letters
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import is_gold_by_name, may_be_an_answer, standing
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.columns import Column, Kind
from camebench_core.formats.table.hints import spaced
from camebench_core.formats.table.rows import GROUP, Row
from camebench_core.formats.table.settings import as_setting, numeric_setting, short_name

_SEPARATORS = "._- "


class SystemInFile(NamedTuple):
    name: str
    settings: dict[str, Setting]
    rows: list[Row]


def systems_by_field(columns: Sequence[Column]) -> dict[str, Column]:
    """Each system's prediction, as in `a_prediction` and `b_prediction`, or `top_10.answer` and `top_50.answer`."""
    answers = [column for column in columns if column.values and may_be_an_answer(column)]
    has_gold = any(is_gold_by_name(column) or column.key == "answer" for column in answers)
    families: dict[tuple[str, ...], list[Column]] = {}
    for column in filter(standing, answers):
        stem = (*hints.PREDICTION.findall(column.leaf), *hints.ANSWER.findall(column.leaf))
        # One of `x_answer` and `y_answer` may be the gold.
        if spaced(column.name) not in stem:
            families.setdefault(
                stem if standing(column) > 1 or has_gold or column.parent else (column.name,), []
            ).append(column)
    for column in columns:
        inner = [each for each in columns if each.parent is column and each.kind is Kind.TEXT]
        if re.fullmatch("answers|responses|predictions|outputs", column.leaf):
            families[column.name, ""] = inner
    for family in sorted(families.values(), key=len, reverse=True):
        names = _what_differs([column.name for column in family]) if len(family) > 1 else []
        if names and all(map(_names_a_system, names)) and not _are_one_answer(*family[:2]):
            return dict(zip(names, family, strict=True))
    return {}


def _what_differs(names: list[str]) -> list[str]:
    start, end = _shared_parts(names), _shared_parts([name[::-1] for name in names])
    own = [name[start : len(name) - end].strip(_SEPARATORS) for name in names]
    if all(name[:1].isdigit() for name in own):  # `top_10` says more than `10`
        start = len(re.sub(r"[^._]*_$", "", names[0][:start]))
        return [name[start : len(name) - end].strip(_SEPARATORS) for name in names]
    return own


def _shared_parts(names: list[str]) -> int:
    """The length of the whole parts that all these names start with."""
    ends = (hit.end() for hit in re.finditer(r"_|(?<!\d)\.|\.(?!\d)", names[0]))
    return max((end for end in ends if all(name.startswith(names[0][:end]) for name in names)), default=0)


def _names_a_system(name: str) -> bool:
    """`raw_response` and `final_response` are two stages of one system."""
    stages = (hints.DRAFT, hints.SYSTEM_MADE, hints.PREDICTION, hints.TRUE, hints.GOLD)
    is_stage = any(hint.fullmatch(spaced(name)) for hint in stages) or re.fullmatch(
        r"(?:pars|extract|clean|norm|process)\w*|text|short", name
    )
    return bool(name) and (name == "rag" or not is_stage)


def _are_one_answer(one: Column, other: Column) -> bool:
    """Such as a reply and the part of it that was graded."""
    pairs = [(letters(as_text(a)), letters(as_text(b))) for a, b in zip(one.sample, other.sample, strict=False)]
    return len(pairs) >= 10 and one.sample != other.sample and all(a in b or b in a for a, b in pairs)


def owner(field: str, names: Sequence[str]) -> str | None:
    """The system that a field belongs to. The longest name counts, since `gpt-4` is part of `gpt-4-turbo`."""
    found = (name for name in names if re.search(rf"(?<![^._ -]){re.escape(name)}(?![^._ -])", field))
    return max(found, key=len, default=None)


def systems_by_row(table: Assignment) -> list[SystemInFile]:
    """Where questions repeat, the fewest fields that tell the repeats apart name the systems."""
    asked = [_question(table, row) for row in table.rows]
    most = max(Counter(asked).values())
    if len(set(asked)) > 0.8 * len(asked):
        return []
    candidates = {
        column.name: [as_text(row.cells.get(column.name)) for row in table.rows]
        for column in sorted(
            table.free(), key=lambda column: (not column.is_under(hints.SETTING), column.name == GROUP)
        )
        if 1 < len(column.distinct) <= most and column.name != GROUP and _may_name_a_system(column)
    }
    for level in range(max(len(row.groups) for row in table.rows)):
        keys = ["".join(row.groups[level : level + 1]) for row in table.rows]
        if 1 < len(set(keys)) <= most:
            candidates[f"{GROUP}{level}"] = keys
    chosen: list[str] = []

    def told_apart(*more: str) -> int:
        return len(set(zip(asked, *(candidates[name] for name in (*chosen, *more)), strict=True)))

    while (best := max(candidates, key=told_apart, default=None)) and told_apart(best) > 1.1 * told_apart():
        chosen.append(best)
    if not chosen or told_apart() < 0.9 * len(asked):
        return []
    chosen.sort(key=list(candidates).index)
    systems: dict[tuple[str, ...], SystemInFile] = {}
    for row, *values in zip(table.rows, *(candidates[name] for name in chosen), strict=True):
        if (key := tuple(values)) not in systems:
            systems[key] = _system(chosen, values, has_decimal_commas=table.has_decimal_commas)
        systems[key].rows.append(row)
    is_distinct = len({system.name for system in systems.values()}) == len(systems)
    return list(systems.values()) if is_distinct else []


def _question(table: Assignment, row: Row) -> tuple[Any, ...]:
    """An id may be a row's own, so the text counts first."""
    trajectory = as_id(table.value(row, "trajectory")) or named_by_path("/".join(row.groups))
    return (trajectory, as_text(table.value(row, "question")) or as_id(table.value(row, "question_id")))


def _may_name_a_system(column: Column) -> bool:
    is_result = column.says(hints.OUTCOME, hints.VERDICT, hints.STATUS, hints.OTHER_MEASURE)
    is_named = column.is_under(hints.SETTING, hints.SETTINGS)
    return column.length < 100 and (is_named or (column.kind is Kind.TEXT and not is_result and column.length < 40))


def _system(fields: Sequence[str], values: Sequence[str], *, has_decimal_commas: bool) -> SystemInFile:
    given: dict[str, str] = {}
    for field, value in zip(fields, values, strict=True):
        is_key = field.startswith((GROUP, "group_")) or field == "sheet"
        given[("variant" if "system" in given else "system") if is_key else short_name(field)] = value
    # Kept runs are found again by this name, so it leaves grouped digits as they are written.
    spelt = {name: as_setting(value) for name, value in given.items()}
    named = (value if isinstance(value, str) and value else f"{name}={value}" for name, value in spelt.items())
    settings = {
        name: numeric_setting(name, each, has_decimal_commas=has_decimal_commas) for name, each in given.items()
    }
    return SystemInFile(", ".join(named), settings, [])
