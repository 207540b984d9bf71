import json

import pytest

from camebench_core.problems import InputError
from camebench_core.runs.notes import Note, notes_in
from tests.support.builders import ASKED, benchmark_of, graded, jsonl, messages, run_of, trajectory_files, write
from tests.support.result_tables import choices, first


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


def test_a_table_whose_answers_are_all_the_gold_is_not_graded():
    rows = [{"id": q.id, "answer": q.gold, "mine": "x"} for q in benchmark_of().trajectories["traj-0"].questions]
    with pytest.raises(InputError, match="“answer” is the gold"):
        run_of(rows, benchmark_of())


@pytest.mark.parametrize(
    "document",
    [
        {"model": "m", "results": [{"id": "hotel", "output": "A"}]},
        {"hotel": {"output": "A"}},
        {"traj-0": {"hotel": {"output": "A"}}},
        {"output": "out.json", "results": [{"id": "hotel", "output": "A"}]},
    ],
)
def test_rows_are_found_inside_a_document(document):
    assert answers({"run.json": json.dumps(document).encode()}) == ["A"]


def test_an_object_of_ids_and_values_is_read_once_the_user_says_what_the_values_are():
    benchmark = benchmark_of(trajectory_files(asked=[(f"q{row[1]}", *row[1:]) for row in ASKED]))
    files = {"run.json": b'{"q1": "A", "q3": ["B", "C"]}'}
    with pytest.raises(InputError, match="Its fields are id, value"):
        run_of(files, benchmark)
    run = run_of(files, benchmark, {"prediction": "value"})
    assert {key.id: given.answer for key, given in run.predictions.items()} == {"q1": "A", "q3": '["B", "C"]'}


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
    with pytest.raises(InputError, match="holds 2 systems"):
        answers(rows)
    (prediction,) = run_of(rows, benchmark_of(), {"prediction": "b_prediction"}).predictions.values()
    assert (prediction.answer, prediction.recorded.f1) == ("B", 0.5)


def test_one_figure_never_mixes_graders():
    rows = [
        {"id": "hotel", "prediction": "x", "f1": 0.5},
        {"id": "price", "prediction": "1250"},
        {"id": "hotels", "prediction": "x", "f1": "#DIV/0!"},
    ]
    evaluation = graded(rows, benchmark_of())
    assert [result.status for result in evaluation.results] == ["partial", "ungraded", "ungraded", "missing"]
    assert (evaluation.summary.f1, evaluation.summary.precision, evaluation.summary.f1_with_missing_as_zero) == (
        0.5,
        None,
        0.25,
    )
    assert "line 3: f1 is '#DIV/0!', not a number from 0 to 1" in messages(evaluation.run)


def test_snippets_become_notes():
    stored = {
        "turns": [{"turn_id": "t1", "utterance": "Said", "target": "X", "tags": ["a", "b"]}],
        "summaries": ["Overall"],
    }
    assert [*notes_in(json.dumps(stored)), *notes_in("[not JSON")] == [
        Note("Said", "t1", "X", (("tags", "a, b"),)),
        Note("Overall"),
        Note("[not JSON"),
    ]


def test_scores_on_another_scale_are_read_only_when_asked_for_and_say_so():
    rows = [{"id": "hotel", "prediction": "x", "grade": 1}, {"id": "price", "prediction": "1250", "grade": 5}]
    assert choices(rows, benchmark_of()) == {"verdict=grade": 0.6, "verdict= f1=": 0.5}
    assert first(run_of(rows, benchmark_of(), {"verdict": "grade"})).recorded_as == "grade ÷ 5"


@pytest.mark.parametrize(
    "more", [{"error": "None"}, {"error": None}, {"success": False}, {"prediction": None, "output": "1250"}]
)
def test_an_answer_is_not_lost_to_a_placeholder(more):
    assert graded([{"id": "price", "prediction": "1250", **more}], benchmark_of()).summary.f1 == 1


def test_a_judges_verdict_comes_before_a_token_f1_but_not_before_item_scores():
    def score(verdict):
        return graded([{"id": "a", "gold": "A; B", "prediction": "A", verdict: 0, "f1": 0.5}]).summary.f1

    assert (score("llm_score"), score("is_correct")) == (0, 0.5)


def test_compare_maps_only_the_run_that_needs_it(tmp_path, camebench):
    runs = {
        f"{field}.jsonl": jsonl([{"id": "price", field: said}]) for field, said in (("output", "1"), ("said", "1250"))
    }
    write(tmp_path, trajectory_files() | runs)
    command = ["compare", *(tmp_path / name for name in runs), "--data", tmp_path / "traj-0", "--json", "--field"]
    assert camebench(*command, "prediction=said")["wins"] == 1
    warnings = camebench(*(part for part in command if part != "--json"), "prediction=said").stderr
    assert "one run was read without --field" in warnings
    assert "output.jsonl: has no field named said" in warnings
    assert "no field named nope" in camebench(*command, "prediction=nope", status=1).stderr
