import ast
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import camebench_core as api
from tests.support.builders import graded, jsonl
from tests.support.reviewing import review
from tests.support.studies import BENCHMARK, rows_of, write_study


@pytest.fixture
def benchmark(tmp_path):
    return api.load_benchmark(write_study(tmp_path, {"a.jsonl": "1100", "b.jsonl": "1110"}))


def test_the_example_runs_and_shows_its_results(tmp_path, monkeypatch):
    notebook = json.loads((Path(__file__).parents[1] / "examples/demo.ipynb").read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    names, shown = {}, []
    for cell in (each for each in notebook["cells"] if each["cell_type"] == "code"):
        *steps, last = ast.parse("".join(cell["source"])).body
        exec("\n".join(map(ast.unparse, steps)), names)
        shown.append(eval(ast.unparse(last), names))
    assert sum(isinstance(each, go.Figure) and len(each.data) > 0 for each in shown) == 4
    assert all("<table" in each._repr_html_() for each in shown[:-1] if not isinstance(each, go.Figure))


@pytest.mark.parametrize(
    "shaped",
    [
        list,
        iter,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).set_index("question_id"),
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
    ],
)
def test_rows_are_read_as_their_file_is(benchmark, tmp_path, shaped):
    turn = benchmark.turns()["id"][0]
    rows = [
        *rows_of("1100", turn_ids=[turn], context_tokens=7),
        {"trajectory": "traj-0", "question_id": "q5", "error": "timeout"},
    ]
    (tmp_path / "mine.jsonl").write_bytes(jsonl(rows))
    rows[0] |= {"turn_ids": np.array([turn]), "context_tokens": np.int64(7)}
    held, saved = (
        api.load_run(each, benchmark=benchmark, name="mine") for each in (shaped(rows), tmp_path / "mine.jsonl")
    )
    assert api.grade(held).to_dict() == api.grade(saved).to_dict()


def test_rows_that_can_be_read_two_ways_are_asked_about(benchmark):
    pairs = zip(rows_of("111100"), rows_of("100001"), strict=True)
    rows = [{"id": a["question_id"], "draft": a["prediction"], "final": b["prediction"]} for a, b in pairs]
    with pytest.raises(api.InputError, match="fields="):
        api.load_run(pd.DataFrame(rows), benchmark=benchmark)
    run = api.load_run(rows, benchmark=benchmark, fields={"prediction": "draft"})
    assert api.grade(run).to_dict()["summary"]["correct"] == 4


def test_questions_have_retrieval_cost_and_reviews(benchmark):
    rows = rows_of("10", turn_ids=[benchmark.turns()["id"][0]], context_tokens=7, latency=0.5)
    review(graded(rows, BENCHMARK), "q1", score=1, note="fine")
    row = api.grade(api.load_run(rows, benchmark=benchmark)).questions().iloc[1]
    assert list(row[["turn_ids", "context_tokens", "latency", "review_note"]]) == [rows[0]["turn_ids"], 7, 0.5, "fine"]


def test_the_table_is_the_commands(benchmark, camebench, tmp_path):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    runs = [api.load_run(path, benchmark=benchmark) for path in paths]
    table = api.table(*runs, baseline=runs[0], published=True)
    printed = camebench("table", *paths, "--data", tmp_path / "data", "--baseline", "a", "--published", "--json")
    for record in (own := table.to_dict(), printed):
        for row in record["rows"]:
            del row["settings"]
    assert own == printed
    assert list(table.rows()["f1"][:2]) == [0.75, 0.5]
    assert [trace.y for trace in table.figure().data[-2:]] == [(0.75,), (0.5,)]


def test_the_figure_divides_all_that_was_lost(demo_folder):
    benchmark = api.load_benchmark(demo_folder / "benchmark")
    grades = api.grade(api.load_run(demo_folder / "runs/bm25.jsonl", benchmark=benchmark))
    lost = sum(sum(trace.x) for trace in grades.figure().data if trace.type == "bar")
    assert lost == pytest.approx(1 - grades.to_dict()["summary"]["f1"])


def test_names_stay_text_in_a_notebook(benchmark):
    turn = benchmark.turns()["id"][0]
    run = api.load_run(rows_of("10", turn_ids=[turn], settings={"<i>": "<i>"}), benchmark=benchmark, name="<i>")
    for result in (run, api.grade(run), api.compare(run, run), api.advise(run), api.table(run)):
        assert "&lt;i&gt;" in result._repr_html_()
        assert "<i>" not in result._repr_html_()
    assert "<i>" not in str(api.table(run).figure().to_dict()) + str(api.grade(run).figure().to_dict())


def test_a_runs_name_gives_its_settings_as_on_the_command_line(demo_folder):
    benchmark, path = api.load_benchmark(demo_folder / "benchmark"), demo_folder / "runs/tracker.jsonl"
    runs = [api.load_run(path, benchmark=benchmark, name=f"tracker_seed{seed}") for seed in (1, 2)]
    (row,) = api.table(*runs, group="system").to_dict()["rows"]
    assert (row["settings"]["system"], row["runs"]) == ("tracker", 2)
    with pytest.raises(TypeError, match="load_benchmark"):
        api.load_run(path, benchmark="demo/benchmark")


def test_the_views_of_flows_that_an_error_offers_are_accepted(demo_folder):
    benchmark = api.load_benchmark(demo_folder / "benchmark")
    with pytest.raises(ValueError, match="view must be") as error:
        benchmark.flows("traj-0", view="other")
    offered = re.findall(r"'(\w+)'", str(error.value))
    assert [type(benchmark.flows("traj-0", view=view)) for view in offered] == [go.Figure] * 3
