"""Turns a table's rows into entries, once its fields have their roles."""

import re
from dataclasses import replace
from typing import Any

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import Fields, as_id, as_text, as_truth, plain_key
from camebench_core.formats import came
from camebench_core.formats.entries import Entry, Prediction
from camebench_core.formats.table.assignment import Assignment, text_of
from camebench_core.formats.table.cells import unpacked, with_decimal_point
from camebench_core.formats.table.columns import Column
from camebench_core.formats.table.context import ids_in, snippets_in
from camebench_core.formats.table.recorded import Recorded, ScoreReader, error_in
from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.rows import Row
from camebench_core.formats.table.score_fields import judges_whole
from camebench_core.formats.table.scores import OtherScale, UnreadableScore
from camebench_core.model import Question, Rules
from camebench_core.problems import Problem, counted

_NAMED = re.compile(r"(?:traj|conv)-[0-9]+")
_COUNTED = re.compile(r"(?:.*(?:user|conv|conversation|sample|locomo)_)?([0-9]{1,6})")
_POINTED = re.compile(r"\W{0,3}\d+\.\d\d?\W{0,3}")
_MOST_LISTED = 20
_FREE_TEXT = FreeText()
_Place = tuple[str, int | None]


class RowReader:
    def __init__(self, table: Assignment, problems: list[Problem]) -> None:
        self._table = table
        self._problems = problems
        self._scores = ScoreReader(table)
        self._rules = _rules(table)
        self._is_graded = not table.roles.keys().isdisjoint(("prediction", "verdict", "f1"))
        self._has_context = any(column.values for column in table.roles.get("memory_snippets", ()))
        self._lists_golds = not table.is_documented("gold")
        # Ids that only the run knows would keep it from being compared with another.
        self._has_own_ids = "question" in table.roles and not table.is_documented("question_id")
        self._has_decimal_commas = _answers_have_decimal_commas(table, problems)
        self._type_in_id = _first_releases_type(table)
        self._places: dict[tuple[str, ...], _Place] = {}
        self._other_scale: Problem | None = None
        self._warnings = 0

    def entries(self) -> tuple[Entry, ...]:
        entries = [entry for number, row in enumerate(self._table.rows, 1) if (entry := self._entry(row, number))]
        if (unlisted := self._warnings - _MOST_LISTED) > 0:
            message = f"{counted(unlisted, 'more row')} had such a fault"
            self._problems.append(Problem("warning", self._table.file, None, message))
        if self._other_scale:
            self._problems.append(self._other_scale)
            return tuple(replace(each, prediction=replace(each.prediction, recorded=None)) for each in entries)
        return tuple(entries)

    def _warn(self, row: Row, number: int, message: str) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_LISTED:
            message = message if row.line else f"row {number}: {message}"
            self._problems.append(Problem("warning", self._table.file, row.line, message))

    def _entry(self, row: Row, number: int) -> Entry | None:
        trajectory, conversation = self._place(row)
        question = self._question(row, in_conversation=conversation is not None)
        if not (name := question.id or question.text):
            self._warn(row, number, "the row has no question id and was left out")
            return None
        prediction = self._prediction(row, number)
        if prediction.error and not self._is_graded:
            self._warn(row, number, f"retrieval failed for {name}: {prediction.error}")
            prediction = replace(prediction, error="", retrieval_error=prediction.error)
        elif prediction.is_empty and ("prediction" in self._table.roles or not self._is_graded):
            self._warn(row, number, f"{name} has no prediction, turn ids or snippets, so it stays ungraded")
        place = (trajectory, conversation, self._spelling(row), as_id(row.cells.get("origin.data")))
        return Entry(self._table.file, row.line, question, prediction, *place)

    def _place(self, row: Row) -> _Place:
        """Its trajectory's name where the row gives one, and its number where the row only counts."""
        names = (given := as_id(self._table.value(row, "trajectory")), *reversed(row.groups))
        if names not in self._places:
            is_a_name = bool(given) and self._table.is_documented("trajectory")
            known = (name for name in names if _NAMED.fullmatch(name) or name in self._table.known.trajectories)
            numbered = next(filter(None, map(_COUNTED.fullmatch, names[is_a_name:])), None)
            self._places[names] = (given if is_a_name else next(known, ""), int(numbered[1]) if numbered else None)
        return self._places[names]

    def _question(self, row: Row, *, in_conversation: bool) -> Question:
        table, benchmark = self._table, self._table.benchmark
        asked, spelling = table.value(row, "question"), as_id(table.value(row, "type"))
        question_id = as_id(table.value(row, "question_id"))
        gold = self._decimal(table.value(row, "gold"))
        if self._lists_golds and isinstance(accepted := unpacked(gold), list) and len(accepted) == 1:
            (gold,) = accepted
        question = Question(
            id="" if self._has_own_ids and asked and not table.known.with_id(question_id) else question_id,
            type=(benchmark or came.FORMAT).type_named(spelling) if spelling else came.UNKNOWN_TYPE,
            text=text_of(asked),
            gold=came.answer_text(gold),
            rules=self._rules or (_FREE_TEXT if in_conversation else came.RULES),
            answer_turn_ids=self._ids(row, "answer_turn_ids") or (),
        )
        return benchmark.own_question(question) if benchmark else question

    def _spelling(self, row: Row) -> str | None:
        if not isinstance(column := self._type_in_id, Column):
            return column
        spelling = as_id(row.cells.get(column.name))
        return None if column.key == "category" and spelling.isdigit() else came.question_type(spelling)

    def _decimal(self, value: Any) -> Any:
        return with_decimal_point(value) if self._has_decimal_commas else value

    def _ids(self, row: Row, role: str) -> tuple[str, ...] | None:
        given = [value for value in self._table.values(row, role) if value != ""] if role in self._table.roles else ()
        return tuple(dict.fromkeys(name for value in given for name in ids_in(value))) if given else None

    def _prediction(self, row: Row, number: int) -> Prediction:
        table = self._table
        given = self._decimal(table.value(row, "prediction"))
        error = error_in(table.value(row, "error"))
        if not error and given in (None, "") and "prediction" in table.roles and _has_failed(row):
            error = "no reason was recorded"
        answer = came.answer_text(given)
        if answer is None and given and not Fields(given).has(*came.ANSWER_FIELDS):
            answer = as_text(given)
        recorded = self._recorded(row, number, answer, error)
        contexts = table.values(row, "memory_snippets")
        snippets = tuple(snippet for value in contexts for snippet in snippets_in(value))
        tokens, latency = table.amount(row, "context_tokens"), table.amount(row, "latency")
        return Prediction(
            answer=answer,
            reasoning=as_text(table.value(row, "reasoning")) or came.answer_reasoning(given),
            error="" if error == recorded.judge_error else error,
            turn_ids=self._ids(row, "turn_ids"),
            cut_turn_ids=ids_in(row.cells.get("cut_turn_ids")),
            sessions=self._ids(row, "sessions"),
            snippets=snippets,
            saw_nothing=(self._has_context or tokens == 0) and bool(contexts) and not snippets,
            recorded=recorded.score,
            votes=recorded.votes,
            recorded_overlap=recorded.overlap,
            judge_reasoning=as_text(table.value(row, "judge_reasoning")),
            judge_error=recorded.judge_error,
            context_tokens=None if tokens is None or tokens < 0 else round(tokens),
            latency=None if latency is None or latency < 0 else latency,
        )

    def _recorded(self, row: Row, number: int, answer: str | None, error: str) -> Recorded:
        try:
            recorded = self._scores.read(row, answer, error)
        except OtherScale as fault:
            message = f"{fault}, so all of this file's recorded scores are left out"
            self._other_scale = self._other_scale or Problem("warning", self._table.file, row.line, message)
        except UnreadableScore as fault:
            self._warn(row, number, str(fault))
        else:
            if recorded.overlap_fault:
                self._warn(row, number, recorded.overlap_fault)
            return recorded
        return Recorded()


