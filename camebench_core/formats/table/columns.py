"""A table, and its fields with the kind of values that each holds."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from camebench_core.caching import CacheOwner
from camebench_core.files.fields import as_text, plain_key
from camebench_core.files.records import Record
from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import as_number, is_blank, unpacked
from camebench_core.formats.table.hints import spaced
from camebench_core.formats.table.roles import KEY_ROLES, ROLES, FieldMapping
from camebench_core.formats.table.rows import Row, find_rows
from camebench_core.formats.table.verdicts import is_label

EACH = "[]."
"""In a field's name, reaches into every object of a list, as in `ranked_items[].corpus_id`."""
_Item = TypeVar("_Item")
_READ_BY_NAME = ("cut_turn_ids", "memory_store", "ingestion_seconds")
_IN_OUR_ROWS = ("origin", "settings", "prompt_tokens", "completion_tokens")
_MOST_COLUMNS = 400
_A_BASELINE = re.compile(r"\b(?:full|long|no|with|without) (?:context|memory)\b")


class Kind(Enum):
    EMPTY = auto()
    TRUTH = auto()
    NUMBER = auto()
    TEXT = auto()
    LIST = auto()
    OBJECT = auto()


def spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """A sample from all over, since files are often sorted by type."""
    return items[:: -(-len(items) // most)] if items else items


def cell(row: Row, name: str) -> Any:
    if name in row.cells or EACH not in name:
        return row.cells.get(name)
    outer, _, inner = name.partition(EACH)
    if not isinstance(items := unpacked(row.cells.get(outer)), list):
        return None
    for key in inner.split("."):
        items = [item.get(key) for item in items if isinstance(item, dict)]
    return [each for item in items for each in (item if isinstance(item, list) else [item]) if each is not None]


class Column:
    def __init__(self, name: str, values: list[Any], parent: "Column | None", *, hidden: str = "") -> None:
        """`hidden` is the name of the chosen system, which says nothing about a field."""
        self.name = name
        self.key = plain_key(name)
        self.values = [value for value in values if not is_blank(value)]
        self.parent = parent
        own = name[len(parent.name) :] if parent else name
        leaf = spaced(own.replace(hidden, " ") if hidden else own)
        leaf = _A_BASELINE.sub("", leaf).strip() or leaf
        self.path: str = f"{parent.path} {leaf}".strip() if parent else leaf
        """The words of its whole name."""
        self.leaf: str = f"{parent.leaf} {leaf}".strip() if parent and hints.BARE.fullmatch(leaf or "0") else leaf
        """The words of its own name, and its parent's where those say nothing."""

    def says(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self.leaf) for pattern in patterns)

    def is_under(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self.path) for pattern in patterns)

    @property
    def ancestors(self) -> list["Column"]:
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @cached_property
    def sample(self) -> list[Any]:
        return [value for value in map(unpacked, spread(self.values, 40)) if not is_blank(value)]

    @cached_property
    def kind(self) -> Kind:
        kinds = Counter(map(_kind, self.sample))
        if kinds[Kind.TEXT] * 4 > len(self.sample):  # answers are often numbers
            return Kind.TEXT
        return kinds.most_common(1)[0][0] if kinds else Kind.EMPTY

    @cached_property
    def distinct(self) -> frozenset[Any]:
        """Its single values."""
        return frozenset(value for value in self.values if not isinstance(value, list | dict))

    @cached_property
    def length(self) -> float:
        """The usual number of characters."""
        sample = self.sample if self.kind is Kind.TEXT else self.sample[:9]
        return statistics.median(len(as_text(value)) for value in sample) if sample else 0

    @cached_property
    def has_labels(self) -> bool:
        """Whether it holds words that only a verdict would be."""
        return any(map(is_label, self.sample))

    @property
    def is_single(self) -> bool:
        return self.kind in (Kind.TEXT, Kind.NUMBER)


