"""The roles of one table's fields, while they are being worked out and afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from camebench_core.files.fields import Fields, as_id, as_text, plain_key
from camebench_core.formats.came import answer_text
from camebench_core.formats.format import BenchmarkFormat
from camebench_core.formats.question_index import LoadedQuestion, QuestionIndex
from camebench_core.formats.table.cells import is_blank, unpacked
from camebench_core.formats.table.columns import Column, cell, spread
from camebench_core.formats.table.roles import ROLES, role_label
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
    def __init__(
        self, file: str, rows: Sequence[Row], columns: list[Column], known: QuestionIndex, *, delimiter: str = ""
    ) -> None:
        self.file = file
        self.delimiter = delimiter
        self.has_decimal_commas = delimiter == ";"
        self.rows = rows
        self.sample = spread(rows, 120)
        self.columns = columns
        self.known = known
        self.roles: dict[str, tuple[Column, ...]] = {}
        self.told: Mapping[str, str] = {}
        self.guessed: set[str] = set()
        self.unused: list[Column] = []
        self.problems: list[Problem] = []
        self.codes: dict[Column, Mapping[Any, float]] = {}
        """What each value means, in verdict fields whose values don't say so themselves."""
        self.amounts: dict[Column, Mapping[Any, float]] = {}
        """What each value means, in the fields of tokens and of seconds."""
        self.benchmark: BenchmarkFormat | None = None
        """The one that the rows answer, where they or the loaded data show it."""
        self._spent: set[Column] = set()

    def obey(self, told: Mapping[str, str]) -> list[str]:
        """Gives the roles that the user named, and returns those whose field the table lacks."""
        self.told = {role: name for role, name in told.items() if role in ROLES}
        absent = []
        for role, name in self.told.items():
            found = self._named(name) or [column for part in name.split(",") for column in self._named(part.strip())]
            self.take(role, *found)
            absent += [role] if name and not found else []
        for column in self.columns:
            if len(roles := [role_label(role) for role, columns in self.roles.items() if column in columns]) > 1:
                self.warn(f"{quoted([column])} is named both as the {' and as the '.join(roles)}")
        return absent

    def _named(self, name: str) -> list[Column]:
        exact = [column for column in self.columns if column.name == name]
        return exact or [column for column in self.columns if column.key == plain_key(name)]

    def wants(self, role: str) -> bool:
        return role not in self.told and role not in self.roles

    def free(self) -> list[Column]:
        return [column for column in self.columns if column not in self._spent]

    def documented(self, role: str) -> list[Column]:
        """The free fields with one of the role's own names, in the order of those."""
        keys = [plain_key(name) for name in ROLES[role]]
        return sorted((column for column in self.free() if column.key in keys), key=lambda each: keys.index(each.key))

    def is_documented(self, role: str) -> bool:
        keys = map(plain_key, ROLES[role])
        return role in self.roles and (role in self.told or self.roles[role][0].key in keys)

    def take(self, role: str, *columns: Column, is_guess: bool = False) -> None:
        if not columns:
            return
        self.roles[role] = columns
        self.spend(*columns)
        if is_guess:
            self.guessed.add(role)
            self.warn(f"took {quoted(columns)} for the {role_label(role)}, which is a guess from its values", role)

    def take_first(self, role: str, candidates: Sequence[Column]) -> None:
        """With any other that rows use in its place, as where two scripts wrote one file."""
        if candidates and self.wants(role):
            first, *others = candidates
            self.take(role, first, *(other for other in others if self.stands_in(other, first)))

    def stands_in(self, other: Column, first: Column) -> bool:
        return (
            bool(other.values)
            and len(first.values) + len(other.values) <= len(self.rows)
            and all(row.cells.get(first.name) is None or row.cells.get(other.name) is None for row in self.rows)
        )

    def spend(self, *columns: Column) -> None:
        """Takes fields out of the running for any further role."""
        self._spent.update(columns)

    def spend_within(self, *outer: Column) -> None:
        self.spend(*(column for column in self.columns if any(each in outer for each in column.ancestors)))

    def warn(self, message: str, role: str = "", level: Level = "warning") -> None:
        self.problems.append(
            Problem(level, self.file, None, message, Remedy(Need.NAME_A_FIELD, role) if role else None)
        )

    def leave_unused(self, columns: Sequence[Column], role: str, why: str = "") -> None:
        if columns and role not in self.told:
            self.unused += columns
            self.spend(*columns)
            self.warn(why or f"{quoted(columns[:6])} could be the {role_label(role)}, and went unused", role)

    def value(self, row: Row, role: str) -> Any:
        """That of the first of the role's fields that the row fills."""
        for column in self.roles.get(role, ()):
            if (found := cell(row, column.name)) is not None:
                return found
        return None

    def amount(self, row: Row, role: str) -> float | None:
        for column in self.roles.get(role, ()):
            if isinstance(found := cell(row, column.name), str | int | float) and not isinstance(found, bool):
                return self.amounts[column].get(found)
        return None

    def values(self, row: Row, role: str) -> list[Any]:
        return [found for column in self.roles.get(role, ()) if (found := cell(row, column.name)) is not None]

    @cached_property
    def fits(self) -> list[list[LoadedQuestion]]:
        """The loaded questions that each sampled row may mean. To be asked once the question's fields are known."""
        return [
            self.known.asked(as_id(self.value(row, "question_id")), text_of(self.value(row, "question")))
            for row in self.sample
        ]

    def golds(self) -> list[list[str]]:
        """For each sampled row, what the loaded data or else the row itself gives as the gold."""
        return [
            [fit.question.gold for fit in fits if fit.question.gold]
            if fits or is_blank(own := self.value(row, "gold"))
            else golds_in(own)
            for row, fits in zip(self.sample, self.fits, strict=True)
        ]
