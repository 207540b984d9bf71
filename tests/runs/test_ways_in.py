import json
from dataclasses import replace

import pytest

from camebench_core.runs.discovery import Grouping
from camebench_core.services.upload import benchmark_among, uploaded_runs
from tests.support.builders import benchmark_of, harness_files, ids, jsonl, messages, run_of, trajectory_files, write

ANSWERS = jsonl([{"id": "hotel", "prediction": "Birch Bay Inn"}])


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("mem0/answers.jsonl", "mem0"),
        ("mem0.zip/eval_results.jsonl", "mem0"),
        ("mem0/traj-0/predictions.jsonl", "mem0"),
        ("study/mem0_answers.jsonl", "mem0_answers"),
        ("runs/answers.jsonl", "answers"),
        ("../answers.jsonl", "answers"),
        ("answers.jsonl", "answers"),
    ],
)
def test_a_generic_file_name_gives_way_to_its_folders(path, name):
    assert run_of({path: ANSWERS}, benchmark_of()).name == name


def test_two_generic_files_of_one_folder_are_compared_under_their_own_names(camebench, tmp_path):
    write(tmp_path, {**trajectory_files(), "mem0/answers.jsonl": ANSWERS, "mem0/final.jsonl": ANSWERS})
    runs = (tmp_path / "mem0/answers.jsonl", tmp_path / "mem0/final.jsonl")
    assert "final against the baseline answers" in camebench("compare", *runs, "--data", tmp_path / "traj-0").stdout


@pytest.mark.parametrize("snippets", [['{"turns": []}'], '{"turns": []}', [{"facts": [], "count": 0}], ["[]", "{}"]])
def test_empty_json_is_nothing_retrieved(snippets):
    rows = [
        {"id": "hotel", "prediction": "No idea", "turn_ids": [], "memory_snippets": snippets},
        {"id": "price", "prediction": "$5", "turn_ids": ids(3), "memory_snippets": ['{"turns": ["It is $5"]}']},
    ]
    empty, full = run_of(rows, benchmark_of()).predictions.values()
    assert (empty.turn_ids, empty.snippets, empty.saw_nothing, len(full.snippets)) == ((), (), True, 1)


def test_empty_json_is_nothing_retrieved_in_the_harness_too():
    document = json.loads(harness_files({"hotel": ("A", 0, []), "price": ("B", 0, [3])})["results/retrieval.json"])
    document["question_retrieval_results"][0]["memory_snippets"] = ['{"turns": []}']
    run = run_of({"retrieval.json": json.dumps(document).encode()}, benchmark_of())
    empty = next(iter(run.predictions.values()))
    assert (empty.turn_ids, empty.snippets, messages(run)) == ((), (), "")


@pytest.mark.parametrize("folder", ["benchmark", "benchmark/traj-0", "encoded_benchmark_codec"])
def test_a_benchmark_folder_given_as_a_run_is_called_one(camebench, demo_folder, folder):
    said = camebench("score", demo_folder / folder, status=1).stderr
    assert ("not a run" in said, "Give it as --data" in said, "--field" in said) == (True, True, False)


def test_a_benchmark_among_a_runs_files_is_found_under_its_usual_id(demo):
    def found(files):
        uploads = list(files.items())
        return benchmark_among(
            uploads, uploaded_runs(uploads, {}, Grouping.BY_CONTENT, replace(demo, listed_as="demo"))[0]
        )

    assert found({**trajectory_files(), "mine.jsonl": ANSWERS}).fingerprint == benchmark_of().fingerprint
    assert found({"mine.jsonl": ANSWERS, "readme.txt": b"Hello"}) is None


def test_a_written_run_ends_with_the_command_that_opens_it(camebench, demo_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = camebench("run", "bm25", "--data", demo_folder / "benchmark", "--out", "my run.jsonl", "--limit", 1)
    assert result.stderr.endswith(f"camebench --data {demo_folder / 'benchmark'} --run 'my run.jsonl'\n")
    assert result.stdout == "my run.jsonl holds 1 question.\n"
