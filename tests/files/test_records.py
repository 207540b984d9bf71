import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from camebench_core.export.records import benchmark_record, evaluation_record
from camebench_core.files.records import read_records
from camebench_core.problems import InputError
from tests.support.builders import benchmark_of, graded, jsonl, question_rows, trajectory_files, turn_rows

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.lists(st.dictionaries(st.text(max_size=5), VALUES, max_size=4), min_size=1, max_size=4)


@given(OBJECTS, st.sampled_from([None, 2]), st.booleans(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_any_objects_come_back_with_the_lines_they_start_on(objects, indent, as_array, encoding):
    texts = [json.dumps(value, indent=indent, ensure_ascii=False) for value in objects]
    text = "[" + ",\n".join(texts) + "]" if as_array else "\n".join(texts)
    problems = []
    records = list(read_records("file", text.encode(encoding), problems))
    assert [record.value for record in records] == objects
    assert [record.line for record in records] == [
        1 + sum(text.count("\n") + 1 for text in texts[:index]) for index in range(len(texts))
    ]
    assert not problems


@given(st.sampled_from([*turn_rows()[0], *question_rows()[0], "timestamp_mapping"]), VALUES)
def test_any_value_in_a_benchmark_field_is_read_or_refused(field, value):
    files = {
        f"traj-0/{name}.jsonl": jsonl([*rows[:-1], {**rows[-1], field: value}])
        for name, rows in (("turns", turn_rows()), ("questions", question_rows()))
    }
    (trajectory,) = benchmark_record(benchmark_of(files))["trajectories"]
    assert trajectory["turns"] >= 9
    assert trajectory["questions"] >= 3


@given(
    st.sampled_from(["prediction", "turn_ids", "memory_snippets", "f1", "trajectory", "question_id", "grade", "error"]),
    VALUES,
)
def test_any_value_in_a_run_field_leaves_the_other_rows_whole(field, value):
    rows = [{"question_id": "price", "prediction": "$1,250"}, {"question_id": "hotel", "prediction": "A", field: value}]
    record = evaluation_record(graded(rows, benchmark_of(), "fuzzy"))
    assert [row["f1"] for row in record["questions"] if row["id"] == "price"] == [1]
    json.dumps(record, allow_nan=False)


@given(st.integers(0, 1500), st.binary(max_size=6), st.integers(0, 40))
def test_damaged_bytes_never_go_unmentioned_when_they_cost_a_turn(start, junk, length):
    files = trajectory_files()
    clean = files["traj-0/turns.jsonl"]
    files["traj-0/turns.jsonl"] = clean[:start] + junk + clean[start + length :]
    with suppress(InputError):
        benchmark = benchmark_of(files)
        assert len(benchmark.trajectories["traj-0"].turns) == 10 or benchmark.problems
