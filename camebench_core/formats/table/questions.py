"""Finds the fields that say which question a row is about, and from them which benchmark."""

import re
from collections.abc import Callable
from typing import Any

from camebench_core.files.fields import Fields, as_id
from camebench_core.formats.format import TableTraits
from camebench_core.formats.registry import BENCHMARKS, benchmark_of
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, text_of
from camebench_core.formats.table.cells import ids_in
from camebench_core.formats.table.columns import Column, Kind, spread
from camebench_core.formats.table.rows import GROUP

_MAY_QUOTE_IT = (hints.ANSWER, hints.PREDICTION, hints.REASON, hints.ERROR, hints.CONTEXT)
_OF_A_QUESTION = re.compile(r"\b(?:qa|test|case)\b")


def find_question(fields: Assignment) -> Assignment:
    _find_text(fields)
    _find_ids(fields)
    _find_type(fields)
    if loaded := next(filter(None, fields.loaded), None):
        fields.benchmark = benchmark_of(loaded[0].trajectory)
        return fields
    rows, columns = fields.sample, fields.table.columns
    listed = [column for column in columns if column.kind is Kind.LIST or column.says(hints.TURN)]
    traits = TableTraits(
        fields=Fields({column.name: None for column in columns}),
        type_field=fields.roles["type"][0].leaf if "type" in fields.roles else "",
        types={as_id(fields.value(row, "type")) for row in rows} - {""},
        names={
            *(as_id(fields.value(row, role)) for row in rows for role in ("question_id", "trajectory")),
            *(group for row in rows for group in row.groups),
            *(name[:100] for column in listed for value in column.sample[:3] for name in ids_in(value)[:3]),
        },
        has_text="question" in fields.roles,
    )
    fields.benchmark = next((benchmark for benchmark in BENCHMARKS if benchmark.recognises_table(traits)), None)
    return fields


def _share(column: Column, holds: Callable[[Any], object]) -> float:
    sample = spread(column.sample, 20)
    return sum(bool(holds(value)) for value in sample) / len(sample) if sample else 0.0


def _find_text(fields: Assignment) -> None:
    def matches(column: Column) -> float:
        return _share(column, lambda value: fields.index.with_text(text_of(value)))

    texts = [each for each in fields.free if each.kind is Kind.TEXT and not each.says(*_MAY_QUOTE_IT)]
    hinted = [each for each in texts if each.says(hints.QUESTION) and not each.says(hints.TYPE, hints.TIME, hints.ID)]
    own = fields.own("question")
    named = [*own, *hinted]
    others = sorted((each for each in texts if each not in named and each.length < 4000), key=lambda each: each.length)
    best = max(named, key=matches, default=None)
    if best is None or matches(best) < 0.5:
        best = max((*named, *others), key=matches, default=None)
    asking = [each for each in others if _share(each, lambda text: text_of(text).endswith(("?", "？"))) > 0.6]
    fields.take_first("question", [best, *named] if best and matches(best) else named or asking[:1])
    fields.ask_which("question", fields.rivals("question", (each for each in own if matches(each) == 1)))
    fields.exclude(*named)


def _find_ids(fields: Assignment) -> None:
    def matches(column: Column) -> float:
        return _share(column, lambda value: fields.index.with_id(as_id(value)))

    names = [column for column in fields.free if column.is_single and column.length < 200]
    names = [column for column in names if not column.says(hints.PREDICTION, hints.ANSWER, hints.GOLD, hints.ERROR)]
    varied = [column for column in names if len(column.distinct) > max(len(column.values) / 20, len(column.values) > 1)]
    own = fields.own("question_id")
    hinted = [column for column in varied if column.says(hints.ID) and column.says(hints.QUESTION, _OF_A_QUESTION)]
    # Small numbers are everywhere, so only a name makes them ids.
    matching = [column for column in (*own, *varied) if (column in own or column.kind is Kind.TEXT) and matches(column)]
    unique = [column for column in varied if column.says(hints.ID) and len(column.distinct) == len(column.values)]
    found = [*sorted(matching, key=matches, reverse=True)[:1], *own] or hinted[:1]
    fields.take_first("question_id", found or ([] if "question" in fields.roles else unique[:1]))
    fields.ask_which("question_id", fields.rivals("question_id", (each for each in own if matches(each) == 1)))
    fields.exclude(*own, *hinted)

    names = [column for column in names if column in fields.free]
    loaded = [column for column in names if _share(column, lambda name: as_id(name) in fields.index.trajectories)]
    hinted = [column for column in names if column.name != GROUP and hints.names_a_trajectory(column.leaf)]
    hinted = [column for column in hinted if _share(column, lambda name: re.fullmatch(r"\S*\d", as_id(name))) == 1]
    hinted.sort(key=lambda column: not re.search("conv|traj", column.leaf))
    own = sorted(fields.own("trajectory"), key=lambda column: column not in loaded)
    fields.take_first("trajectory", own or loaded[:1] or hinted[:1])
    fields.ask_which("trajectory", fields.rivals("trajectory", (each for each in own if each in loaded)))


def _find_type(fields: Assignment) -> None:
    def is_a_type(spelling: Any) -> bool:
        return any(each.type_named(as_id(spelling)) in each.question_types for each in BENCHMARKS)

    own = fields.own("type")
    hinted = [
        column for column in fields.free if column.is_single and column.says(hints.TYPE) and not column.has_labels
    ]
    hinted = [column for column in hinted if not column.is_under(hints.ERROR, hints.CONTEXT, hints.JUDGE)]
    # Tools scramble the names of numbered categories, and keep the numbers.
    numbered = [each for each in hinted if each.kind is Kind.NUMBER and {*map(as_id, each.distinct)} <= set("12345")]
    known = [column for column in hinted if any(map(is_a_type, column.distinct))]
    fields.take_first("type", numbered[:1] if "question" in fields.roles and numbered else own or known[:1])
    fields.exclude(*own, *hinted)
