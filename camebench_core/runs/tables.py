"""Runs that are a table of rows: plain JSONL, LoCoMo's and LongMemEval's outputs, and any with a field mapping."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from camebench_core.benchmark import locomo, longmemeval
from camebench_core.benchmark.came import UNKNOWN_TYPE, answer_text, question_type
from camebench_core.files.fields import Fields, as_id, as_ids, as_text, as_texts, as_truth, plain_key
from camebench_core.files.kinds import PREDICTION_NAMES
from camebench_core.files.records import Record
from camebench_core.model import Question
from camebench_core.problems import InputError, Problem, WrongKindOfFile, some_of
from camebench_core.runs.model import Entry, Prediction, RunFile, Score
from camebench_core.runs.scores import UnreadableScore, as_fraction

ROLES: Mapping[str, tuple[str, ...]] = {
    "question_id": ("question_id", "qid", "question.id", "id"),
    "question": ("question", "question_text", "query"),
    "trajectory": ("trajectory", "traj_id", "trajectory_id", "sample_id"),
    "prediction": PREDICTION_NAMES,
    "gold": ("gold", "gold_answer", "golden_answer", "ground_truth", "reference"),
    "verdict": ("autoeval_label.label", "llm_score", "grade", "verdict", "is_correct", "correct"),
    "f1": ("f1",),
    "precision": ("precision",),
    "recall": ("recall",),
    "type": ("question_type", "category", "type"),
    "turn_ids": ("turn_ids", "retrieved_turn_ids"),
    "memory_snippets": ("memory_snippets",),
    "reasoning": ("reasoning", "answer_reasoning"),
    "error": ("error", "error_message"),
}
"""What a field can be, and the names under which each role is recognised without being told."""
FieldMapping = Mapping[str, str]
"""From a role to the field that has it. An empty name says that no field does."""
_RESULTS = ("prediction", "turn_ids", "memory_snippets", "verdict", "f1")
_ROW_FIELDS = (
    "question_id",
    "qid",
    "answer",
    "memory_snippets",
    *ROLES["question"],
    *ROLES["turn_ids"],
    *PREDICTION_NAMES,
)
_CONTAINERS = ("qa", "results", "predictions", "answers", "outputs", "questions", "samples", "data", "rows", "items")


class Row(NamedTuple):
    line: int | None
    cells: dict[str, Any]
    """The row's fields; those of a nested object also stand under dotted names."""
    group: str
    """The key of the list that holds the row, in files that group their rows."""


def table_rows(records: Iterable[Record]) -> Iterator[Row]:
    for line, value, _ in records:
        is_row = Fields(value).has(*_ROW_FIELDS)
        lists = {
            key: rows for key, rows in value.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
        }
        if lists and not is_row and (len(lists) == len(value) or Fields(value).has(*_CONTAINERS)):
            shared = {key: cell for key, cell in value.items() if plain_key(key) in map(plain_key, ROLES["trajectory"])}
            for group, rows in lists.items():
                yield from (Row(None, _flatten({**shared, **row}), group) for row in rows if isinstance(row, dict))
        elif not is_row and value and all(isinstance(row, dict) for row in value.values()):
            yield from (Row(None, _flatten({"id": key, **row}), "") for key, row in value.items())
        else:
            yield Row(line, _flatten(value), "")


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    nested = {
        f"{key}.{inner}": cell for key, child in row.items() if isinstance(child, dict) for inner, cell in child.items()
    }
    return {**row, **nested}


def guess_roles(names: Iterable[str], mapping: FieldMapping) -> dict[str, str]:
    """The field that has each role, among these field names: as the mapping says, else as the names suggest."""
    return dict(_roles(tuple(names), tuple(mapping.items()), answer_is_gold=False))


@lru_cache(maxsize=256)
def _roles(names: tuple[str, ...], mapping: tuple[tuple[str, str], ...], *, answer_is_gold: bool) -> Mapping[str, str]:
    told = dict(mapping)
    by_key = {plain_key(name): name for name in names}
    roles = {role: by_key[plain_key(name)] for role, name in told.items() if plain_key(name) in by_key}
    free = {key: name for key, name in by_key.items() if name not in roles.values()}

    def offer(role: str, *spellings: str) -> None:
        found = next((free[key] for key in map(plain_key, spellings) if key in free), None)
        if found is not None and role not in told and role not in roles:
            roles[role] = found

    for role, spellings in ROLES.items():
        offer(role, *spellings)
    if len(by_model := [name for name in free if name.endswith("prediction")]) == 1:
        offer("prediction", by_model[0])
    if model := plain_key(roles.get("prediction", "")).removesuffix("prediction"):
        offer("f1", f"{model}f1")
    if "verdict" not in roles:
        offer("f1", "f1_score")
    if "verdict" in told and "f1" not in told:
        roles.pop("f1", None)
    offer(
        "gold" if "prediction" in roles or "prediction" in told or by_model or answer_is_gold else "prediction",
        "answer",
    )
    return roles


