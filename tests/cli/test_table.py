import csv
import io

import pytest

from camebench_core.experiments.grid import ScoredRun, ScoreGrid
from camebench_core.experiments.run_scores import scores_of
from camebench_core.experiments.table import Experiment
from camebench_core.export import experiments
from camebench_core.export.tables import as_csv
from tests.support.builders import ids, jsonl, trajectory_files, write
from tests.support.studies import evaluated, experiment, scored_run, write_study

RUNS = {
    "runs/notes_seed1.jsonl": "111111111100",
    "runs/notes_seed2.jsonl": "111111110000",
    "runs/graph_seed1.jsonl": "100000000000",
    "runs/graph_seed2.jsonl": "100000000000",
}
AWKWARD = ["my_run 50% & up", r"[x] #1 $a^b~ \input{y}", "=SUM(A1) <b>|*b*", "a--b ``é'' ?`"]


@pytest.fixture
def table(camebench, tmp_path):
    data = write_study(tmp_path, RUNS)
    return lambda *options, **more: camebench("table", tmp_path / "runs", "--data", data, *options, **more)


def test_the_json(table):
    record = table("--group", "system", "--baseline", "graph", "--json")
    assert {**record, "rows": 0} == {"grader": "fuzzy", "measure": "F1", "questions": 12, "problems": [], "rows": 0}
    notes, graph = record["rows"]
    assert notes == {
        "name": "notes",
        "settings": {"system": "notes"},
        "runs": 2,
        "f1": 0.75,
        "sd": pytest.approx(2**0.5 / 12),
        "interval": pytest.approx([0.2112, 1.0], abs=1e-4),
        "by": {"type_1": 0.75, "type_2": 0.75},
        "context_tokens": None,
        "difference": pytest.approx(8 / 12),
        "p_value": pytest.approx(0.0297, abs=1e-4),  # 2 / 512 by the questions alone
        "errors": 0,
        "estimated": False,
        "mark": None,
        "beside": {},
        "without_adversarial": None,
    }
    assert (graph["sd"], graph["difference"], graph["p_value"]) == (0, None, None)


def test_every_form_has_the_same_figures(table, tmp_path):
    options = ("--group", "system", "--baseline", tmp_path / "runs/graph_seed2.jsonl", "--by", "trajectory")
    for form in ((), ("--markdown",), ("--latex",)):
        printed = table(*options, *form).stdout
        assert [
            part for part in ("0.7500", "0.1179", "+0.6667", "0.030", "traj-0", "Holm") if part not in printed
        ] == []
    row = next(csv.DictReader(io.StringIO(table(*options, "--csv").stdout)))
    assert (row["system"], row["f1"], row["trajectory:traj-0"], row["standing"]) == ("notes", "0.75", "0.75", "best")


def test_mistakes_are_named(table):
    assert "They have " in table("--group", "model", status=1).stderr
    assert "“notes_seed1”" in table("--baseline", "nobody", status=1).stderr
    assert "not both" in table("--csv", "--latex", status=2).stderr


def test_runs_that_only_retrieve_are_ranked_by_recall(camebench, tmp_path):
    data = write_study(tmp_path, {"answering.jsonl": "1"})
    write(tmp_path, {f"r/{turn}.jsonl": jsonl([{"question_id": "q0", "turn_ids": ids(turn)}]) for turn in (1, 2)})
    record = camebench("table", tmp_path / "r", "--data", data, "--json")
    assert (record["measure"], [row["f1"] for row in record["rows"]]) == ("answer-turn recall", [1, 0])
    mixed = camebench("table", tmp_path / "r/1.jsonl", tmp_path / "answering.jsonl", "--data", data, status=1)
    assert "No question is graded in " in mixed.stderr


def test_a_run_that_saw_the_evidence_is_marked_in_every_form():
    table = experiment(scored_run("oracle", "1", saw_evidence=True), scored_run("mine", "0"))
    for form in (experiments.as_text, experiments.as_markdown, experiments.as_latex):
        assert "saw the evidence" in form(table)
    assert [row["saw_evidence"] for row in csv.DictReader(io.StringIO(experiments.as_csv(table)))] == ["True", "False"]
    assert experiments.experiment_record(table, [])["rows"][0]["settings"] == {"saw_evidence": True}


def test_names_and_settings_stay_text():
    table = experiment(*(scored_run(name, "1", **{"=k": 1, "f1": "mine"}) for name in AWKWARD))
    header, *rows = csv.reader(io.StringIO(experiments.as_csv(table)))
    assert (header[:5], rows[2][0]) == (["name", "'=k", "setting:f1", "runs", "f1"], "'" + AWKWARD[2])
    assert r"| =SUM\(A1\) \<b\>\|\*b\* ★ |" in experiments.as_markdown(table)
    assert r"my\_run 50\% \& up $\star$ &" in experiments.as_latex(table)
    assert r"\input" not in experiments.as_latex(table)


