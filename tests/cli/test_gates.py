import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import wild
from tests.support.builders import ids, jsonl, trajectory_files, write
from tests.support.studies import ASKED, GOLD, rows_of, write_study

MANUAL = Path(__file__).parents[2] / "docs/experiments.md"
RUNS = {
    "good": "111111111100",
    "same": "011111111110",
    "bad": "100000000000",
    "crashed": "111",
    "short": "1111111111",
    "thinned": "111000",
}


@pytest.fixture
def gate(camebench, tmp_path):
    data = write_study(tmp_path, {f"{name}.jsonl": marks for name, marks in RUNS.items()})
    write(tmp_path, {"unanswered.jsonl": jsonl([{"question_id": "q0", "turn_ids": ids(1)}])})

    def run(command, status):
        words = [tmp_path / f"{word}.jsonl" if word in (*RUNS, "unanswered") else word for word in command.split()]
        return camebench(*words, "--data", data, status=status)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "score good --min-score 0.8 --require-complete",
        "score thinned --min-score 0.25",
        "score short --min-score 0.83",
        "compare good same --fail-if-worse --require-complete",
        "compare bad good --fail-if-worse",
        "compare good short --fail-if-worse",
        "compare good bad",
    ],
)
def test_what_passes(gate, command):
    assert "gate" not in gate(command, 0).stderr


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("score good --min-score 0.84", "good has F1 0.8333, which is below 0.84"),
        ("score crashed --min-score 0.5", "0.2500, which is below 0.5 (3 of 12 questions graded with the rest as 0)"),
        ("score short --min-score 0.9", "0.8333, which is below 0.9 (10 of 12 questions graded with the rest as 0)"),
        ("score short --require-complete", "10 of 12 questions graded, 2 missing"),
        ("score unanswered --min-score 0 --measure score", "No question of unanswered is graded"),
        ("score unanswered --min-score 0.5", "answer-turn recall 0.0833, which is below 0.5"),
        ("compare good bad --fail-if-worse", "bad is worse than the baseline by 0.7500 F1 (p = 0.0039)"),
        ("compare bad crashed --fail-if-worse", "only 3 of the baseline's 12 questions"),
        ("compare good thinned --fail-if-worse", "counting the 6 questions that it lacks as 0"),
        ("compare good unanswered --fail-if-worse", "No question of unanswered is graded"),
        ("compare unanswered good --fail-if-worse", "No question of unanswered is graded"),
        ("compare short good --require-complete", "short is incomplete"),
    ],
)
def test_what_fails(gate, command, reason):
    assert reason in gate(command, 3).stderr
    assert "**Gate failed:**" in gate(f"{command} --markdown", 3).stdout


def test_a_failed_gate_still_prints_its_result(gate):
    assert json.loads(gate("score bad --min-score 0.5 --json", 3).stdout)["summary"]["correct"] == 1
    assert json.loads(gate("compare good bad --fail-if-worse --json", 3).stdout)["losses"] == 9


def test_a_run_that_stopped_between_trajectories_is_incomplete(gate, tmp_path):
    write(tmp_path / "data", trajectory_files("traj-1", asked=ASKED[:5], prefix="trip-b"))
    assert "12 of 17 questions graded, 5 in trajectories" in gate("score good --require-complete", 3).stderr


def test_a_tiny_p_value_is_not_printed_to_more_digits_than_the_test_has(camebench, tmp_path):
    data = write_study(tmp_path, {"all.jsonl": "1" * 12, "none.jsonl": "0" * 12})
    assert "< 0.001" in camebench("compare", tmp_path / "none.jsonl", tmp_path / "all.jsonl", "--data", data).stdout


def test_the_summaries_hold_no_benchmark_text(gate):
    for command in ("score good --markdown", "compare bad good --markdown"):
        printed = gate(command, 0).stdout
        assert "0.8333" in printed
        assert [text for text in (GOLD, "Birch Bay", "hotel") if text in printed] == []


