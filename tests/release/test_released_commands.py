"""The commands, options, exit statuses, JSON keys and CSV columns of release 1.0."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.release.released import (
    COMPARE_JSON,
    CSV_COLUMNS,
    DATA,
    HARNESS,
    INSPECT_JSON,
    NEWER,
    OLDER,
    SCORE_JSON,
    among,
    lost_keys,
)
from tests.support.servers import hub_server, judge_server
from tests.support.studies import unpacked

GRADING = ("--data", "--grader", "--model", "--field")
OPTIONS = {
    "serve": ("--data", "--run", "--host", "--port", "--no-browser"),
    "fetch": ("--out_dir",),
    "decode": ("--encoded_dir", "--out_dir", "--no_strict"),
    "encode": ("--raw_dir", "--out_dir"),
    "inspect": ("--data", "--json"),
    "demo": ("--out_dir", "--size", "--times", "--seed"),
    "score": (*GRADING, "--json", "--csv"),
    "compare": (*GRADING, "--json"),
    "report": (*GRADING, "--out"),
}
FLAGS = ("--no-browser", "--no_strict", "--json", "--csv")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def question(record, question_id):
    return next(row for row in record["questions"] if row["id"] == question_id)


@pytest.fixture
def score_row(camebench, tmp_path):
    """Scores a run of one row, with each of its fields named by --field, and returns the question's record."""

    def score(*options, **roles):
        row = {f"column_{letter}": value for letter, value in zip("abcdefgh", roles.values(), strict=False)}
        (tmp_path / "row.json").write_text(json.dumps([row]))
        fields = [part for role, name in zip(roles, row, strict=True) for part in ("--field", f"{role}={name}")]
        record = camebench("score", tmp_path / "row.json", *fields, *options, "--json")
        [answered] = [each for each in record["questions"] if each["status"] != "missing"]
        return answered

    return score


@pytest.mark.parametrize("command", OPTIONS)
def test_each_command_takes_its_options(camebench, command):
    assert re.search(rf"\b{command}\b", camebench("--help").stdout)
    values = {"--port": 8600, "--size": "benchmark", "--times": 2, "--seed": 1, "--grader": "auto", "--field": "f1=x"}
    for option in OPTIONS[command]:
        # The options are parsed before the help is printed, and an unknown one ends with status 2.
        arguments = [option] if option in FLAGS else [option, values.get(option, "x")]
        if option != "--json":  # the fixture would parse the help; other tests use this one
            camebench(command, *arguments, "--help")
    camebench(command, "--no-such-option", "-h", status=2)
    camebench(command, "-h")


def test_the_package_runs_as_a_module():
    command = [sys.executable, "-m", "camebench_core", "inspect", "--data", DATA, "--json"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["trajectories"]


def test_unusable_input_exits_with_1(camebench, tmp_path):
    absent, out = tmp_path / "absent", tmp_path / "out"
    (tmp_path / "empty.jsonl").touch()
    for arguments in (
        ("--data", absent),
        ("serve", "--data", absent),
        ("serve", "--data", DATA, "--run", absent),
        ("inspect", "--data", absent),
        ("encode", "--raw_dir", absent, "--out_dir", out),
        ("decode", "--encoded_dir", absent, "--out_dir", out),
        ("score", absent),
        ("score", tmp_path / "empty.jsonl", "--data", DATA),
        ("score", OLDER, "--data", DATA, "--grader", "recorded"),
        ("compare", OLDER, absent, "--data", DATA),
        ("report", absent, "--out", out),
    ):
        result = camebench(*arguments, status=1)
        assert (result.stdout, bool(result.stderr)) == ("", True), arguments


def test_wrong_usage_exits_with_2(camebench, tmp_path):
    run = shutil.copy(OLDER, tmp_path)
    for arguments in (
        ("frobnicate",),
        ("serve", "--port", 0),
        ("inspect",),
        ("encode",),
        ("decode",),
        ("demo",),
        ("demo", "--out_dir", tmp_path, "--size", "enormous"),
        ("score",),
        ("score", run, "--json", "--csv"),
        ("score", run, "--grader", "oracle-of-delphi"),
        ("score", run, "--field", "colour=x"),
        ("compare", run),
        ("report", run),
        ("report", run, "--out", run),
    ):
        assert camebench(*arguments, status=2).stdout == "", arguments


def test_inspect_json(camebench, tmp_path):
    data = shutil.copytree(DATA, tmp_path / "data")
    with (data / "traj-1/turns.jsonl").open("a") as turns:
        turns.write('{"id": "cut off')
    record = camebench("inspect", "--data", data, "--json")
    assert lost_keys(INSPECT_JSON, record) == []
    sizes = [(each["id"], each["turns"], each["questions"]) for each in record["trajectories"]]
    assert sizes == [("traj-0", 60, 7), ("traj-1", 3, 1)]
    assert "traj-1" in camebench("inspect", "--data", DATA).stdout


def test_data_can_be_named_file_by_file(camebench):
    files = ("--data", DATA / "traj-1/turns.jsonl", "--data", DATA / "traj-1/questions.jsonl")
    assert [each["turns"] for each in camebench("inspect", *files, "--json")["trajectories"]] == [3]


def test_score_json(camebench, home):
    record = camebench("score", NEWER, "--data", DATA, "--json")
    assert lost_keys(SCORE_JSON, record) == []
    assert (record["run"], record["grader"], record["measure"]) == ("newer", "fuzzy", "F1")
    statuses = [question(record, name)["status"] for name in ("price", "hotels", "hotel", "inn")]
    assert statuses == ["correct", "partial", "wrong", "abstained"]
    assert [question(record, name)["evidence"] for name in ("price", "hotels", "hotel")] == ["all", "some", "none"]
    assert "warning" in [problem["level"] for problem in record["problems"]]
    assert not home.exists()


def test_score_csv(camebench):
    rows = csv.DictReader(io.StringIO(camebench("score", NEWER, "--data", DATA, "--csv").stdout))
    assert among(rows.fieldnames, CSV_COLUMNS) == CSV_COLUMNS
    by_id = {row["id"]: row for row in rows}
    assert len(by_id) == 8
    assert (by_id["hotels"]["gold_items"], float(by_id["hotels"]["recall"])) == ("Elm Court Hotel; Café Río Lodge", 0.5)


def test_compare_json(camebench):
    record = camebench("compare", OLDER, NEWER, "--data", DATA, "--grader", "fuzzy", "--json")
    assert lost_keys(COMPARE_JSON, record) == []
    assert [record[key] for key in ("baseline", "run", "wins", "ties", "losses")] == ["older", "newer", 2, 3, 3]
    assert record["difference"] == pytest.approx(record["run_f1"] - record["baseline_f1"])
    assert "newer" in camebench("compare", OLDER, NEWER, "--data", DATA).stdout


def test_several_paths_are_one_run_with_its_recorded_scores(camebench):
    for paths in ([HARNESS], sorted(HARNESS.rglob("*.json"))):
        record = camebench("score", *paths, "--json")
        assert (record["grader"], record["summary"]["f1"]) == ("recorded", pytest.approx(2 / 3))
    assert "0.6667" in camebench("score", HARNESS, "--grader", "recorded").stdout


def test_the_last_row_of_a_repeated_id_wins(camebench, tmp_path):
    rows = [{"question_id": "creek", "prediction": name} for name in ("Mossy Mill Hotel", "Otter Creek Inn")]
    (tmp_path / "twice.jsonl").write_text("\n".join(map(json.dumps, rows)))
    record = camebench("score", tmp_path / "twice.jsonl", "--data", DATA, "--json")
    assert question(record, "creek")["prediction"] == "Otter Creek Inn"


def test_report_writes_a_page(camebench, tmp_path):
    camebench("report", NEWER, "--data", DATA, "--grader", "fuzzy", "--out", tmp_path / "report.html")
    assert "Which hotel was chosen for day 1?" in unpacked((tmp_path / "report.html").read_text(encoding="utf-8"))


def test_the_judge_is_chosen_by_option_and_environment(camebench, monkeypatch, home):
    with judge_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "invented-key")
        for options, model in (((), "gpt-4.1-mini"), (("--model", "other-judge"), "other-judge")):
            server.requests.clear()
            assert camebench("score", OLDER, "--data", DATA, "--grader", "llm", *options, "--json")["grader"] == "llm"
            assert {(each["model"], each["authorization"]) for each in server.requests} == {
                (model, "Bearer invented-key")
            }
    assert (home / "workspace.sqlite").exists()


