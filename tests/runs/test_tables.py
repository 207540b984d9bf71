import json

import pytest

from camebench_core.problems import InputError
from camebench_core.runs.model import Prediction
from camebench_core.runs.notes import Note, notes_seen
from tests.support.builders import benchmark_of, graded, jsonl, messages, run_of, trajectory_files, write


def answers(rows, **options):
    return [prediction.answer for prediction in run_of(rows, benchmark_of(), **options).predictions.values()]


def test_answer_is_the_prediction_only_when_nothing_else_is():
    assert answers([{"id": "hotel", "answer": "mine"}]) == ["mine"]
    assert answers([{"id": "hotel", "answer": "gold", "response": "mine"}]) == ["mine"]
    assert answers([{"id": "hotel", "answer": "gold", "response": None}]) == [None]
    assert answers([{"id": "hotel", "answer": "gold", "response": "mine"}, {"id": "price", "answer": "gold"}]) == [
        "mine",
        None,
    ]


def test_a_table_whose_answers_are_all_the_gold_is_doubted():
    rows = [{"id": q.id, "answer": q.gold, "mine": "x"} for q in benchmark_of().trajectories["traj-0"].questions]
    assert "--field prediction=NAME" in messages(run_of(rows, benchmark_of()))


@pytest.mark.parametrize(
    "document", [{"model": "m", "results": [{"id": "hotel", "output": "A"}]}, {"hotel": {"output": "A"}}]
)
def test_rows_are_found_inside_a_document(document):
    assert answers({"run.json": json.dumps(document).encode()}) == ["A"]


def test_any_table_reads_once_its_fields_are_named(tmp_path, camebench):
    write(
        tmp_path,
        {**trajectory_files(), "run.jsonl": jsonl([{"key": "hotel", "said": {"text": "Elm Court Hotel"}, "ok": "no"}])},
    )
    command = ["score", tmp_path / "run.jsonl", "--data", tmp_path / "traj-0", "--json"]
    assert "Its fields are key, said, ok, said.text" in camebench(*command, status=1).stderr
    mapping = ["--field", "question_id=key", "--field", "prediction=said.text"]
    assert camebench(*command, *mapping)["summary"]["f1"] == 1
    assert camebench(*command, *mapping, "--field", "verdict=ok")["summary"]["f1"] == 0
    assert "has no field named nope" in camebench(*command, *mapping, "--field", "gold=nope", status=1).stderr
    camebench(*command, "--field", "colour=key", status=2)


def test_several_models_in_one_file_need_a_choice():
    rows = [{"id": "hotel", "answer": "gold", "a_prediction": "A", "a_f1": 0.25, "b_prediction": "B", "b_f1": 0.5}]
    with pytest.raises(InputError, match="several models"):
        answers(rows)
    (prediction,) = run_of(rows, benchmark_of(), {"prediction": "b_prediction"}).predictions.values()
    assert (prediction.answer, prediction.recorded.f1) == ("B", 0.5)


def test_one_figure_never_mixes_graders():
    rows = [
        {"id": "hotel", "prediction": "x", "f1": 0.5},
        {"id": "price", "prediction": "1250"},
        {"id": "hotels", "prediction": "x", "f1": 85},
    ]
    evaluation = graded(rows, benchmark_of())
    assert [result.status for result in evaluation.results] == ["partial", "ungraded", "ungraded", "missing"]
    assert (evaluation.summary.f1, evaluation.summary.precision, evaluation.summary.f1_with_missing_as_zero) == (
        0.5,
        None,
        0.25,
    )
    assert "line 3: f1 is '85', not a number from 0 to 1" in messages(evaluation.run)


def test_snippets_become_notes():
    stored = {
        "turns": [{"turn_id": "t1", "utterance": "Said", "target": "X", "tags": ["a", "b"]}],
        "summaries": ["Overall"],
    }
    assert notes_seen(Prediction(snippets=(json.dumps(stored), "[not JSON"))) == (
        Note("Said", "t1", "X", (("tags", "a, b"),)),
        Note("Overall"),
        Note("[not JSON"),
    )
