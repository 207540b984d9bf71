"""The harness's retrieval, generation and evaluation files. They are protobuf JSON: a zero or false may be left out."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from camebench_core.files.fields import Fields, as_ids, as_texts, as_truth
from camebench_core.files.records import Record
from camebench_core.formats.came import answer_reasoning, answer_text, read_question
from camebench_core.formats.entries import Entry, Prediction, Reading, RunFile
from camebench_core.formats.table.cells import as_number, is_blank, is_hollow
from camebench_core.problems import Problem
from camebench_core.scoring import Score

FOLDERS = ("answer_evaluation", "answer_generation", "retrieval")
RETRIEVAL_RESULTS = "question_retrieval_results"
GENERATION_RESULTS = "question_answer_generation_results"
EVALUATION_RESULTS = "question_answer_evaluation_results"
_NOTHING_FOUND = "No turns or memory snippets found"
_FORMATS = {RETRIEVAL_RESULTS: "retrieval", GENERATION_RESULTS: "answers", EVALUATION_RESULTS: "evaluation"}


class _UnreadableScore(ValueError):
    pass


def recognise(record: Fields) -> bool:
    return record.has(*_FORMATS)


def read(name: str, records: Iterable[Record], problems: list[Problem]) -> list[RunFile]:
    return [
        _read_results(name, Fields(document.value), results, problems)
        for document in records
        for results in _FORMATS
        if Fields(document.value).has(results)
    ]


def _read_results(name: str, document: Fields, results: str, problems: list[Problem]) -> RunFile:
    entries = []
    haystack: dict[str, None] = {}
    previous = None
    for number, fields in enumerate(map(Fields, document.items(results)), 1):
        generation = fields.child("question_answer_generation_result") if results == EVALUATION_RESULTS else fields
        asked = generation.child("question")
        question = read_question(asked)
        if not question.id:
            problems.append(Problem("warning", name, None, f"entry {number} has no question id and was left out"))
            continue
        if (listed := asked.items("question_turn_ids")) != previous:  # nearly always the same long list
            haystack.update(dict.fromkeys(as_ids(previous := listed)))
        prediction = _retrieval(fields) if results == RETRIEVAL_RESULTS else _generation(generation)
        if results == EVALUATION_RESULTS:
            try:
                prediction = _evaluation(fields, prediction)
            except _UnreadableScore as error:
                problems.append(Problem("warning", name, None, f"entry {number}, {question.id}: {error}"))
        elif results == RETRIEVAL_RESULTS and prediction.turn_ids is None and not prediction.snippets:
            problems.append(Problem("warning", name, None, f"retrieval failed for {question.id}: {_reason(fields)}"))
        entries.append(Entry(name, None, question, prediction))
    reading = Reading(name, f"the harness's {_FORMATS[results]}")
    return RunFile(reading, tuple(entries), tuple(haystack), document.id("dataset_name"))


def _succeeded(fields: Fields, has_result: bool) -> bool:
    """A missing `success` is protobuf's false, unless a result without an error says otherwise."""
    stated = as_truth(fields.get("success"))
    return has_result and not fields.text("error_message") if stated is None else stated


def _reason(fields: Fields) -> str:
    return fields.text("error_message") or "no reason was recorded"


def _retrieval(fields: Fields) -> Prediction:
    turn_ids, given = as_ids(fields.items("turn_ids")), as_texts(fields.items("memory_snippets"))
    snippets = tuple(snippet for snippet in given if not is_hollow(snippet))
    found_nothing = not snippets and _succeeded(fields, has_result=bool(given))
    return Prediction(
        turn_ids=turn_ids if turn_ids or found_nothing else None,
        snippets=snippets,
        saw_nothing=found_nothing and bool(given),
    )


def _generation(fields: Fields) -> Prediction:
    answer = answer_text(fields.get("answer")) or ""
    error = "" if _succeeded(fields, bool(answer)) else _reason(fields)
    return Prediction(answer, answer_reasoning(fields.get("answer")), error, saw_nothing=_NOTHING_FOUND in error)


def _fraction(name: str, value: Any) -> float | None:
    if is_blank(value):
        return None
    if (number := as_number(value)) is None or not 0 <= number <= 1 + 1e-6:
        raise _UnreadableScore(f"{name} is {str(value)[:40]!r}, not a number from 0 to 1, so it stays ungraded")
    return min(number, 1.0)


def _evaluation(fields: Fields, prediction: Prediction) -> Prediction:
    precision, recall, f1 = (_fraction(name, fields.get(name)) for name in ("precision", "recall", "f1"))
    message = fields.text("evaluation_message")
    if not _succeeded(fields, bool(precision or recall or f1)):
        return replace(prediction, judge_reasoning=message, judge_error=_reason(fields))
    # A zero is left out, but a null or NaN is a figure that isn't known.
    precision, recall = (
        0.0 if not f1 and not fields.has(name) else value
        for name, value in (("precision", precision), ("recall", recall))
    )
    if f1 is not None:
        score = Score(precision, recall, f1)
    elif precision is None or recall is None or (fields.has("f1") and not fields.has("precision", "recall")):
        raise _UnreadableScore("its score is not a number, so it stays ungraded")
    elif not fields.has("precision", "recall") and as_truth(fields.get("is_correct_frq", "is_correct_mcq")):
        score = Score.verdict(True)
    else:
        score = Score.of(precision, recall)
    return replace(prediction, recorded=score, judge_reasoning=message)
