import json
import shutil

import pytest

import camebench_core
from camebench_core.retrieval.topics import topics
from tests.support.builders import ids, jsonl, trajectory_files, write


@pytest.fixture
def advise(camebench, demo_folder):
    def run(*options, data=demo_folder / "benchmark", run=demo_folder / "runs/bm25.jsonl", **more):
        return camebench("advise", run, "--data", data, *options, **more)

    return run


@pytest.mark.parametrize("run", ["bm25.jsonl", "notetaker"])
def test_each_trial_is_a_plain_run_with_the_figures_that_were_promised(advise, camebench, demo_folder, tmp_path, run):
    advice = advise("--out-dir", tmp_path / "trials", "--json", run=demo_folder / "runs" / run)
    files = [trial["file"] for trial in advice["trials"]]
    table = camebench("table", *files, "--data", demo_folder / "benchmark", "--json")
    rows = {row["settings"]["change"]: row for row in table["rows"]}
    for trial in advice["trials"]:
        row = rows[trial["name"]]
        assert (row["f1"], row["context_tokens"]) == (
            pytest.approx(trial["value"]),
            pytest.approx(trial["context_tokens"], abs=1),
        )
        assert trial["difference"] == pytest.approx(trial["value"] - advice["value"])
        assert trial["ceiling"] or trial["context_tokens"] <= advice["context_tokens"]
        assert not trial["recommended"] or (not trial["ceiling"] and min(trial["changes"].values()) >= 0)
    assert rows["introductions"]["mark"] == "used labels"


def test_no_trial_sees_a_gold_or_an_answer_turn_and_only_ceilings_see_labels(advise, demo_folder, tmp_path):
    def written(data, folder):
        trials = advise("--out-dir", tmp_path / folder, "--json", data=data)["trials"]
        return {each["name"]: (tmp_path / folder / f"bm25+{each['name']}.jsonl").read_bytes() for each in trials}

    def rewrite(name, change):
        for path in data.glob(f"*/{name}.jsonl"):
            path.write_bytes(jsonl(row | change(row) for row in map(json.loads, path.read_text().splitlines())))

    before, data = (
        written(demo_folder / "benchmark", "before"),
        shutil.copytree(demo_folder / "benchmark", tmp_path / "data"),
    )
    rewrite(
        "questions", lambda row: {"answer_turn_ids": row["question_turn_ids"][:1], "answer": {"free_form_answer": "X"}}
    )
    assert written(data, "other-golds") == before
    rewrite("turns", lambda row: {"action_object": "X", "action": "ACT", "partition": row["partition"][:1]})
    after = written(data, "other-labels")
    assert {name for name in before if after.get(name) != before[name]} == {"introductions", "own-partition"}


def test_where_nothing_helps_it_says_so(advise, tmp_path):
    data = write(tmp_path / "data", trajectory_files())
    write(tmp_path, {"run.jsonl": jsonl([{"question_id": "hotel", "turn_ids": ids(5)}])})
    advice = advise("--json", data=data, run=tmp_path / "run.jsonl")
    assert advice["verdict"].startswith("None of")
    assert not any(trial["recommended"] for trial in advice["trials"])
    write(tmp_path, {"run.jsonl": jsonl([{"question_id": "hotel", "prediction": "A"}])})
    assert "turn_ids" in advise(data=data, run=tmp_path / "run.jsonl", status=1).stderr


def test_trials_replace_only_trials(advise, tmp_path):
    for _ in range(2):
        advise("--out-dir", tmp_path)
    (tmp_path / "bm25+spread.jsonl").write_text("mine")
    advise("--out-dir", tmp_path, status=1)
    assert (tmp_path / "bm25+spread.jsonl").read_text() == "mine"


def test_the_advice_is_the_same_everywhere(advise, camebench, demo_folder):
    advice, run, data = advise("--json"), demo_folder / "runs/bm25.jsonl", demo_folder / "benchmark"
    in_python = camebench_core.advise(camebench_core.load_run(run, benchmark=camebench_core.load_benchmark(data)))
    assert in_python.to_dict() == advice == camebench("score", run, "--data", data, "--json")["advice"]
    assert in_python.trials()["name"].tolist() == [trial["name"] for trial in advice["trials"]]
    summary = camebench("score", run, "--data", data, "--markdown").stdout
    assert ("| Stage |" in summary, advice["trials"][0]["title"] in summary) == (True, True)


def test_a_reference_is_resolved_from_the_words_alone():
    said = [
        *("Now for day 2.", "We could stay at Elm Court Hotel.", "Or try Fig Tree Kitchen for lunch."),
        *("Or stay at Birch Bay Inn.", "What does the 2nd hotel I raised cost?", "It is $80."),
    ]
    last = topics(["user"] * 5 + ["agent"], said)[-1]
    assert (last.day, last.names, last.introduced_in) == (2, ("Birch Bay Inn",), (3,))


@pytest.mark.parametrize(
    ("data", "value", "missed", "least"),
    [
        ("locomo/locomo10.json", 0.5215, {"next_to_hit": 490, "same_partition": 506}, {"turn-recall": 0.10}),
        ("samples/travel", 0.3214, {"next_to_hit": 16}, {"turn-recall": 0.3, "supporting-recall": 0.3}),
    ],
)
def test_bm25_gets_advice_that_helps_on_the_real_samples(
    advise, camebench, samples, tmp_path, data, value, missed, least
):
    camebench("run", "bm25", "--data", samples / data, "--out", tmp_path / "bm25.jsonl")
    advice = advise("--json", data=samples / data, run=tmp_path / "bm25.jsonl")
    assert advice["value"] == pytest.approx(value, abs=1e-4)
    assert missed.items() <= advice["missed"].items()
    best = advice["trials"][0]
    gains = {"turn-recall": best["difference"], **best["changes"]}
    assert best["recommended"]
    assert best["context_tokens"] <= advice["context_tokens"]
    assert [name for name, gain in least.items() if gains[name] < gain] == []
