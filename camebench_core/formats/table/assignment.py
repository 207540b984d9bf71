"""The roles of a table's fields, and the question that is left open about them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from camebench_core.files.fields import Fields, as_id, as_text, plain_key
from camebench_core.formats.came import answer_text
from camebench_core.formats.entries import Doubt
from camebench_core.formats.format import BenchmarkFormat
from camebench_core.formats.question_index import LoadedQuestion, QuestionIndex
from camebench_core.formats.table import hints
from camebench_core.formats.table.cells import is_blank, unpacked
from camebench_core.formats.table.columns import Column, Kind, Table, cell, spread
from camebench_core.formats.table.roles import ROLES, FieldMapping, role_label
from camebench_core.formats.table.rows import Row
from camebench_core.problems import Level, Need, Problem, Remedy
from camebench_core.text.words import listed


def quoted(columns: Iterable[Column]) -> str:
    return listed([f"“{column.name}”" for column in columns])


def text_of(value: Any) -> str:
    return Fields(value).text("content", "text", "question") if isinstance(value, dict) else as_text(value)


def golds_in(value: Any) -> list[str]:
    """Some tools keep a list of accepted answers, which nearly always has one."""
    value = unpacked(value)
    return [answer_text(each) or "" for each in (value, *(value if isinstance(value, list) else ()))]


class Assignment:
    def __init__(self, table: Table, index: QuestionIndex) -> None:
        self.table, self.rows, self.told, self.index = table, table.rows, table.told, index
        self.sample = spread(table.rows, 120)
        self.free = list(table.columns)
        """The fields that may still get a role."""
        self.roles: dict[str, tuple[Column, ...]] = {}
        self.problems: list[Problem] = []
        self.doubt: Doubt | None = None
        self.benchmark: BenchmarkFormat | None = None
        """The one that the rows answer, where they or the loaded data show it."""
        for role in (role for role in ROLES if role in self.told):
            for other in (other for other in self.roles if self.told[other] == self.told[role]):
                self.warn(f"“{self.told[role]}” is named both as the {role_label(other)} and as the {role_label(role)}")
            self.take(role, *table.named(self.told[role]))

    def wants(self, role: str) -> bool:
        return role not in self.told and role not in self.roles

    def own(self, role: str) -> list[Column]:
        """The free fields with one of our own names for the role, in the order of those."""
        return [column for name in ROLES[role] for column in self.free if column.key == plain_key(name)]

    def has_own(self, role: str) -> bool:
        return role in self.roles and (role in self.told or self.roles[role][0].key in map(plain_key, ROLES[role]))

    def take(self, role: str, *columns: Column) -> None:
        if columns:
            self.roles[role] = columns
            self.exclude(*columns)

    def take_first(self, role: str, candidates: Sequence[Column]) -> None:
        """With any other that rows use in its place, as where two scripts wrote one file."""
        if candidates and self.wants(role):
            first, *others = dict.fromkeys(candidates)
            filled = [row for row in self.rows if row.cells.get(first.name) is not None] if others else []
            apart = (each for each in others if each.values and all(row.cells.get(each.name) is None for row in filled))
            self.take(role, first, *apart)

    def rivals(self, role: str, candidates: Iterable[Column]) -> list[Column]:
        """The role's field and the candidates that say otherwise in some row, if any do. Blanks say nothing."""

        def differs(row: Row, other: Column) -> bool:
            values = self.value(row, role), row.cells.get(other.name)
            return not is_blank(values[1]) and len({as_text(unpacked(each)).strip() for each in values}) > 1

        taken = () if role in self.told else self.roles.get(role, ())
        others = [each for each in candidates if taken and any(differs(row, each) for row in self.rows)]
        return [taken[0], *others] if others else []

    def ask_which(self, role: str, rivals: Sequence[Column]) -> None:
        if rivals:
            self.ask(f"Which field holds the {role_label(role)}?", ({role: each.name} for each in rivals))

    def exclude(self, *columns: Column, within: bool = False) -> None:
        self.free = [each for each in self.free if {each, *(each.ancestors if within else ())}.isdisjoint(columns)]

    def warn(self, message: str, role: str = "", level: Level = "warning") -> None:
        remedy = Remedy(Need.NAME_A_FIELD, role) if role else None
        self.problems.append(Problem(level, self.table.name, None, message, remedy))

    def ask(self, question: str, options: Iterable[FieldMapping], *, unless_scored: bool = False) -> None:
        """The first question stands: its answer may settle the others."""
        self.doubt = self.doubt or Doubt(question, tuple(options), unless_scored)

    def value(self, row: Row, role: str) -> Any:
        """That of the first of the role's fields that the row fills."""
        for column in self.roles.get(role, ()):
            if (found := cell(row, column.name)) is not None:
                return found
        return None

    def question_key(self, row: Row) -> tuple[Any, ...]:
        """Equal for rows on the same question. An id may be a row's own, so the text counts first."""
        group = next((name for name in row.groups if re.fullmatch(r"(?:traj|conv)\w*[-_]\d+", name)), "")
        asked = as_text(self.value(row, "question")) or as_id(self.value(row, "question_id")) or id(row)
        return row.file, as_id(self.value(row, "trajectory")) or group, asked

    @cached_property
    def retrieves(self) -> bool:
        """Whether any field holds or measures what was retrieved."""
        lists = (each for each in self.table.columns if each.kind is not Kind.NUMBER)
        at_depth = re.compile(r"\b(?:hits?|ndcg|mrr|rank|recall \d+|recall a\w+)\b")
        is_held = any(column.says(hints.RETRIEVAL, hints.CONTEXT) for column in lists)
        return is_held or any(column.says(at_depth) for column in self.table.columns)

    @cached_property
    def loaded(self) -> list[list[LoadedQuestion]]:
        """The loaded questions that each sampled row may mean. To be asked once the question's fields are known."""
        keys = ((as_id(self.value(row, "question_id")), text_of(self.value(row, "question"))) for row in self.sample)
        return [self.index.asked(*key) for key in keys]

    def golds(self) -> list[list[str]]:
        """For each sampled row, what the loaded data or else the row itself gives as the gold."""
        return [
            [each.question.gold for each in loaded if each.question.gold]
            if loaded or is_blank(own := self.value(row, "gold"))
            else golds_in(own)
            for row, loaded in zip(self.sample, self.loaded, strict=True)
        ]