def test_published_figures_stand_apart_and_say_how_the_runs_differ(table):
    plain, record = (
        table("--baseline", "graph_seed1", "--json", *more) for more in (("--by", "scale"), ("--published",))
    )
    assert record["rows"] == plain["rows"]
    assert (len(record["published"]), record["published"][-1]["by"]["large"]) == (14, 0.592)
    said = " ".join(problem["message"] for problem in record["problems"])
    assert "only part of the benchmark: 12 questions against the published figures' 373 (12 of 144 small" in said
    assert "another grader than the published figures: the fuzzy grader" in said
    lines = table("--published", "--by", "stage", "--baseline", "graph_seed1", "--markdown").stdout.splitlines()
    header, stitch = (next(line for line in lines if word in line).split(" | ") for word in ("| Run", "STITCH"))
    assert [(title, cell) for title, cell in zip(header[1:-1], stitch[1:-1], strict=True) if cell] == [
        ("small", "0.844"),
        ("medium", "0.682"),
        ("large", "0.592"),
    ]
    assert list(csv.DictReader(io.StringIO(table("--published", "--csv").stdout)))[-1]["scale:small"] == "0.844"


def test_published_figures_are_not_set_beside_recall(camebench, demo_folder):
    options = ("--data", demo_folder / "benchmark", "--published", "--measure", "mrr")
    assert "F1 of answers" in camebench("table", demo_folder / "runs/bm25.jsonl", *options, status=1).stderr


@pytest.mark.parametrize("by", ["stage", "cause"])
def test_what_is_lost_and_the_score_sum_to_one(camebench, demo_folder, by):
    options = (demo_folder / "runs", "--data", demo_folder / "benchmark", "--by", by)
    rows = camebench("table", *options, "--json")["rows"]
    assert [row["f1"] + sum(row["by"].values()) for row in rows] == pytest.approx([1, 1, 1])
    header, _, best = (
        line.split(" | ") for line in camebench("table", *options, "--markdown").stdout.splitlines()[2:5]
    )
    lost = [float(cell) for title, cell in zip(header, best, strict=True) if title.startswith("Lost")]
    assert sum(lost) == pytest.approx(1 - rows[0]["f1"], abs=0.004)


def test_a_run_with_no_known_stage_does_not_lose_zero_to_each(camebench, tmp_path):
    row = {"id": "hotel", "prediction": "X"}
    write(tmp_path / "data", trajectory_files())
    write(tmp_path / "runs", {"a.jsonl": jsonl([row]), "b.jsonl": jsonl([row | {"turn_ids": ids(2)}])})
    command = ("table", tmp_path / "runs/a.jsonl", tmp_path / "runs/b.jsonl", "--data", tmp_path / "data")
    command += ("--by", "stage")
    assert [each["by"] for each in camebench(*command, "--json")["rows"]] == [
        {"unknown": 1},
        {"retrieval": 1, "unknown": 0},
    ]
    rows = csv.DictReader(io.StringIO(camebench(*command, "--csv").stdout))
    assert [each["stage:retrieval"] for each in rows] == ["", "1.0"]
    assert "| – | 1.000 |" in camebench(*command, "--markdown").stdout


def test_labels_and_digits(table):
    options = ("--group", "system", "--baseline", "graph", "--digits", "2", "--label", "system=notes=Ours (k=5)")
    assert "Ours (k=5) ★     2  0.75 ± 0.12" in table(*options).stdout
    assert "is none of the rows" in table("--label", "absent=x", status=1).stderr
    assert "NAME=TEXT" in table("--label", "graph", status=2).stderr


def test_no_rows_still_have_a_header():
    assert as_csv([], {"id": "q", "f1": 1}) == '"id","f1"\n'


def test_two_models_by_two_prompts(camebench, samples):
    record = camebench(
        "table", samples / "locomo/runs/full_context", "--data", samples / "locomo/locomo10.json", "--json"
    )
    assert (record["questions"], record["measure"]) == (1540, "accuracy")
    assert {row["name"]: round(row["f1"] * 1540) for row in record["rows"]} == {
        "gpt-4.1-mini-cot": 1427,
        "gpt-4.1-mini-memos": 1264,
        "gpt-4o-mini-cot": 1231,
        "gpt-4o-mini-memos": 1145,
    }


def test_a_run_counts_once_and_is_the_baseline_however_its_path_is_spelt(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ("--group", "system", "--json")
    again = table("runs/notes_seed1.jsonl", "--baseline", "runs/graph_seed1.jsonl", *options)
    assert again == table("--baseline", "graph", *options)


def test_every_export_warns_that_the_judges_may_differ():
    runs = [ScoredRun(name, name, {}, scores_of([evaluated("10", correct=True)])) for name in "ab"]
    for form in (experiments.as_markdown, experiments.as_latex):
        assert "the judges may differ" in form(Experiment(ScoreGrid(runs, "recorded")))
