"""The commands, options, JSON keys and system contract that release 1.1 added to those of 1.0."""

import csv
import io
import json
import shutil

import pytest

from camebench_core import grade, load_benchmark, load_run
from tests.release.released import DATA, FILES, NEWER, OLDER, lost_keys
from tests.support.servers import reader_server

OPTIONS = {
    "score": ("--markdown", "--min-score=0.5", "--require-complete"),
    "compare": ("--markdown", "--fail-if-worse", "--require-complete"),
    "table": (
        *("--data=x", "--grader=auto", "--model=x", "--field=f1=x", "--group=k", "--baseline=x"),
        *("--by=type", "--by=scale", "--by=domain", "--by=trajectory", "--csv", "--markdown", "--latex"),
    ),
    "run": ("--data=x", "--out=x", "--set=k=1", "--reader=x", "--budget=9", "--trajectory=x", "--limit=1"),
    "answer": ("--data=x", "--reader=x", "--out=x", "--add-evidence", "--budget=9"),
    "reviews export": ("--out=x",),
    "reviews import": (),
    "fetch": ("--out-dir=x",),
    "decode": ("--encoded-dir=x", "--out-dir=x", "--no-strict"),
    "encode": ("--raw-dir=x", "--out-dir=x"),
    "demo": ("--out-dir=x",),
}
SCORE_JSON = {
    "other_figures": {},
    "saw_evidence": None,
    "summary": dict.fromkeys(("context_tokens", "context_tokens_estimated")),
    "questions": [dict.fromkeys(("basis", "session_recall", "estimated_turn_recall", "citation_doubted"))],
}
_ROW = ("name", "settings", "runs", "f1", "sd", "interval", "by", "context_tokens", "difference", "p_value")
TABLE_JSON = dict.fromkeys(("grader", "measure", "questions", "problems")) | {"rows": [dict.fromkeys(_ROW)]}
SYSTEMS = """
from datetime import datetime

def retrieve(question, history, k=10, word="", api_key=""):
    assert question.id and question.content and question.time is None
    assert all(turn.role and isinstance(turn.time, datetime | None) for turn in history)
    return [turn.id for turn in history if word in turn.content][:k]

class Memory:
    def __init__(self, history, speaker="user"):
        self.notes = [turn.content for turn in history if turn.role == speaker]

    def __call__(self, question):
        if "Birch" in question.content:
            raise RuntimeError("no birches")
        return self.notes[:2]
"""


def rows_of(path):
    return {row["question_id"]: row for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())}


@pytest.fixture
def run(camebench, tmp_path):
    (tmp_path / "mine.py").write_text(SYSTEMS)

    def run(system, *options, out="run.jsonl"):
        name = f"{tmp_path}/mine.py{system}" if system.startswith(":") else system
        camebench("run", name, "--data", DATA, "--out", tmp_path / out, *options)
        return rows_of(tmp_path / out)

    return run


@pytest.mark.parametrize("command", OPTIONS)
def test_each_command_takes_its_options(camebench, command):
    for option in OPTIONS[command]:
        camebench(*command.split(), option, "--help")
    camebench(*command.split(), "--no-such-option", "--help", status=2)


def test_score_json_in_the_command_and_in_python(camebench):
    assert lost_keys(SCORE_JSON, camebench("score", NEWER, "--data", DATA, "--json")) == []
    assert lost_keys(SCORE_JSON, grade(load_run(NEWER, benchmark=load_benchmark(DATA))).to_dict()) == []


def test_the_table_and_its_exports(camebench):
    table = ("table", OLDER, NEWER, "--data", DATA, "--baseline", "older", "--by", "type")
    record = camebench(*table, "--json")
    assert lost_keys(TABLE_JSON, record) == []
    older, newer = record["rows"]
    assert (record["questions"], older["name"], older["by"]["type_1"], older["p_value"]) == (8, "older", 1, None)
    assert (older["f1"], newer["f1"], newer["difference"]) == pytest.approx((17 / 24, 14 / 24, -3 / 24))
    assert len(list(csv.DictReader(io.StringIO(camebench(*table, "--csv").stdout)))) == 2
    assert "| older" in camebench(*table, "--markdown").stdout.replace("*", "")
    assert r"\toprule" in camebench(*table, "--latex").stdout