def _kind(value: Any) -> Kind:
    if isinstance(value, list | dict):
        return Kind.LIST if isinstance(value, list) else Kind.OBJECT
    return Kind.TRUTH if isinstance(value, bool) else Kind.TEXT if as_number(value) is None else Kind.NUMBER


@dataclass(frozen=True, eq=False)
class Table(CacheOwner):
    name: str
    rows: list[Row]
    beside: Mapping[str, Mapping[str, Any]]
    """By file: the single values outside its rows, under dotted names."""
    told: FieldMapping
    """The roles that the user, or a fixed schema, gave."""
    delimiter: str = ""
    format: str = "a table"
    scores: tuple[str, ...] | None = None
    """The fields that a fixed schema knows as scores."""
    system: str = ""
    """The name of the chosen system, where it is part of the fields' names."""

    @classmethod
    def of(cls, name: str, records: Sequence[Record], told: FieldMapping) -> "Table":
        keys = [told[role] for role in KEY_ROLES if told.get(role)]
        lines = {id(record.value): record.line for record in records}
        rows, beside = find_rows(name, lines, [record.value for record in records], keys)
        return cls(name, rows, {name: beside}, told, records[0].delimiter)

    @staticmethod
    def joined(tables: Sequence["Table"]) -> "Table":
        beside = {file: own for table in tables for file, own in table.beside.items()}
        return replace(tables[0], rows=[row for table in tables for row in table.rows], beside=beside)

    @cached_property
    def columns(self) -> list[Column]:
        is_ours = bool(self.rows) and "origin.data" in self.rows[0].cells
        hidden = _READ_BY_NAME + _IN_OUR_ROWS * is_ours
        return [each for each in _columns_of(self.rows, self.system) if re.split(r"[.\[]", each.name)[0] not in hidden]

    def named(self, names: str) -> list[Column]:
        """The fields that the user means: one, several with commas between, or a verdict and its value for right."""
        for parts in ([names], names.split(","), names.rpartition(":")[0].split(",")):
            exact = [column for part in parts for column in self.columns if column.name == part.strip()]
            if found := exact or [column for part in parts for column in self.columns if column.key == plain_key(part)]:
                return found if names else []
        return []

    @property
    def lacking(self) -> list[str]:
        """The roles whose named field it doesn't have."""
        return [role for role, name in self.told.items() if role in ROLES and name and not self.named(name)]


def _columns_of(rows: Sequence[Row], hidden: str = "") -> list[Column]:
    values: dict[str, list[Any]] = defaultdict(list)
    for row in rows:
        for name, value in row.cells.items():
            values[name].append(value)
    # An object keyed by data, such as scores by turn, makes a field of every key.
    kept = set(sorted(values, key=lambda name: (-len(values[name]), name.count(".")))[:_MOST_COLUMNS])
    columns: dict[str, Column] = {}
    for name in filter(kept.__contains__, values):
        starts = (name[: hit.start()] for hit in reversed(list(re.finditer(r"\.", name))))
        parent = next((columns[start] for start in starts if start in columns), None)
        columns[name] = Column(name, values[name], parent, hidden=hidden)
    found = list(columns.values())
    return found + [inner for column in found if column.kind is Kind.LIST for inner in _ids_inside(column, rows)]


def _ids_inside(column: Column, rows: Sequence[Row]) -> list[Column]:
    items = [item for value in column.sample[:5] if isinstance(value, list) for item in value[:5]]
    keys = dict.fromkeys(
        f"{key}.{inner}" if inner else key
        for item in items
        if isinstance(item, dict)
        for key, value in item.items()
        for inner in (list(value)[:20] if isinstance(value, dict) else [""])
        if any(hint.search(spaced(inner or key)) for hint in (hints.ID, hints.SESSION, hints.TURN))
        or (inner or key) == "source"
    )
    names = [column.name + EACH + key for key in list(keys)[:12]]
    return [Column(name, [cell(row, name) for row in spread(rows, 40)], column) for name in names]