def _rules(table: Assignment) -> Rules | None:
    """A table may judge whole even answers that are lists."""
    if table.benchmark and table.benchmark is not came.FORMAT:
        return table.benchmark.rules
    is_evident = not table.benchmark or table.is_documented("verdict")
    return _FREE_TEXT if is_evident and judges_whole(table) else None


def _has_failed(row: Row) -> bool:
    return as_truth(Fields(row.cells).get("success")) is False


def _first_releases_type(table: Assignment) -> Column | str | None:
    """Kept question ids were made from the type as the first release read it. None for a table that it refused."""
    results = ("prediction", "verdict", "f1", "turn_ids", "memory_snippets")
    keys = {column.key: column for column in table.columns}
    has_result = any(map(table.is_documented, results)) or any(key.endswith("prediction") for key in keys)
    if not table.is_documented("question") or not (has_result or "answer" in keys):
        return None
    names = [table.told["type"]] if "type" in table.told else ROLES["type"]
    return next((keys[key] for key in map(plain_key, names) if key in keys), came.UNKNOWN_TYPE)


def _answers_have_decimal_commas(table: Assignment, problems: list[Problem]) -> bool:
    """Semicolons settle it. With another delimiter `4,5` may be a list, so the user is told how it was read."""
    if table.has_decimal_commas or not table.delimiter:
        return table.has_decimal_commas
    columns = (*table.roles.get("prediction", ()), *table.roles.get("gold", ()))
    texts = [value for column in columns for value in column.values if isinstance(value, str)]
    if not (first := next((text for text in texts if with_decimal_point(text) != text), None)):
        return False
    pointed = next(filter(_POINTED.fullmatch, texts), None)
    message = (
        f"“{first}” and answers like it were read as lists, since “{pointed}” has a decimal point."
        if pointed
        else f"“{first}” was read as {with_decimal_point(first)}, like others. Separate items with “;”."
    )
    problems.append(Problem("warning", table.file, None, message))
    return not pointed
