"""Runs that are a table of rows, under any names. What each field is depends on the benchmark that is loaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from camebench_core.files.fields import Fields, as_truth, plain_key
from camebench_core.files.records import Record
from camebench_core.formats.entries import Reading, RunFile, Setting
from camebench_core.formats.question_index import QuestionIndex
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import find_answers, standing
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.columns import EACH, Column, columns_of
from camebench_core.formats.table.costs import find_costs
from camebench_core.formats.table.mapping import ONLY
from camebench_core.formats.table.questions import find_question
from camebench_core.formats.table.retrieval import find_retrieval
from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.row_reader import RowReader
from camebench_core.formats.table.rows import GROUP, Row, find_rows
from camebench_core.formats.table.score_fields import find_scores
from camebench_core.formats.table.settings import settings_of
from camebench_core.formats.table.systems import SystemInFile, owner, systems_by_field, systems_by_row
from camebench_core.formats.table.totals import totals_in
from camebench_core.problems import InputError, Need, Problem, Remedy, WrongKindOfFile, some_of

_RESULTS = ("prediction", "turn_ids", "sessions", "memory_snippets", "verdict", "f1", "recall")
_KEYS = ("question_id", "question")
_ROW = "(row)"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    rows: list[Row]
    beside: Mapping[str, Any]
    told: Mapping[str, str]
    """The user's mapping for this file."""
    delimiter: str = ""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """Those of the one system that was chosen from several."""
    hidden: str = ""
    """The chosen system's name, where it is part of the fields' names."""

    @classmethod
    def of(cls, name: str, records: Sequence[Record], told: Mapping[str, str]) -> "Table":
        rows, beside = find_rows(records, [told[role] for role in _KEYS if told.get(role)])
        if not any(row.cells for row in rows):
            raise WrongKindOfFile("holds no records", name)
        return cls(name, rows, beside, told, records[0].delimiter)

    @cached_property
    def columns(self) -> list[Column]:
        return columns_of(self.rows, self.hidden)

    @cached_property
    def alone(self) -> Assignment:
        """Its roles as far as it shows them by itself."""
        return self._assign(QuestionIndex())

    def assigned(self, known: QuestionIndex) -> Assignment:
        return self._assign(known) if known.trajectories else self.alone

    def _assign(self, known: QuestionIndex) -> Assignment:
        table = Assignment(self.name, self.rows, self.columns, known, delimiter=self.delimiter)
        table.obey(self.told)
        find_question(table)
        find_answers(table)
        find_scores(table, totals_in(self.beside))
        find_retrieval(table)
        find_costs(table)
        return table

    @cached_property
    def lacking(self) -> list[str]:
        """The roles whose named field it doesn't have."""
        return Assignment(self.name, self.rows, self.columns, QuestionIndex()).obey(self.told)

    @cached_property
    def _by_field(self) -> dict[str, Column]:
        has_one = any(column.key in map(plain_key, ROLES["prediction"]) and column.is_single for column in self.columns)
        return {} if has_one and "prediction" not in self.told else systems_by_field(self.columns)

    @cached_property
    def systems(self) -> list[SystemInFile]:
        """Empty where it holds one system."""
        if not self.alone.roles.keys().isdisjoint(_KEYS) and (found := systems_by_row(self.alone)):
            return found
        is_model = all(column.key.endswith("prediction") for column in self._by_field.values())
        names = [] if self.told.get("prediction") else self._by_field
        return [SystemInFile(name, {"model" if is_model else "system": name}, self.rows) for name in names]

    def chosen(self) -> "Table":
        """Without the rows and fields of other systems than the one that the user chose, or whose field they named."""
        table = self
        system = {each.name: each for each in self.systems}.get(self.told[ONLY]) if ONLY in self.told else None
        if system:
            table = replace(self, rows=system.rows, beside=_shared(self.beside), settings=system.settings)
        names = list(table._by_field) if system or self.told.get("prediction") else []
        own = system.name if system and system.name in names else owner(self.told.get("prediction", ""), names)
        if own is None:
            return table
        foreign = [column for column in table.columns if owner(column.name, names) not in (None, own)]
        others = {each.name for column in foreign for each in (column, *column.ancestors)}
        rows = [
            row._replace(cells={name: cell for name, cell in row.cells.items() if name not in others})
            for row in table.rows
        ]
        told = {"prediction": table._by_field[own].name, **self.told}
        return replace(table, rows=rows, beside=_shared(self.beside), told=told, hidden=own)

    @property
    def has_documented_results(self) -> bool:
        is_plain = any(column.key == "answer" for column in self.alone.roles.get("prediction", ()))
        return is_plain or any(map(self.alone.is_documented, _RESULTS))

    @property
    def its_fields(self) -> str:
        names = [column.name for column in self.columns if column.name != GROUP and EACH not in column.name]
        return f"Its fields are {some_of(names, 12)}."

    def refusal(self, table: Assignment) -> InputError | None:
        """Why it can't be read as a run."""
        advice = self.its_fields
        name_it = Remedy(Need.NAME_A_FIELD, "prediction")
        if self._by_field and "prediction" not in self.told:
            named = some_of([column.name for column in self._by_field.values()], 8)
            choose = Remedy(Need.CHOOSE_A_SYSTEM, next(iter(self._by_field)))
            return InputError(f"holds several models' predictions: {named}", self.name, remedy=choose)
        if table.roles.keys().isdisjoint(_RESULTS):
            gold = table.roles.get("gold")
            advice = f"{quoted(gold)} is the gold. {advice}" if gold else advice
            return WrongKindOfFile("has no predictions, turn ids or snippets", self.name, advice=advice, remedy=name_it)
        if table.roles.keys().isdisjoint(_KEYS):
            remedy = Remedy(Need.NAME_A_FIELD, "question_id")
            return WrongKindOfFile("has no question ids", self.name, advice=advice, remedy=remedy)
        return None

    def reading(self, table: Assignment) -> Reading:
        roles = {role: tuple(column.name for column in table.roles[role]) for role in ROLES if role in table.roles}
        unused = tuple(column.name for column in table.unused)
        return Reading(self.name, "a table", roles, frozenset(table.guessed), unused)

    def read(self, known: QuestionIndex, problems: list[Problem]) -> RunFile:
        table = self.assigned(known)
        refusal = self.refusal(table)
        if refusal and table.roles.keys().isdisjoint(_KEYS) and {"gold", "prediction"} <= table.roles.keys():
            numbered = [row._replace(cells={**row.cells, _ROW: f"row-{at}"}) for at, row in enumerate(self.rows, 1)]
            problems.append(Problem("warning", self.name, None, "names no questions, so its rows are numbered"))
            return replace(self, rows=numbered, told={**self.told, "question_id": _ROW}).read(known, problems)
        if refusal:
            raise refusal
        problems += table.problems
        if systems := systems_by_row(table):
            message = f"holds {len(systems)} systems or settings, which are mixed here: "
            message += some_of([f"“{system.name}”" for system in systems], 8)
            problems.append(Problem("warning", self.name, None, message, Remedy(Need.CHOOSE_A_SYSTEM, systems[0].name)))
        recorded = {
            name.removeprefix(f"{self.hidden}_"): value for name, value in settings_of(table, self.beside).items()
        }
        return RunFile(
            self.reading(table),
            RowReader(table, problems).entries(),
            benchmark=table.benchmark,
            totals=tuple(totals_in(self.beside)),
            settings={**recorded, **self.settings},
            saw_evidence=any(as_truth(row.cells.get("saw_evidence")) for row in self.rows),
            stated_depths=tuple(
                int(hit[1]) for each in self.columns if (hit := re.search(r"(?:recall|ndcg)\w*@(\d+)$", each.name))
            ),
        )

    def beside_rows_of(self, other: "Table") -> "Table | None":
        """For a file of contexts without questions, whose lists are as long as another file's: its rows, named."""
        roles, theirs = self.alone.roles, other.alone.roles
        if "memory_snippets" not in roles or [row.groups for row in self.rows] != [row.groups for row in other.rows]:
            return None
        keys = [column.name for role in (*_KEYS, "trajectory", "type") for column in theirs.get(role, ())]
        rows = [
            row._replace(cells={name: named.cells.get(name) for name in keys} | row.cells)
            for row, named in zip(self.rows, other.rows, strict=True)
        ]
        return replace(self, rows=rows) if len(rows) > 1 else None


def predicts(record: Record) -> bool:
    """Whether a record, or the first row in it, has a field that is named as a prediction."""
    lists = (cell for cell in record.value.values() if isinstance(cell, list))
    rows = (Fields(row) for row in (record.value, *(cell[0] for cell in lists if cell)))
    return any(row.has(*ROLES["prediction"]) or any(key.endswith("prediction") for key in row.values) for row in rows)


def holds_results(record: Record) -> bool:
    """Whether a record has results of a system, which make a run even of a copy of the benchmark."""
    names = [plain_key(name) for role in ("turn_ids", "memory_snippets", "verdict") for name in ROLES[role]]
    return predicts(record) or any(
        column.key in names or standing(column) > 1 or column.is_under(hints.RETRIEVAL, hints.JUDGE)
        for column in columns_of(find_rows([record]).rows[:20])
    )


def _shared(beside: Mapping[str, Any]) -> dict[str, Any]:
    """What a file of several systems says of all: its totals are no one system's."""
    totals = {total.field for total in totals_in(beside)}
    return {name: value for name, value in beside.items() if name not in totals}