def read_table(name: str, records: Iterable[Record], mapping: FieldMapping, problems: list[Problem]) -> RunFile:
    rows = list(table_rows(records))
    layouts = {tuple(row.cells) for row in rows}
    told = tuple(mapping.items())
    # A row that lacks its prediction must not have its gold scored in its place.
    answer_is_gold = any(plain_key(guess_roles(layout, mapping).get("gold", "")) == "answer" for layout in layouts)
    roles = {layout: _roles(layout, told, answer_is_gold=answer_is_gold) for layout in layouts}
    _check_usable(name, rows, roles, mapping)
    entries = []
    for number, row in enumerate(rows, 1):
        cells = {role: row.cells[field] for role, field in roles[tuple(row.cells)].items()}

        def warn(message: str, row: Row = row, number: int = number) -> None:
            problems.append(Problem("warning", name, row.line, message if row.line else f"row {number}: {message}"))

        question = _question(cells, roles[tuple(row.cells)])
        if not question.id and not question.text:
            warn("the row has no question id and was left out")
            continue
        try:
            recorded = _recorded(cells)
        except UnreadableScore as error:
            recorded = None
            warn(str(error))
        prediction = _prediction(cells, recorded, Fields(row.cells))
        if prediction == Prediction(reasoning=prediction.reasoning):
            warn(f"{question.id or question.text} has no prediction, turn ids or snippets, so it stays ungraded")
        counted = re.fullmatch(r"(?:.*(?:user|conv|conversation)_)?([0-9]{1,6})", row.group)
        named = as_id(cells.get("trajectory")) or (
            row.group if re.fullmatch(r"(?:traj|conv)-[0-9]+", row.group) else ""
        )
        entries.append(Entry(name, row.line, question, prediction, named, int(counted[1]) if counted else None))
    used = {role: field for found in roles.values() for role, field in found.items() if role in _RESULTS}
    described = ", ".join(role if role == field else f"{role} from “{field}”" for role, field in used.items())
    return RunFile(name, f"a table with {described}", tuple(entries))


def _check_usable(
    name: str, rows: list[Row], roles: Mapping[tuple[str, ...], Mapping[str, str]], mapping: FieldMapping
) -> None:
    found = {role for layout in roles.values() for role in layout}
    fields = list(dict.fromkeys(field for row in rows[:50] for field in row.cells))
    advice = f"Its fields are {some_of(fields, 12)}. If it is a run, say which is which, as in --field prediction=NAME."
    if absent := [field for role, field in mapping.items() if field and role not in found]:
        raise WrongKindOfFile(f"has no field named {some_of(absent)}. Its fields are {some_of(fields, 12)}.", name)
    if (
        len(models := [field for field in fields if plain_key(field).endswith("prediction")]) > 1
        and "prediction" not in found
    ):
        raise InputError(
            f"holds several models' predictions: {some_of(models)}. Choose one with --field prediction=NAME.", name
        )
    if not fields:
        raise WrongKindOfFile("holds no records", name)
    if found.isdisjoint(_RESULTS):
        raise WrongKindOfFile(f"has no predictions, turn ids or snippets. {advice}", name)
    if found.isdisjoint(("question_id", "question")):
        raise WrongKindOfFile(f"has no question ids. {advice.replace('prediction=', 'question_id=')}", name)


def _question(cells: Mapping[str, Any], roles: Mapping[str, str]) -> Question:
    question_id, spelling = as_id(cells.get("question_id")), as_id(cells.get("type"))
    asked = cells.get("question")
    gold = answer_text(cells.get("gold"))
    is_locomo = plain_key(roles.get("type", "")) == "category" and spelling in locomo.CATEGORIES
    # LoCoMo's own scripts copy the trap into the place of the gold.
    trapped = is_locomo and spelling == "5"
    return Question(
        id=question_id,
        type=locomo.CATEGORIES[spelling] if is_locomo else question_type(spelling) if spelling else UNKNOWN_TYPE,
        text=Fields(asked).text("content") if isinstance(asked, dict) else as_text(asked),
        gold=None if trapped else gold,
        judged_whole=is_locomo or spelling in longmemeval.QUESTION_TYPES or "verdict" in cells,
        expects_abstention=trapped or longmemeval.expects_abstention(question_id),
        trap=(gold or "") if trapped else "",
    )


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
    if not error and as_truth(row.get("success")) is False:
        error = "no reason was recorded"
    answer = answer_text(given)
    if answer is None and given and not Fields(given).has("free_form_answer"):
        answer = as_text(given)
    return Prediction(
        answer=answer,
        reasoning=as_text(cells.get("reasoning")) or Fields(given).text("answer_reasoning"),
        error="" if as_truth(error) is False else error,
        turn_ids=None if cells.get("turn_ids") in (None, "") else as_ids(cells["turn_ids"]),
        snippets=as_texts(cells.get("memory_snippets")),
        recorded=recorded,
    )