def test_the_roles_of_an_answer(score_row):
    row = score_row(
        *("--data", DATA),
        trajectory="traj-0",
        question_id="last",
        prediction="Birch Bay Inn",
        turn_ids=["tour-g-turn-11"],
        memory_snippets=["The user reserved Larch Gate Hotel."],
        reasoning="It was cheap.",
    )
    found = [row[key] for key in ("trajectory", "id", "prediction", "answer_turn_recall", "gold_seen")]
    assert found == ["traj-0", "last", "Birch Bay Inn", 0.5, True]
    asked = "Where do we sleep on the first night?"
    assert score_row("--data", DATA, question=asked, prediction="Otter Creek Inn")["id"] == "creek"
    assert score_row("--data", DATA, question_id="creek", prediction="", error="timed out")["status"] == "error"


def test_the_roles_of_gold_and_recorded_scores(score_row):
    answer = {"question_id": "q", "question": "Which bird?", "prediction": "a tern", "gold": "a heron"}
    row = score_row(**answer, type="birds", precision=0.25, recall=1, f1=0.4)
    assert [row[key] for key in ("gold", "type", "precision", "recall", "f1")] == ["a heron", "birds", 0.25, 1, 0.4]
    assert score_row(**answer, verdict=True)["status"] == "correct"


def test_a_field_can_be_nested_or_denied(camebench, tmp_path):
    row = {"question_id": "creek", "out": {"text": "Otter Creek Inn"}, "f1": 0.25}
    (tmp_path / "nested.jsonl").write_text(json.dumps(row) + "\n")
    fields = ("--field", "prediction=out.text", "--field", "f1=")
    assert camebench("score", tmp_path / "nested.jsonl", "--data", DATA, *fields, "--json")["summary"]["f1"] == 1


def test_encode_decode_and_fetch(camebench, tmp_path, monkeypatch):
    encoded = tmp_path / "hub/encoded_benchmark_codec"
    camebench("encode", "--raw_dir", DATA, "--out_dir", encoded)
    for name, options in (("strict", ()), ("lenient", ("--no_strict",))):
        camebench("decode", "--encoded_dir", encoded, "--out_dir", tmp_path / name, *options)
        assert contents(tmp_path / name) == contents(DATA)
    with hub_server(encoded.parent) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        folder = camebench("fetch", "--out_dir", tmp_path / "fetched").stdout.strip()
    assert len(camebench("inspect", "--data", folder, "--json")["trajectories"]) == 2


def test_demo_writes_its_benchmark_and_runs(camebench, tmp_path):
    camebench("demo", "--out_dir", tmp_path, "--size", "demo", "--times", 1, "--seed", 3)
    assert camebench("inspect", "--data", tmp_path / "benchmark", "--json")["synthetic"] is True
    assert {"bm25.jsonl", "tracker.jsonl"} <= contents(tmp_path / "runs").keys()