def test_the_table_averages_repeats(camebench, tmp_path):
    for seed, source in enumerate((OLDER, NEWER)):
        rows = ({**row, "settings": {"system": "mine", "seed": seed}} for row in rows_of(source).values())
        (tmp_path / f"{source.stem}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [row] = camebench("table", tmp_path, "--data", DATA, "--group", "system", "--json")["rows"]
    assert (row["runs"], row["f1"], row["sd"]) == pytest.approx((2, 31 / 48, 3 / 24 / 2**0.5))


def test_a_gate_that_fails_exits_with_3(camebench, tmp_path):
    (tmp_path / "short.jsonl").write_text(OLDER.read_text().splitlines()[0])
    for status, arguments in (
        (0, ("score", OLDER, "--min-score", 0.7, "--require-complete")),
        (3, ("score", OLDER, "--min-score", 0.71)),
        (3, ("score", tmp_path / "short.jsonl", "--require-complete")),
        (0, ("compare", OLDER, NEWER, "--fail-if-worse", "--require-complete")),
        (3, ("compare", OLDER, tmp_path / "short.jsonl", "--fail-if-worse")),
    ):
        printed = camebench(*arguments, "--data", DATA, "--markdown", status=status).stdout
        assert "|" in printed
        assert "Which hotel" not in printed


def test_a_function_is_a_system(run):
    row = run(":retrieve", "--set", "k=2", "--set", "word=stay", "--set", "api_key=sk-invented")["hotel"]
    assert (row["trajectory"], row["turn_ids"]) == ("traj-0", ["tour-g-turn-1", "tour-g-turn-2"])
    assert {"context_tokens", "latency", "origin"} <= row.keys()
    assert (row["settings"]["k"], row["settings"]["word"], "system" in row["settings"]) == (2, "stay", True)
    assert "sk-invented" not in json.dumps(row)


def test_a_class_is_a_system_and_an_exception_fails_one_question(run):
    rows = run(":Memory", "--set", "speaker=travel_agent", "--trajectory", "traj-0")
    assert (len(rows), len(rows["hotel"]["memory_snippets"])) == (7, 2)
    assert "$1,250.00" in rows["hotel"]["memory_snippets"][0]
    assert "no birches" in rows["inn"]["error"]


def test_the_built_in_systems(run):
    assert len(run("bm25", "--set", "k=3", out="bm25.jsonl")["hotel"]["turn_ids"]) == 3
    assert len(run("full-context", out="all.jsonl")["hotel"]["turn_ids"]) == 60
    assert 0 < len(run("full-context", "--budget", 100, out="cut.jsonl")["hotel"]["turn_ids"]) < 60
    assert run("oracle", out="oracle.jsonl")["hotel"]["saw_evidence"] is True


def test_a_run_resumes_with_a_wider_limit_and_leaves_other_files_alone(run, camebench, tmp_path):
    first, wider = run("bm25", "--limit", 2), run("bm25")
    assert (len(first), len(wider)) == (2, 8)
    assert all(wider[name] == row for name, row in first.items())
    foreign = shutil.copy(OLDER, tmp_path)
    camebench("run", "bm25", "--data", DATA, "--out", foreign, status=1)
    assert (tmp_path / OLDER.name).read_bytes() == OLDER.read_bytes()


def test_the_reader_answers_from_what_was_retrieved(run, camebench, tmp_path, monkeypatch):
    with reader_server("Larch Gate Hotel") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        assert run("oracle", "--reader", "stand-in")["last"]["prediction"] == "Larch Gate Hotel"
        for options, answer in (((), "I don't know"), (("--add-evidence",), "Larch Gate Hotel")):
            out = tmp_path / f"answers-{len(options)}.jsonl"
            camebench("answer", FILES / "1.1/terse.jsonl", "--data", DATA, "--reader", "m", "--out", out, *options)
            row = rows_of(out)["last"]
            assert (row["prediction"], row.get("saw_evidence", False)) == (answer, bool(options))
