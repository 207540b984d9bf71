"""Finds the fields that say which question a row is about, and from them which benchmark."""

import re
from collections.abc import Callable
from typing import Any

from camebench_core.files.fields import Fields, as_id
from camebench_core.formats.format import BenchmarkFormat, TableTraits
from camebench_core.formats.registry import BENCHMARKS, benchmark_of
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, text_of
from camebench_core.formats.table.columns import Column, Kind, spread
from camebench_core.formats.table.context import ids_in
from camebench_core.formats.table.rows import GROUP

_ASKS = re.compile(r"[?？]|^(?:what|when|where|which|who|why|how|did|does|do|is|are|can|would)\b", re.I)
_MAY_QUOTE_IT = (hints.ANSWER, hints.PREDICTION, hints.REASON, hints.ERROR)
_NOT_THE_QUESTION = (hints.TYPE, hints.TIME, hints.ID, hints.COUNT, *_MAY_QUOTE_IT)


def find_question(table: Assignment) -> None:
    if table.wants("question"):
        _find_text(table)
    if table.wants("question_id"):
        _find_id(table)
    if table.wants("trajectory"):
        _find_trajectory(table)
    if table.wants("type"):
        _find_type(table)
    loaded = next((fits[0].trajectory for fits in table.fits if fits), None)
    table.benchmark = benchmark_of(loaded) if loaded else _recognised(table)


def _share(column: Column, holds: Callable[[Any], object]) -> float:
    sample = spread(column.sample, 20)
    return sum(bool(holds(value)) for value in sample) / len(sample) if sample else 0.0


def _find_text(table: Assignment) -> None:
    documented = table.documented("question")
    texts = [column for column in table.free() if column.kind is Kind.TEXT and column.length < 4000]
    hinted = [column for column in texts if column.says(hints.QUESTION) and not column.says(*_NOT_THE_QUESTION)]
    named = list(dict.fromkeys((*documented, *hinted)))

    def matches(column: Column) -> float:
        return _share(column, lambda value: table.known.with_text(text_of(value)))

    others = [column for column in texts if column not in named and not column.says(*_MAY_QUOTE_IT)]
    best = max(named, key=matches, default=None)
    if best is None or matches(best) < 0.5:
        best = max((*named, *sorted(others, key=lambda column: column.length)), key=matches, default=None)
    if best and matches(best) and best not in documented[:1]:
        table.take("question", best)
    elif named:
        table.take_first("question", named)
    elif asking := [each for each in others if _share(each, lambda value: _ASKS.search(text_of(value))) > 0.6]:
        shortest = min(asking, key=lambda column: column.length)
        if 8 < shortest.length < 400 and not shortest.says(hints.CONTEXT):
            table.take("question", shortest, is_guess=_share(shortest, lambda text: str(text).endswith("?")) < 0.9)
    table.spend(*named)


def _names(table: Assignment) -> list[Column]:
    """The fields whose values could name something."""
    singles = (column for column in table.free() if column.is_single and column.length < 200)
    return [column for column in singles if not column.says(hints.PREDICTION, hints.ANSWER, hints.GOLD, hints.ERROR)]


def _find_id(table: Assignment) -> None:
    documented = table.documented("question_id")
    singles = _names(table)

    def matches(column: Column) -> float:
        return _share(column, lambda value: table.known.with_id(as_id(value)))

    varied = [column for column in singles if len(column.distinct) * 20 > len(column.values) and not column.is_constant]
    hinted = [
        column
        for column in varied
        if column.says(hints.ID) and (column.says(hints.QUESTION) or re.search(r"\b(?:qa|test|case)\b", column.leaf))
    ]
    # Small numbers are everywhere, so only a name makes them ids.
    matching = [column for column in varied if column.kind is Kind.TEXT and matches(column)]
    if documented and (not matching or any(map(matches, documented))):
        table.take_first("question_id", sorted(documented, key=lambda column: not matches(column)))
    elif matching:
        table.take("question_id", max(matching, key=matches))
    else:
        table.take_first("question_id", hinted[:1])
    table.spend(*documented, *hinted)


def _find_trajectory(table: Assignment) -> None:
    singles = _names(table)
    loaded = [column for column in singles if _share(column, lambda name: as_id(name) in table.known.trajectories)]
    hinted = [column for column in singles if hints.TRAJECTORY.fullmatch(hints.ID.sub("", column.leaf).strip())]
    hinted = [column for column in hinted if _share(column, lambda name: re.fullmatch(r"\S*\d", as_id(name))) == 1]
    hinted.sort(key=lambda column: not re.search("conv|traj", column.leaf))
    named = [column for column in hinted if column.name != GROUP]
    table.take_first("trajectory", table.documented("trajectory") or loaded[:1] or named[:1])


def _find_type(table: Assignment) -> None:
    documented = table.documented("type")
    hinted = [
        column
        for column in table.free()
        if column.is_single and column.says(hints.TYPE) and not column.is_under(hints.ERROR, hints.CONTEXT, hints.JUDGE)
    ]
    # Tools scramble the names of numbered categories, and keep the numbers.
    numbered = [
        column
        for column in hinted
        if column.kind is Kind.NUMBER and {as_id(value) for value in column.distinct} <= set("12345")
    ]
    known = [column for column in hinted if any(map(_is_a_type, column.distinct))]
    table.take_first("type", numbered[:1] if "question" in table.roles and numbered else documented or known[:1])
    table.spend(*documented, *hinted)


def _is_a_type(spelling: Any) -> bool:
    return any(each.type_named(as_id(spelling)) in each.question_types for each in BENCHMARKS)


def _recognised(table: Assignment) -> BenchmarkFormat | None:
    rows = table.sample
    listed = [column for column in table.columns if column.kind is Kind.LIST or column.says(hints.TURN)]
    traits = TableTraits(
        fields=Fields({column.name: None for column in table.columns}),
        type_field=table.roles["type"][0].leaf if "type" in table.roles else "",
        types={as_id(table.value(row, "type")) for row in rows} - {""},
        names={
            *(as_id(table.value(row, role)) for row in rows for role in ("question_id", "trajectory")),
            *(group for row in rows for group in row.groups),
            *(name[:100] for column in listed for value in column.sample[:3] for name in ids_in(value)[:3]),
        },
        has_text="question" in table.roles,
    )
    return next((benchmark for benchmark in BENCHMARKS if benchmark.recognises_table(traits)), None)
