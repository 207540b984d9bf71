"""Turns a table's rows into entries, once its fields have their roles."""

import re
from dataclasses import replace
from typing import Any

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import Fields, as_id, as_text, as_truth, plain_key
from camebench_core.formats import came
from camebench_core.formats.entries import Entry, Prediction
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.cells import as_number, is_blank, unpacked, with_decimal_point
from camebench_core.formats.table.context import ids_in, snippets_in
from camebench_core.formats.table.costs import units_in_a_second
from camebench_core.formats.table.marks import FAILURE, Mark, read_mark
from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.rows import Row
from camebench_core.formats.table.scores import OtherScale, UnreadableScore, as_fraction
from camebench_core.formats.table.verdicts import judges_whole, mark_of, verdict_leads
from camebench_core.model import Question
from camebench_core.problems import Problem, counted
from camebench_core.scoring import Score

_NO_ERROR = ("", "none", "null", "nan", "false", "0", "n/a", "-")
_NAMED = re.compile(r"(?:traj|conv)-[0-9]+")
_COUNTED = re.compile(r"(?:.*(?:user|conv|conversation|sample|locomo)_)?([0-9]{1,6})")
_MOST_LISTED = 20
_FREE_TEXT = FreeText()


class RowReader:
    def __init__(self, table: Assignment, problems: list[Problem], *, has_decimal_commas: bool) -> None:
        self._table = table
        self._problems = problems
        self._has_decimal_commas = has_decimal_commas
        self._verdict_leads = verdict_leads(table)
        self._is_graded = not table.roles.keys().isdisjoint(("prediction", "verdict", "f1"))
        self._per_second = units_in_a_second(table.roles["latency"][0]) if "latency" in table.roles else 1
        self._has_context = any(column.values for column in table.roles.get("memory_snippets", ()))
        self._names_trajectories = table.is_documented("trajectory")
        # Ids that only the run knows would keep it from being compared with another.
        self._has_own_ids = "question" in table.roles and not table.is_documented("question_id")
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
        trajectory, conversation = self._trajectory(row)
        question = self._question(row, in_conversation=conversation is not None)
        if not question.id and not question.text:
            self._warn(row, number, "the row has no question id and was left out")
            return None
        prediction = self._prediction(row)
        try:
            prediction = self._scored(row, prediction)
        except OtherScale as error:
            message = f"{error}, so all of this file's recorded scores are left out"
            self._other_scale = self._other_scale or Problem("warning", self._table.file, row.line, message)
        except UnreadableScore as error:
            self._warn(row, number, str(error))
        name = question.id or question.text
        if prediction.error and not self._is_graded:
            self._warn(row, number, f"retrieval failed for {name}: {prediction.error}")
            prediction = replace(prediction, error="")
        elif prediction.is_empty and ("prediction" in self._table.roles or not self._is_graded):
            self._warn(row, number, f"{name} has no prediction, turn ids or snippets, so it stays ungraded")
        spelling = self._first_spelling(row, question)
        return Entry(self._table.file, row.line, question, prediction, trajectory, conversation, spelling)

    def _trajectory(self, row: Row) -> tuple[str, int | None]:
        """Its name where the row gives one, and its number where the row only counts."""
        given = as_id(self._table.value(row, "trajectory"))
        names = [given, *reversed(row.groups)]
        named = next((name for name in names if _NAMED.fullmatch(name) or name in self._table.known.trajectories), "")
        numbered = next(filter(None, map(_COUNTED.fullmatch, names[self._names_trajectories :])), None)
        return given if given and self._names_trajectories else named, int(numbered[1]) if numbered else None

    def _question(self, row: Row, *, in_conversation: bool) -> Question:
        table, benchmark = self._table, self._table.benchmark
        asked, spelling = table.value(row, "question"), as_id(table.value(row, "type"))
        question_id = as_id(table.value(row, "question_id"))
        gold = self._decimal(table.value(row, "gold"))
        if isinstance(accepted := unpacked(gold), list) and len(accepted) == 1 and not table.is_documented("gold"):
            (gold,) = accepted
        question = Question(
            id="" if self._has_own_ids and not table.known.with_id(question_id) and asked else question_id,
            type=(benchmark or came.FORMAT).type_named(spelling) if spelling else came.UNKNOWN_TYPE,
            text=Fields(asked).text("content", "text") if isinstance(asked, dict) else as_text(asked),
            gold=came.answer_text(gold),
            rules=_FREE_TEXT if in_conversation or judges_whole(table) else came.RULES,
            answer_turn_ids=ids_in(table.value(row, "answer_turn_ids")) if "answer_turn_ids" in table.roles else (),
        )
        return benchmark.own_question(question) if benchmark else question

    def _first_spelling(self, row: Row, question: Question) -> str | None:
        """The type as the first release read it, where it could read the table: kept question ids are made from it."""
        table = self._table
        is_readable = table.is_documented("question") and (
            any(map(table.is_documented, ("prediction", "verdict", "f1", "turn_ids", "memory_snippets")))
            or any(column.key == "answer" or column.key.endswith("prediction") for column in table.columns)
        )
        if question.id or not is_readable:
            return None
        cells = Fields(row.cells)
        name = next((name for name in ROLES["type"] if cells.has(name)), "")
        name = table.roles["type"][0].name if table.told.get("type") else name
        spelling = cells.id(name)
        if plain_key(name) == "category" and spelling.isdigit():
            return question.type
        return came.question_type(spelling)

    def _decimal(self, value: Any) -> Any:
        return with_decimal_point(value) if self._has_decimal_commas else value

    def _ids(self, row: Row, role: str) -> tuple[str, ...] | None:
        given = [value for value in self._table.values(row, role) if value != ""]
        return tuple(dict.fromkeys(name for value in given for name in ids_in(value))) if given else None

    def _prediction(self, row: Row) -> Prediction:
        table = self._table
        given = self._decimal(table.value(row, "prediction"))
        error = _remark(table.value(row, "error"))
        if not error and given in (None, "") and as_truth(Fields(row.cells).get("success")) is False:
            error = "no reason was recorded" if self._is_graded else ""
        answer = came.answer_text(given)
        if answer is None and given and not Fields(given).has(*came.ANSWER_FIELDS):
            answer = as_text(given)
        contexts = table.values(row, "memory_snippets")
        snippets = tuple(snippet for value in contexts for snippet in snippets_in(value))
        tokens, latency = (as_number(table.value(row, role)) for role in ("context_tokens", "latency"))
        return Prediction(
            answer=answer,
            reasoning=as_text(table.value(row, "reasoning")) or came.answer_reasoning(given),
            error=error,
            turn_ids=self._ids(row, "turn_ids"),
            sessions=self._ids(row, "sessions"),
            snippets=snippets,
            saw_nothing=self._has_context and bool(contexts) and not snippets,
            judge_reasoning=as_text(table.value(row, "judge_reasoning")),
            context_tokens=None if tokens is None or tokens < 0 else round(tokens),
            latency=None if latency is None or latency < 0 else latency / self._per_second,
        )

    def _scored(self, row: Row, prediction: Prediction) -> Prediction:
        table = self._table
        if not self._verdict_leads:
            precision, recall, f1 = (
                as_fraction(role, table.value(row, role)) for role in ("precision", "recall", "f1")
            )
            if f1 is not None:
                return replace(prediction, recorded=Score(precision, recall, f1))
            if precision is not None and recall is not None:
                return replace(prediction, recorded=Score.of(precision, recall))
        if "verdict" not in table.roles:
            return prediction
        mark = mark_of(row, table.roles["verdict"])
        if mark is None or (mark.share or 0) > 1:
            as_fraction("the verdict", as_text(table.value(row, "verdict")))  # raises, with the reason
        mark = mark or Mark()
        overlap = as_number(table.value(row, "f1"))
        prediction = replace(
            prediction, recorded_overlap=overlap if overlap is not None and 0 <= overlap <= 1 else None
        )
        if failure := self._judges_failure(row, prediction, mark):
            return replace(
                prediction, judge_error=failure, error="" if failure == prediction.error else prediction.error
            )
        if mark.share is None:
            return prediction
        share = min(mark.share, 1)
        score = Score(share, share, share, is_verdict=True) if share in (0, 0.5, 1) else Score(None, None, share)
        return replace(prediction, recorded=score, votes=mark.votes)

    def _judges_failure(self, row: Row, prediction: Prediction, mark: Mark) -> str:
        """Scripts often score a judge's failure as 0, and tell of it in another field."""
        if mark.error or mark.share:
            return mark.error
        for column in self._table.roles.get("judge_error", ()):
            given = row.cells.get(column.name)
            is_remark = column.says(hints.ERROR, hints.STATUS) or "judge_error" in self._table.told
            if failure := _remark(given) if is_remark else (read_mark(given) or Mark()).error:
                return "no reason was recorded" if given is True else failure
        was_answered = not is_blank(prediction.answer) and not FAILURE.match(prediction.answer or "")
        if was_answered and (mark.share is None or hints.JUDGE.search(hints.spaced(prediction.error[:200]))):
            return prediction.error
        return prediction.judge_reasoning if FAILURE.match(prediction.judge_reasoning) else ""


def _remark(value: Any) -> str:
    text = as_text(value or None)
    return "" if text.strip().lower() in _NO_ERROR else text
