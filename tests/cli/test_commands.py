import csv
import io
import itertools
from types import SimpleNamespace

import pytest

import camebench_core
from camebench_core.cli import terminal
from tests.support.builders import harness_files, jsonl, trajectory_files, write

SUMMARY = {"questions", "graded", "missing", "precision", "recall", "f1", "answer_turn_recall"}


@pytest.fixture
def demo_arguments(demo_folder):
    return demo_folder / "runs/bm25.jsonl", demo_folder / "runs/tracker.jsonl", "--data", demo_folder / "benchmark"


def test_the_json_has_its_promised_keys_and_the_workspace_is_not_touched(camebench, demo_arguments, home):
    score = camebench("score", *demo_arguments[1:], "--json")
    assert score.keys() >= {"run", "grader", "summary", "by_type", "questions", "problems"}
    assert score["summary"].keys() >= SUMMARY <= score["by_type"]["type_1"].keys()
    failure = next(row for row in score["questions"] if row["causes"])
    assert failure.keys() >= {
        "trajectory",
        "id",
        "type",
        "status",
        "precision",
        "recall",
        "f1",
        "gold_items",
        "answer_items",
    }
    assert failure.keys() >= {"answer_turn_recall", "evidence", "gold_seen", "stage"}
    assert failure["causes"][0].keys() >= {"kind", "item", "turn_ids", "quote", "message"}
    compared = camebench("compare", *demo_arguments, "--json")
    assert compared.keys() >= {
        "questions",
        "baseline_f1",
        "run_f1",
        "difference",
        "interval",
        "p_value",
        "wins",
        "ties",
        "losses",
    }
    assert compared["answer_turn_recall"].keys() >= {
        "questions",
        "baseline",
        "run",
        "difference",
        "interval",
        "p_value",
    }
    assert compared["run_f1"] == pytest.approx(score["summary"]["f1"])
    assert not home.exists()


def test_text_csv_report_and_api_show_the_same_figure(camebench, demo_arguments, tmp_path):
    _, run, _, data = demo_arguments
    grades = camebench_core.grade(camebench_core.load_run(run, benchmark=camebench_core.load_benchmark(data)))
    f1 = grades.questions()["f1"].mean()
    assert f"{f1:.4f}" in camebench("score", *demo_arguments[1:]).stdout
    rows = list(csv.DictReader(io.StringIO(camebench("score", *demo_arguments[1:], "--csv").stdout)))
    assert sum(float(row["f1"]) for row in rows) / len(rows) == pytest.approx(f1)
    assert "holds benchmark text" in camebench("report", *demo_arguments[1:], "--out", tmp_path / "report.html").stderr
    assert f"{f1:.4f}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert grades.to_dict() == camebench("score", *demo_arguments[1:], "--json")


def test_auto_compares_recorded_scores_only_if_both_runs_have_them(camebench, tmp_path):
    plain = {"plain.jsonl": jsonl([{"id": "hotel", "prediction": "Elm Court Hotel"}])}
    write(tmp_path, trajectory_files() | harness_files({"hotel": ("Elm Court Hotel", 0, [1])}) | plain)
    data = ("--data", tmp_path / "traj-0", "--json")
    outcomes = [
        camebench("compare", tmp_path / "results", tmp_path / other, *data) for other in ("results", "plain.jsonl")
    ]
    assert [(outcome["grader"], outcome["baseline_f1"]) for outcome in outcomes] == [("recorded", 0), ("fuzzy", 1)]
    assert (
        "no recorded scores"
        in camebench("score", tmp_path / "plain.jsonl", *data, "--grader", "recorded", status=1).stderr
    )


def test_bad_input_exits_with_1_and_bad_usage_with_2(camebench, demo_arguments, tmp_path):
    run = demo_arguments[0]
    assert "no such file or folder" in camebench("score", tmp_path / "absent", status=1).stderr
    assert "--data" in camebench("score", run, status=1).stderr
    assert "no such file or folder" in camebench("--data", tmp_path / "absent", status=1).stderr
    for arguments in (["score"], ["score", run, "--json", "--csv"], ["report", run, "--out", run], ["frobnicate"]):
        assert camebench(*arguments, status=2).stdout == ""


def test_data_cannot_steer_the_terminal(camebench, tmp_path):
    write(
        tmp_path,
        trajectory_files()
        | {"run.jsonl": jsonl([{"id": "hotel", "prediction": "A"}, {"id": "\x1b]0;x\x07", "prediction": "A"}])},
    )
    assert "\ufffd]0;x\ufffd" in camebench("score", tmp_path / "run.jsonl", "--data", tmp_path / "traj-0").stderr


def test_a_log_gets_a_progress_line_only_when_there_is_news(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=itertools.count(step=10).__next__))
    with terminal.progress_line() as progress:
        for share in (0.5, 0.5, 0.501, 0.75):
            progress(share, "Judging")
    assert capsys.readouterr().err == " 50% Judging\n 75% Judging\n"


def rounded(summary, *keys):
    return [round(summary[key], 4) for key in keys]


def test_the_real_runs_give_their_figures(camebench, samples):
    figures = ("questions", "precision", "recall", "f1", "answer_turn_recall")
    trip, debate = (
        camebench("score", samples / "runs" / name, "--json") for name in ("stitch-traj-9", "stitch-traj-8")
    )
    assert rounded(trip["summary"], *figures, "correct") == [42, 0.7079, 0.7476, 0.7111, 0.5611, 24]
    assert [round(summary["f1"], 4) for summary in trip["by_type"].values()] == [0.5444, 0.7333, 0.93, 0.7]
    assert [sum(row["evidence"] == found for row in trip["questions"]) for found in ("none", "all")] == [10, 19]
    assert rounded(debate["summary"], *figures) == [6, 0.6778, 0.6639, 0.6435, 0.5635]
    for data in ("encoded_benchmark_codec", "samples"):
        for name, recall in (("bm25", 0.2241), ("minilm", 0.3171)):
            summary = camebench(
                "score", samples / f"runs/samples/{name}_flan_t5.jsonl", "--data", samples / data, "--json"
            )["summary"]
            assert rounded(summary, "graded", "answer_turn_recall") == [48, recall]
