import json

import pytest

from camebench_core.problems import InputError
from tests.support.builders import (
    ASKED,
    benchmark_of,
    graded,
    harness_files,
    ids,
    jsonl,
    messages,
    run_of,
    trajectory_files,
)

ANSWERS = {"hotel": ("Birch Bay Inn", 0, [5, 10]), "price": ("1250", 1, [4])}


@pytest.fixture
def twins():
    """Two trajectories with the same question ids."""
    return benchmark_of(trajectory_files() | trajectory_files("traj-1", prefix="trip-b"))


def edited(files, name, change):
    name = next(key for key in files if name in key)
    document = json.loads(files[name])
    change(next(value for value in document.values() if isinstance(value, list)))
    return {**files, name: json.dumps(document).encode()}


def test_harness_files_join_by_id_and_score_without_the_benchmark():
    evaluation = graded({**harness_files(ANSWERS), "results/notes.json": b'{"a": 1}'})
    assert [(r.key, r.prediction.answer, r.f1, r.answer_turn_recall) for r in evaluation.results] == [
        (("traj-0", "hotel"), "Birch Bay Inn", 0, 0.5),
        (("traj-0", "price"), "1250", 1, 0),
    ]
    assert "results/notes.json: skipped" in messages(evaluation.run)


def test_a_harness_run_attaches_by_its_turn_ids_and_not_by_its_name(twins):
    run = run_of(harness_files(ANSWERS, dataset="traj-0", prefix="trip-b"), twins)
    assert list(run.trajectories.values()) == [twins.trajectories["traj-1"]]


@pytest.mark.parametrize(
    ("differing", "why"),
    [
        ({"prefix": "trip-z"}, "its turn ids differ"),
        ({"asked": [(*ASKED[0][:3], "Another Hotel", [1, 10]), *ASKED[1:]]}, "question hotel differs"),
    ],
)
def test_a_harness_run_never_attaches_to_a_namesake(differing, why):
    run = run_of(harness_files(ANSWERS, **differing), benchmark_of())
    assert run.trajectories["traj-0"].turns == ()
    assert why in messages(run)


def test_where_two_trajectories_fit_none_is_guessed_unless_the_folder_says():
    copies = benchmark_of(trajectory_files() | trajectory_files("traj-1"))
    run = run_of(harness_files(ANSWERS, dataset="travel_planning"), copies)
    assert "fits traj-0, traj-1 alike" in messages(run)
    assert run.trajectories["results"].turns == ()
    assert run_of(harness_files(ANSWERS, "out/traj-1", "travel_planning"), copies).trajectories["traj-1"].turns


def test_trajectories_that_share_turn_ids_are_told_apart_by_their_questions():
    other = [(*ASKED[0][:3], "Birch Bay Inn", [5]), *ASKED[1:]]
    benchmark = benchmark_of(trajectory_files() | trajectory_files("traj-1", asked=other))
    files = harness_files(ANSWERS, "first", "debate", asked=other) | harness_files(
        {"hotel": ("A", 0, [1])}, "second", "debate"
    )
    answers = {key: given.answer for key, given in run_of(files, benchmark).predictions.items()}
    assert answers == {("traj-1", "hotel"): "Birch Bay Inn", ("traj-1", "price"): "1250", ("traj-0", "hotel"): "A"}


def test_a_results_folder_is_one_run_across_trajectories():
    files = harness_files(ANSWERS, "mine/traj-3", "travel_planning") | harness_files(
        ANSWERS, "mine/traj-4", "travel_planning", "trip-b"
    )
    run = run_of(files)
    assert (run.name, list(run.trajectories), len(run.predictions)) == ("mine", ["traj-3", "traj-4"], 4)


def test_files_that_name_no_trajectory_and_have_no_folder_take_the_turn_prefix():
    files = {name.rpartition("/")[2]: data for name, data in harness_files(ANSWERS, dataset="travel_planning").items()}
    assert list(run_of(files).trajectories) == ["trip-a"]


def test_a_failed_judgement_has_no_score_and_a_failed_generation_scores_zero():
    def fail_judgement(rows):
        del rows[0]["success"]
        rows[0]["error_message"] = "timeout"

    def fail_generation(rows):
        rows[0]["question_answer_generation_result"] |= {"success": False, "error_message": "out of memory"}

    only_scores = {name: data for name, data in harness_files(ANSWERS).items() if "scores" in name}
    outcomes = [graded(edited(only_scores, "scores", fail)) for fail in (fail_judgement, fail_generation)]
    assert [(e.results[0].status, e.results[0].f1, e.summary.f1) for e in outcomes] == [
        ("ungraded", None, 1),
        ("error", 0, 0.5),
    ]


