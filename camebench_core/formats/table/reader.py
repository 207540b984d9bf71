"""Runs that are a table of rows: plain JSONL, LoCoMo's and LongMemEval's outputs, and any with a field mapping."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import Fields, as_id, as_ids, as_text, as_texts, as_truth, plain_key
from camebench_core.files.records import Record
from camebench_core.formats import came, locomo, longmemeval
from camebench_core.formats.came import UNKNOWN_TYPE, answer_text, question_type
from camebench_core.formats.entries import Entry, Prediction, RunFile
from camebench_core.formats.table.roles import PREDICTION_NAMES, FieldMapping, guess_roles, judges_whole, roles_of
from camebench_core.formats.table.rows import Row, table_rows
from camebench_core.formats.table.scores import OtherScale, UnreadableScore, as_fraction
from camebench_core.model import Question, Rules
from camebench_core.problems import InputError, Need, Problem, Remedy, WrongKindOfFile, some_of
from camebench_core.scoring import Score

_RESULTS = ("prediction", "turn_ids", "memory_snippets", "verdict", "f1")
_NO_ERROR = ("", "none", "null", "nan", "false", "0", "n/a", "-")


def read_table(name: str, records: Iterable[Record], mapping: FieldMapping, problems: list[Problem]) -> RunFile:
    rows = list(table_rows(records))
    layouts = {tuple(row.cells) for row in rows}
    told = tuple(mapping.items())
    # A row that lacks its prediction must not have its gold scored in its place.
    answer_is_gold = any(plain_key(guess_roles(layout, mapping).get("gold", "")) == "answer" for layout in layouts)
    roles = {layout: roles_of(layout, told, answer_is_gold=answer_is_gold) for layout in layouts}
    _check_usable(name, rows, roles, mapping)
    entries = []
    other_scale = None
    for number, row in enumerate(rows, 1):
        cells = {role: row.cells[field] for role, field in roles[tuple(row.cells)].items()}

        def warn(message: str, row: Row = row, number: int = number) -> None:
            problems.append(Problem("warning", name, row.line, message if row.line else f"row {number}: {message}"))

        if "prediction" in cells and cells["prediction"] is None and "prediction" not in mapping:
            cells["prediction"] = Fields(row.cells).get(*PREDICTION_NAMES)
        counted = re.fullmatch(r"(?:.*(?:user|conv|conversation)_)?([0-9]{1,6})", row.group)
        question = _question(cells, roles[tuple(row.cells)], in_conversation=bool(counted))
        if not question.id and not question.text:
            warn("the row has no question id and was left out")
            continue
        try:
            recorded = _recorded(cells)
        except OtherScale as error:
            recorded = None
            other_scale = other_scale or Problem(
                "warning", name, row.line, f"{error}, so all of this file's recorded scores are left out"
            )
        except UnreadableScore as error:
            recorded = None
            warn(str(error))
        prediction = _prediction(cells, recorded, Fields(row.cells))
        if prediction == Prediction(reasoning=prediction.reasoning):
            warn(f"{question.id or question.text} has no prediction, turn ids or snippets, so it stays ungraded")
        named = as_id(cells.get("trajectory")) or (
            row.group if re.fullmatch(r"(?:traj|conv)-[0-9]+", row.group) else ""
        )
        entries.append(Entry(name, row.line, question, prediction, named, int(counted[1]) if counted else None))
    if other_scale:
        problems.append(other_scale)
        entries = [replace(entry, prediction=replace(entry.prediction, recorded=None)) for entry in entries]
    used = {role: field for found in roles.values() for role, field in found.items() if role in _RESULTS}
    described = ", ".join(role if role == field else f"{role} from “{field}”" for role, field in used.items())
    return RunFile(name, f"a table with {described}", tuple(entries), roles=used)


def _check_usable(
    name: str, rows: list[Row], roles: Mapping[tuple[str, ...], Mapping[str, str]], mapping: FieldMapping
) -> None:
    found = {role for layout in roles.values() for role in layout}
    fields = list(dict.fromkeys(field for row in rows[:50] for field in row.cells))
    advice = f"Its fields are {some_of(fields, 12)}."
    name_it = Remedy(Need.NAME_A_FIELD, "prediction")
    if absent := [field for role, field in mapping.items() if field and role not in found]:
        raise WrongKindOfFile(f"has no field named {some_of(absent)}", name, advice=advice)
    if (
        len(models := [field for field in fields if plain_key(field).endswith("prediction")]) > 1
        and "prediction" not in found
    ):
        raise InputError(f"holds several models' predictions: {some_of(models)}", name, remedy=name_it)
    if not fields:
        raise WrongKindOfFile("holds no records", name)
    if found.isdisjoint(_RESULTS):
        raise WrongKindOfFile("has no predictions, turn ids or snippets", name, advice=advice, remedy=name_it)
    if found.isdisjoint(("question_id", "question")):
        raise WrongKindOfFile(
            "has no question ids", name, advice=advice, remedy=Remedy(Need.NAME_A_FIELD, "question_id")
        )


def _question(cells: Mapping[str, Any], roles: Mapping[str, str], *, in_conversation: bool) -> Question:
    question_id, spelling = as_id(cells.get("question_id")), as_id(cells.get("type"))
    asked = cells.get("question")
    gold = answer_text(cells.get("gold"))
    is_locomo = plain_key(roles.get("type", "")) == "category" and spelling in locomo.CATEGORIES and "question" in cells
    # LoCoMo's own scripts copy the trap into the place of the gold.
    trapped = is_locomo and spelling == "5"
    return Question(
        id=question_id,
        type=locomo.CATEGORIES[spelling] if is_locomo else question_type(spelling) if spelling else UNKNOWN_TYPE,
        text=Fields(asked).text("content") if isinstance(asked, dict) else as_text(asked),
        gold=None if trapped else gold,
        rules=_rules(spelling, roles, is_locomo=is_locomo or in_conversation),
        expects_abstention=trapped or longmemeval.expects_abstention(question_id),
        trap=(gold or "") if trapped else "",
    )


def _rules(spelling: str, roles: Mapping[str, str], *, is_locomo: bool) -> Rules:
    if is_locomo:
        return locomo.RULES
    if spelling in longmemeval.QUESTION_TYPES:
        return longmemeval.RULES
    return FreeText() if judges_whole(roles) else came.RULES


def _recorded(cells: Mapping[str, Any]) -> Score | None:
    precision, recall, f1 = (as_fraction(role, cells.get(role)) for role in ("precision", "recall", "f1"))
    if f1 is not None:
        return Score(precision, recall, f1)
    if precision is not None and recall is not None:
        return Score.of(precision, recall)
    if (correct := as_truth(cells.get("verdict"))) is not None:
        return Score.verdict(correct)
    share = as_fraction("the verdict", cells.get("verdict"))
    return None if share is None else Score(None, None, share)


def _prediction(cells: Mapping[str, Any], recorded: Score | None, row: Fields) -> Prediction:
    given = cells.get("prediction")
    error = as_text(cells.get("error") or None)
    error = "" if error.strip().lower() in _NO_ERROR else error
    if not error and given in (None, "") and as_truth(row.get("success")) is False:
        error = "no reason was recorded"
    answer = answer_text(given)
    if answer is None and given and not Fields(given).has("free_form_answer"):
        answer = as_text(given)
    return Prediction(
        answer=answer,
        reasoning=as_text(cells.get("reasoning")) or Fields(given).text("answer_reasoning"),
        error=error,
        turn_ids=None if cells.get("turn_ids") in (None, "") else as_ids(cells["turn_ids"]),
        snippets=as_texts(cells.get("memory_snippets")),
        recorded=recorded,
    )
