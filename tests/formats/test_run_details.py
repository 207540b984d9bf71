"""What a run records beside its answers: cost, settings and a memory store."""

import json

import pytest

from camebench_core.problems import InputError
from tests.support.builders import benchmark_of, graded_path, ids, jsonl, run_of, write
from tests.support.result_tables import first, rows
from tests.support.wild import files


@pytest.mark.parametrize(
    ("more", "tokens", "seconds"),
    [
        ({"context_tokens": 900, "latency": 1.5}, 900, 1.5),
        ({"usage": {"prompt_tokens": 900, "total_tokens": 950}, "search_ms": 90, "totalDurationMs": 1500}, 900, 1.5),
        ({"judge_input_tokens": 80, "ingest_time": 70.5, "response_time": 1500.2}, None, 1.5002),
        ({"answer_tokens": 7, "time": 1700000000}, None, None),
    ],
)
def test_cost_is_read_in_its_unit(more, tokens, seconds):
    prediction = first(run_of(rows(lambda o: more)))
    assert (prediction.context_tokens, prediction.latency) == (tokens, pytest.approx(seconds))


def test_settings_are_what_the_rows_share_or_what_stands_beside_them():
    beside = {"config": {"top_k": 5, "api_key": "sk-1", "alpha": 0.5}, "judge": {"model": "j"}, "total_questions": 36}
    run = run_of(files({**beside, "rows": rows(lambda o: {"model": "m", "seed": o.index, "speaker_a": "Orla"})}))
    assert run.settings == {"top_k": 5, "alpha": 0.5, "judge_model": "j", "model": "m"}


def test_a_plain_run_carries_its_settings_and_whether_it_saw_the_evidence():
    more = {"settings": {"system": "oracle", "path": ["a"]}, "origin": {"code": "f3"}, "saw_evidence": True}
    run = run_of([{"question_id": "hotel", "turn_ids": [], **more}], benchmark_of())
    assert (run.settings, run.saw_evidence, run.problems) == ({"system": "oracle", "path": '["a"]'}, True, ())


def test_a_store_in_a_runs_folder_is_read_with_it():
    store = {
        "out/traj-0/store.jsonl": jsonl([{"text": "The user chose an inn.", "turn_id": ids(1)[0]}, {"text": "More"}])
    }
    run = run_of({"out/run.jsonl": jsonl([{"question_id": "hotel", "prediction": "A"}]), **store}, benchmark_of())
    assert (run.name, json.loads(run.store[1])) == ("run", {"trajectory": "traj-0", "text": "More"})
    with pytest.raises(InputError, match="holds a memory store"):
        run_of(store)


def test_the_real_store_is_read_in_its_runs_folder(samples, tmp_path):
    for folder in (samples / "runs/stitch-traj-8", samples / "runs/stitch-traj-8-store"):
        write(tmp_path, {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    evaluation = graded_path(tmp_path)
    assert (len(evaluation.run.store), round(evaluation.summary.f1, 4)) == (62 + 52, 0.6435)