def test_two_files_that_answer_differently_are_both_named():
    files = {f"{name}.jsonl": jsonl([{"question_id": "hotel", "prediction": name}]) for name in ("monday", "tuesday")}
    with pytest.raises(InputError, match=r"monday.jsonl, line 1 and tuesday.jsonl, line 1 answer question hotel"):
        run_of(files, benchmark_of())


def test_a_row_finds_its_trajectory_by_field_turn_ids_or_folder(twins):
    row = {"question_id": "hotel", "prediction": "A"}
    for files in (
        [{**row, "traj_id": "traj-1"}],
        [{**row, "turn_ids": ids(1, prefix="trip-b")}],
        {"out/traj-1/run.jsonl": jsonl([row])},
    ):
        assert list(run_of(files, twins).predictions) == [("traj-1", "hotel")]


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ({}, "fits traj-0, traj-1 alike"),
        ({"trajectory": "traj-7"}, "traj-7, which is not loaded"),
        ({"trajectory": "traj-0", "turn_ids": ids(1, prefix="trip-z")}, "not loaded"),
    ],
)
def test_a_row_is_never_scored_against_a_guess(twins, more, why):
    with pytest.raises(InputError, match=why):
        run_of([{"question_id": "hotel", "prediction": "A", **more}], twins)


def test_counts_of_what_was_recognised():
    rows = [
        {"qid": name, "output": answer} for name, answer in (("hotel", "first"), ("hotel", "last"), ("nothing", "x"))
    ]
    run = run_of(rows, benchmark_of())
    assert (len(run.predictions), run.missing, run.unknown, run.repeated) == (1, 3, 1, 1)
    assert run.predictions["traj-0", "hotel"].answer == "last"


def test_unknown_retrieval_is_not_zero():
    def recalls(*turn_ids):
        rows = [
            {"id": name, "prediction": "A", "turn_ids": turns}
            for name, turns in zip(("hotel", "price"), turn_ids, strict=True)
        ]
        return [result.answer_turn_recall for result in graded(rows, benchmark_of()).results[:2]]

    assert recalls(ids(1), None) == [0.5, None]
    assert recalls(ids(1), []) == [0.5, 0]
    assert recalls([], []) == [None, None]
    assert recalls(["chunk-a"], ["chunk-b"]) == [None, None]
    assert recalls([1, 10], [3]) == [1, 1]


@pytest.mark.parametrize(("unknown", "score"), [(["precision"], (None, 1, 1)), (["precision", "recall", "f1"], None)])
def test_a_harness_figure_that_is_nan_is_unknown_and_not_zero(unknown, score):
    files = edited(harness_files(ANSWERS), "scores", lambda rows: rows[1].update(dict.fromkeys(unknown, float("nan"))))
    recorded = run_of(files).predictions["traj-0", "price"].recorded
    assert (recorded and (recorded.precision, recorded.recall, recorded.f1)) == score


def test_a_row_whose_own_gold_differs_is_not_scored_against_the_loaded_gold():
    def outcome(gold):
        (result, *_) = graded([{"id": "hotel", "gold": gold, "prediction": gold}], benchmark_of()).results
        return bool(result.trajectory.turns), result.f1

    assert (outcome("Ash Grove Hotel"), outcome('["elm court hotel"]')) == ((False, 1), (True, 1))


def test_one_rows_trajectory_does_not_decide_anothers(twins):
    run = run_of(
        [{"id": "hotel", "prediction": "A", "trajectory": "traj-0"}, {"id": "price", "prediction": "1"}], twins
    )
    assert list(run.predictions) == [("traj-0", "hotel")]
    assert "line 2: question price fits traj-0, traj-1 alike" in messages(run)


def test_a_row_that_its_turn_ids_put_under_another_name_says_so():
    run = run_of([{"id": "hotel", "trajectory": "traj-7", "turn_ids": [[*ids(1), 0.9]]}], benchmark_of())
    assert "names the trajectory traj-7, and was matched with traj-0" in messages(run)
