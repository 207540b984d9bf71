"""Turns a table's rows into entries, once its fields have their roles."""

import re
from typing import Any

import msgspec

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import Fields, as_id, as_text, as_truth, plain_key
from camebench_core.formats import came
from camebench_core.formats.entries import Entry, Prediction, as_score
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, text_of
from camebench_core.formats.table.cells import as_number, ids_in, is_blank, is_hollow, unpacked, with_decimal_point
from camebench_core.formats.table.columns import Column, Kind, cell
from camebench_core.formats.table.details import amounts
from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.rows import Row
from camebench_core.formats.table.score_fields import ScoreField
from camebench_core.formats.table.verdicts import FAILURE, CellVerdict, read_verdict
from camebench_core.model import Question
from camebench_core.problems import Problem, capped, counted
from camebench_core.scoring import Score
from camebench_core.text.words import shorten

_NAMED = re.compile(r"(?:traj|conv)-[0-9]+")
_COUNTED = re.compile(r"(?:.*(?:user|conv|conversation|sample|locomo)_)?([0-9]{1,6})")
_FREE_TEXT = FreeText()
_encode = msgspec.json.Encoder().encode


class RowReader:
    def __init__(self, fields: Assignment, headline: ScoreField | None) -> None:
        self._fields, self._headline = fields, headline
        self._measure = headline.measure if headline else ""
        self._figures = {
            role: ScoreField(fields, fields.roles[role][:1])
            for role in ("f1", "precision", "recall")
            if role in fields.roles
        }
        self._tokens, self._seconds = amounts(fields, "context_tokens"), amounts(fields, "latency")
        is_listed = fields.benchmark in (None, came.FORMAT)
        # A table may judge whole even answers that are lists.
        is_whole = (
            headline and headline.role == "verdict" and headline.column.key not in ("iscorrect", "correct", "verdict")
        )
        is_whole = is_whole and (not fields.benchmark or fields.has_own("verdict"))
        self._rules = (
            (_FREE_TEXT if is_whole else None) if is_listed or not fields.benchmark else fields.benchmark.rules
        )
        self._has_decimal_commas = self._answers_have_decimal_commas()
        self._has_own_id, self._has_own_gold, self._has_own_name = map(
            fields.has_own, ("question_id", "gold", "trajectory")
        )
        ids = fields.roles.get("question_id", ())
        if ids and len(ids[0].distinct) == len(fields.rows) > len(set(map(fields.question_key, fields.rows))) + 15:
            self._has_own_id = True  # only they tell apart the questions that are worded alike
        self._type_field = self._type_field_of_ids()
        self._faults: list[Problem] = []

    def entries(self) -> list[tuple[int, Entry]]:
        """Each with the place of its row."""
        entries = [(at, entry) for at, row in enumerate(self._fields.rows) if (entry := self._entry(row, at))]
        self._fields.problems += capped(self._faults, lambda count: f"{counted(count, 'more row')} had such a fault")
        return entries

    def _warn(self, at: int, message: str) -> None:
        row = self._fields.rows[at]
        self._faults.append(Problem("warning", row.file, row.line, message if row.line else f"row {at + 1}: {message}"))

    def _entry(self, row: Row, at: int) -> Entry | None:
        fields = self._fields
        names = (given := as_id(fields.value(row, "trajectory")), *reversed(row.groups))
        is_named = bool(given) and self._has_own_name
        known = (name for name in names if name in fields.index.trajectories or _NAMED.fullmatch(name))
        numbered = next(filter(None, map(_COUNTED.fullmatch, names[is_named:])), None)
        question = self._question(row, in_conversation=bool(numbered))
        if not (name := question.id or question.text):
            self._warn(at, "the row has no question id and was left out")
            return None
        prediction = self._prediction(row, at)
        if prediction.retrieval_error:
            self._warn(at, f"retrieval failed for {name}: {prediction.retrieval_error}")
        elif prediction.is_empty and ("prediction" in fields.roles or not self._headline):
            self._warn(at, f"{name} has no prediction, turn ids or snippets, so it stays ungraded")
        kind = self._type_field
        if isinstance(kind, Column):
            spelling = as_id(row.cells.get(kind.name))
            kind = None if kind.key == "category" and spelling.isdigit() else came.question_type(spelling)
        place = (given if is_named else next(known, ""), int(numbered[1]) if numbered else None)
        return Entry(row.file, row.line, question, prediction, *place, kind, as_id(row.cells.get("origin.data")))

    def _type_field_of_ids(self) -> Column | str | None:
        """Stored ids of questions without one depend on the type as its first own-named field spells it."""
        fields, keys = self._fields, {column.key: column for column in self._fields.table.columns}
        has_result = any(map(fields.has_own, ("prediction", "verdict", "f1", "turn_ids", "memory_snippets")))
        if not fields.has_own("question") or not (
            has_result or any(re.search("^answer$|prediction$", key) for key in keys)
        ):
            return None
        names = [fields.told["type"]] if "type" in fields.told else ROLES["type"]
        return next((keys[key] for key in map(plain_key, names) if key in keys), came.UNKNOWN_TYPE)

    def _question(self, row: Row, *, in_conversation: bool) -> Question:
        fields, benchmark = self._fields, self._fields.benchmark
        asked, spelling, name = (
            fields.value(row, "question"),
            as_id(fields.value(row, "type")),
            as_id(fields.value(row, "question_id")),
        )
        gold = self._answer(row, "gold")
        if not self._has_own_gold and isinstance(accepted := unpacked(gold), list) and len(accepted) == 1:
            (gold,) = accepted
        question = Question(
            # Ids that only the run knows would keep it from being compared with another.
            id=name if self._has_own_id or not asked or fields.index.with_id(name) else "",
            type=(benchmark or came.FORMAT).type_named(spelling) if spelling else came.UNKNOWN_TYPE,
            text=text_of(asked),
            gold=came.answer_text(gold),
            rules=self._rules or (_FREE_TEXT if in_conversation else came.RULES),
            answer_turn_ids=self._ids(row, "answer_turn_ids") or (),
        )
        return benchmark.own_question(question) if benchmark else question

    def _answer(self, row: Row, role: str) -> Any:
        value = self._fields.value(row, role)
        return with_decimal_point(value) if self._has_decimal_commas else value

    def _cells(self, row: Row, role: str) -> list[Any]:
        return [found for column in self._fields.roles.get(role, ()) if (found := cell(row, column.name)) is not None]

    def _ids(self, row: Row, role: str) -> tuple[str, ...] | None:
        given = [value for value in self._cells(row, role) if value != ""]
        return tuple(dict.fromkeys(name for value in given for name in ids_in(value))) if given else None

    def _prediction(self, row: Row, at: int) -> Prediction:
        fields, given = self._fields, self._answer(row, "prediction")
        error = _error_in(fields.value(row, "error"))
        if (
            not error
            and given in (None, "")
            and "prediction" in fields.roles
            and as_truth(Fields(row.cells).get("success")) is False
        ):
            error = "no reason was recorded"
        answer = came.answer_text(given)
        if answer is None and given and not Fields(given).has(*came.ANSWER_FIELDS):
            answer = as_text(given)
        is_verdict = self._headline is not None and self._headline.role == "verdict"
        verdict = self._verdict(self._headline, at) if is_verdict else CellVerdict()
        f1, precision, recall = (
            self._verdict(self._figures.get(role), at).share for role in ("f1", "precision", "recall")
        )
        failure = verdict.error or (
            "" if verdict.share or not is_verdict else self._judges_failure(row, answer, error, verdict)
        )
        if is_verdict:
            score = None if failure or verdict.share is None else as_score(verdict.share, is_verdict=not self._measure)
        else:
            score = Score(precision, recall, f1) if f1 is not None else None
            score = score or (None if precision is None or recall is None else Score.of(precision, recall))
        error = "" if error == failure or (answer and is_verdict and verdict.share) else error
        is_graded = self._headline or "prediction" in fields.roles
        contexts = self._cells(row, "memory_snippets")
        snippets = tuple(snippet for value in contexts for snippet in _snippets_in(value))
        tokens = self._tokens[at]
        is_recorded = tokens == 0 or any(column.values for column in fields.roles.get("memory_snippets", ()))
        return Prediction(
            answer=answer,
            reasoning=as_text(fields.value(row, "reasoning")) or came.answer_reasoning(given),
            error=error if is_graded else "",
            retrieval_error="" if is_graded else error,
            turn_ids=self._ids(row, "turn_ids"),
            cut_turn_ids=ids_in(cut) if (cut := row.cells.get("cut_turn_ids")) else (),
            sessions=self._ids(row, "sessions"),
            snippets=snippets,
            saw_nothing=is_recorded and bool(contexts) and not snippets,
            recorded=score,
            recorded_as=self._measure,
            votes=() if failure else verdict.votes,
            recorded_overlap=f1 if is_verdict else None,
            judge_reasoning=as_text(fields.value(row, "judge_reasoning")),
            judge_error=failure,
            context_tokens=None if tokens is None else round(tokens),
            latency=self._seconds[at],
            ingestion_seconds=as_number(row.cells.get("ingestion_seconds")),
            prompt_tokens=_count(row.cells.get("prompt_tokens")),
            completion_tokens=_count(row.cells.get("completion_tokens")),
        )

    def _verdict(self, field: ScoreField | None, at: int) -> CellVerdict:
        if field and field.verdicts[at] is None:
            name = field.column.name
            shown = shorten(as_text(self._fields.rows[at].cells.get(name)), 40)
            self._warn(at, f"{name} is {shown!r}, not a number from 0 to {field.top}, so it is left out")
        return (field and field.verdicts[at]) or CellVerdict()

    def _judges_failure(self, row: Row, answer: str | None, error: str, verdict: CellVerdict) -> str:
        """Scripts often score a judge's failure as 0, and tell of it in another field."""
        for column in self._fields.roles.get("judge_error", ()):
            given = row.cells.get(column.name)
            is_label = column.kind is not Kind.TRUTH and not column.says(hints.ERROR, hints.STATUS)
            if failure := label.error if is_label and (label := read_verdict(given)) else _error_in(given):
                return f"“{column.name}” is set" if given is True else failure
        was_answered = not is_blank(answer) and not FAILURE.match(answer or "")
        if error and was_answered and (verdict.share is None or hints.says(error[:200], hints.JUDGE)):
            return error
        reason = as_text(self._fields.value(row, "judge_reasoning"))
        return reason if FAILURE.match(reason) else ""

    def _answers_have_decimal_commas(self) -> bool:
        """Semicolons settle it. With another delimiter `4,5` may be a list, so the user is told how it was read."""
        fields, delimiter = self._fields, self._fields.table.delimiter
        columns = (
            (*fields.roles.get("prediction", ()), *fields.roles.get("gold", ())) if delimiter not in ("", ";") else ()
        )
        texts = [value for column in columns for value in column.values if isinstance(value, str)]
        if not (first := next((text for text in texts if with_decimal_point(text) != text), None)):
            return delimiter == ";"
        if pointed := next((text for text in texts if re.fullmatch(r"\W{0,3}\d+\.\d\d?\W{0,3}", text)), None):
            fields.warn(f"“{first}” and answers like it were read as lists, since “{pointed}” has a decimal point.")
        else:
            fields.warn(f"“{first}” was read as {with_decimal_point(first)}, like others. Separate items with “;”.")
        return not pointed


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 1e12 else None


def _error_in(value: Any) -> str:
    text = as_text(value or None)
    return "" if text.strip().lower() in ("none", "null", "nan", "false", "0", "n/a", "-") else text.strip()


def _snippets_in(value: Any) -> list[str]:
    """Texts stay whole, and objects become JSON. A list for each speaker becomes one list."""
    if isinstance(value, str) and value[:1] == "{":
        return [] if is_hollow(value) else [value]
    value = unpacked(value)
    if isinstance(value, dict) and all(isinstance(child, list) for child in value.values()):
        value = [item for child in value.values() for item in child]
    return [
        item if isinstance(item, str) else _encode(item).decode() if isinstance(item, dict) else as_text(item)
        for item in (value if isinstance(value, list) else [value])
        if not is_blank(item) and not is_hollow(item)
    ]
