"""The Python names of release 1.0, with their arguments and DataFrame columns."""

import inspect

import pytest

import camebench_core
from camebench_core import InputError, compare, grade, load_benchmark, load_run
from tests.release.released import COMPARE_JSON, DATA, GRADE_COLUMNS, NEWER, OLDER, SCORE_JSON, among, lost_keys

SIGNATURES = {
    "load_benchmark": lambda path: None,
    "load_run": lambda *paths, benchmark=None, fields=None: None,
    "grade": lambda run, *, grader="auto", model="gpt-4.1-mini": None,
    "compare": lambda baseline, run, *, grader="auto", model="gpt-4.1-mini": None,
}


@pytest.fixture(scope="module")
def data():
    return load_benchmark(DATA)


@pytest.fixture(scope="module")
def runs(data):
    return load_run(OLDER, benchmark=data), load_run(str(NEWER), benchmark=data)


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_keeps_its_arguments_and_needs_no_more(name):
    released = inspect.signature(SIGNATURES[name]).parameters
    now = inspect.signature(getattr(camebench_core, name)).parameters
    for place, old in enumerate(released.values()):
        assert (now[old.name].kind, now[old.name].default) == (old.kind, old.default)
        assert old.kind is old.KEYWORD_ONLY or list(now)[place] == old.name
    for new in now.values():
        assert new.name in released or new.default is not new.empty or new.kind is new.VAR_KEYWORD


def test_the_names_and_what_they_give(data, runs):
    classes = {"Benchmark": data, "Run": runs[0], "Grades": grade(runs[0]), "Comparison": compare(*runs)}
    assert {*SIGNATURES, *classes, "InputError"} <= set(camebench_core.__all__)
    for name, value in classes.items():
        assert isinstance(value, getattr(camebench_core, name))


def test_the_frames_keep_their_columns(data, runs):
    for frame, rows, columns in (
        (data.turns(), 63, ["trajectory", "id", "role", "text", "time", "partitions", "action", "entities"]),
        (data.questions(), 8, ["trajectory", "id", "type", "text", "gold", "answer_turn_ids"]),
        (grade(runs[1]).questions(), 8, GRADE_COLUMNS),
        (compare(*runs).questions(), 8, ["trajectory", "id", "type", "baseline_f1", "run_f1", "difference"]),
    ):
        assert (among(frame.columns, columns), len(frame)) == (columns, rows)
        assert not frame[[name for name in columns if name != "explanation"]].isna().all().any()


def test_to_dict_gives_the_commands_json(camebench, data, runs):
    assert data.to_dict() == camebench("inspect", "--data", DATA, "--json")
    assert lost_keys(SCORE_JSON, grade(runs[1], grader="fuzzy").to_dict()) == []
    assert lost_keys(COMPARE_JSON, compare(*runs, grader="fuzzy").to_dict()) == []


def test_fields_name_the_roles(data, tmp_path):
    (tmp_path / "run.csv").write_text("left,right\ncreek,Otter Creek Inn\n")
    run = load_run(tmp_path / "run.csv", benchmark=data, fields={"question_id": "left", "prediction": "right"})
    assert grade(run).to_dict()["summary"]["f1"] == 1


def test_bad_input_and_bad_arguments_raise(runs, tmp_path):
    for load in (load_benchmark, load_run):
        with pytest.raises(InputError):
            load(tmp_path / "absent")
    with pytest.raises(InputError):
        grade(runs[0], grader="recorded")
    with pytest.raises(ValueError, match="colour"):
        load_run(OLDER, fields={"colour": "x"})
    with pytest.raises(ValueError, match="grader"):
        grade(runs[0], grader="oracle-of-delphi")