def test_the_manuals_ci_example(demo_folder, tmp_path):
    (step,) = re.findall(r"^```yaml\n.*?run: \|\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.S | re.M)
    script = f'camebench() {{ {shlex.quote(sys.executable)} -m camebench_core "$@"; }}\n{step}'
    environment = {**os.environ, "GITHUB_STEP_SUMMARY": "summary.md", "PYTHONPATH": str(MANUAL.parents[1])}
    shutil.copytree(demo_folder / "benchmark", tmp_path / "benchmark")
    for main, run, status, passed in (("bm25", "tracker", 0, 3), ("tracker", "bm25", 3, 1)):
        shutil.copy(demo_folder / f"runs/{main}.jsonl", tmp_path / "main.jsonl")
        shutil.copy(demo_folder / f"runs/{run}.jsonl", tmp_path / "run.jsonl")
        (tmp_path / "summary.md").write_text("")
        assert subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment).returncode == status
        assert (tmp_path / "summary.md").read_text(encoding="utf-8").count("Gate passed") == passed


def test_the_manuals_table_examples(camebench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (block,) = re.findall(r"^```sh\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.S | re.M)
    printed = [camebench(*shlex.split(line)[1:]).stdout for line in block.splitlines()]
    assert "tracker is best" in printed[1]
    assert r"k20 $\star$" in printed[-1]


def test_a_crashed_run_is_not_simply_called_better(gate):
    assert "But that is on only 3 of the baseline's 12 questions." in gate("compare bad crashed", 0).stdout


def test_a_gate_counts_all_of_the_data_but_what_is_left_out(gate, tmp_path):
    write(tmp_path / "data", trajectory_files("traj-1", asked=ASKED, prefix="trip-b"))
    assert "(12 of 24 questions graded with the rest as 0)" in gate("score good --min-score 0.8", 3).stderr
    gate("score good --min-score 0.8 --require-complete --trajectory traj-0", 0)
    assert "3 of 12 questions" in gate("score thinned --require-complete --without-type type_2", 3).stderr
    assert "no trajectory “traj-7”" in gate("score good --trajectory traj-7", 1).stderr
    assert "no question type “hard”" in gate("score good --without-type hard", 1).stderr


def test_failed_generations_are_incomplete_and_counted_everywhere(camebench, tmp_path):
    data = write_study(tmp_path, {"good.jsonl": RUNS["good"]})
    rows = rows_of("1" * 6) + rows_of("." * 6 + "0" * 6, prediction=None, error="The reader is down")
    good, down = tmp_path / "good.jsonl", write(tmp_path, {"down.jsonl": jsonl(rows)}) / "down.jsonl"
    assert "6 failed to generate" in camebench("score", down, "--data", data, "--require-complete", status=3).stderr
    assert camebench("score", down, "--data", data, "--json")["summary"]["errors"] == 6
    assert [row["errors"] for row in camebench("table", good, down, "--data", data, "--json")["rows"]] == [0, 6]
    for command in (["score", down], ["table", good, down]):
        assert "| Errors |" in camebench(*command, "--data", data, "--markdown").stdout
    assert "failed on 6 questions of down" in camebench("compare", good, down, "--data", data, "--markdown").stdout


def test_adversarial_questions_count_only_where_the_run_has_them(camebench, tmp_path):
    records = wild.locomo_records()
    for record in records:
        record["qa"] += [
            {"question": f"Who stole it {n}?", "adversarial_answer": "Bo", "evidence": [], "category": 5}
            for n in range(4)
        ]
    asked = [{"sample_id": each["sample_id"], **qa} for each in records for qa in each["qa"]]
    runs = {
        "usual.jsonl": [{**row, "prediction": row["answer"]} for row in asked if "answer" in row],
        "shy.jsonl": [{**row, "prediction": "I don't know"} for row in asked],
    }
    write(tmp_path, {"locomo.json": json.dumps(records).encode(), **{name: jsonl(rows) for name, rows in runs.items()}})
    data = ("--data", tmp_path / "locomo.json")
    camebench("score", tmp_path / "usual.jsonl", *data, "--min-score", 1, "--require-complete")
    shy = camebench("score", tmp_path / "shy.jsonl", *data, "--json")
    assert (shy["summary"]["f1"], shy["other_figures"]["without_adversarial"]) == (0.25, 0)
    assert camebench("table", tmp_path / "shy.jsonl", *data, "--json")["rows"][0]["without_adversarial"] == 0
