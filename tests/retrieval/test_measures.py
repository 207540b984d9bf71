import json
import random
from pathlib import Path

import ir_measures
import pytest

import camebench_core
from camebench_core.results.evaluation import retrieval_of
from camebench_core.retrieval.measures import MEASURES
from tests.support.builders import ASKED, TRIP, benchmark_of, ids, jsonl, run_of, trajectory_files, write

CASES = Path(__file__).parents[1] / "cases"
LONG = ("--data", CASES / "benchmarks/longmemeval-long.json")


def value(rows, measure, k=None, data=None):
    return retrieval_of(run_of(rows, data or benchmark_of()), MEASURES[measure], k).summary.f1


@pytest.mark.parametrize("k", [1, 3, 10, 30])
def test_the_measures_agree_with_ir_measures(k):
    draw, script = random.Random(k), TRIP * 3
    asked = [(f"q{n}", 1, f"Which {n}?", "A", draw.sample(range(1, 31), draw.randint(1, 5))) for n in range(25)]
    ranked = {name: ids(*draw.sample(range(1, 31), draw.randint(1, 20))) for name, *_ in asked}
    qrels = {name: dict.fromkeys(ids(*cited), 1) for name, *_, cited in asked}
    scored = {name: {turn: 100.0 - rank for rank, turn in enumerate(turns)} for name, turns in ranked.items()}
    theirs = {"turn-recall": ir_measures.R @ k, "mrr": ir_measures.RR @ k, "ndcg": ir_measures.nDCG @ k}
    expected = ir_measures.calc_aggregate(theirs.values(), qrels, scored)
    data = benchmark_of(trajectory_files(script=script, asked=asked))
    rows = [{"question_id": name, "turn_ids": turns} for name, turns in ranked.items()]
    for name, measure in theirs.items():
        assert value(rows, name, k, data) == pytest.approx(expected[measure])
    whole = [each.value == 1 for each in ir_measures.iter_calc([ir_measures.R @ k], qrels, scored)]
    assert value(rows, "recall-all", k, data) == pytest.approx(sum(whole) / 25)


def test_the_turn_that_states_the_gold_counts_where_the_cited_one_does_not():
    rows = [{"question_id": "price", "turn_ids": ids(5, 4)}]
    found = {name: value(rows, name) for name in ("turn-recall", "supporting-recall", "gold-seen", "session-recall")}
    assert found == {"turn-recall": 0, "supporting-recall": 1, "gold-seen": 1, "session-recall": 1}
    assert [value(rows, name, 1) for name in found] == [0, 0, 0, 0]


def test_a_ranking_of_the_whole_history_counts_at_a_stated_k(camebench):
    log = CASES / "retrieval/whole-ranking.jsonl"
    record = camebench("table", log, *LONG, "--json")
    assert (record["measure"], record["rows"][0]["f1"]) == ("answer-turn recall@10", 0)
    assert [camebench("table", log, *LONG, "--k", k, "--json")["rows"][0]["f1"] for k in (50, 1000)] == [0, 1]
    run = camebench_core.load_run(log, benchmark=camebench_core.load_benchmark(LONG[1]))._run
    assert {len(each.turn_ids) for each in run.predictions.values()} == {10}  # which is what a reader is given


def test_abstention_questions_are_left_out_as_longmemeval_does(camebench):
    run = CASES / "retrieval/with-abstention.jsonl"
    for options, expected in (((), 0.5), (("--measure", "recall-all"), 1 / 3)):
        record = camebench("table", run, *LONG, *options, "--json")
        assert (record["questions"], record["rows"][0]["f1"]) == (3, pytest.approx(expected))
    assert camebench("score", run, *LONG, "--json")["other_figures"]["session_recall"] == 0.5
    camebench("score", run, *LONG, "--min-score", 0.5, "--require-complete")


@pytest.fixture
def study(tmp_path):
    """Writes runs that retrieve these turns for twelve copies of one question, and gives their paths and the data."""

    def written(question="hotel", **runs):
        _, *own = next(each for each in ASKED if each[0] == question)
        data = write(tmp_path / "data", trajectory_files(asked=[(f"q{n}", *own) for n in range(12)]))
        for name, fields in runs.items():
            write(tmp_path, {f"{name}.jsonl": jsonl([{"question_id": f"q{n}", **fields} for n in range(12)])})
        return *(tmp_path / f"{name}.jsonl" for name in runs), "--data", data

    return written


def test_a_run_without_answers_is_a_whole_run(camebench, study, tmp_path):
    half, whole, *data = study(half={"turn_ids": ids(1, 5)}, whole={"turn_ids": ids(1, 10)})
    assert camebench("score", half, *data).stdout.startswith("half: answer-turn recall, over 12 of 12 questions")
    record = camebench("score", half, *data, "--json")
    assert (record["summary"]["f1"], record["advice"]["value"]) == (None, 0.5)
    assert record["questions"][0]["missed_turn_ids"] == ids(10)
    by_measure = camebench("score", half, *data, "--measure", "turn-recall", "--json")
    assert (by_measure["summary"]["f1"], by_measure["stages"]) == (0.5, {"retrieval": {"failures": 12, "lost": 0.5}})
    compared = camebench("compare", half, whole, *data, "--json")
    assert (compared["difference"], compared["by_type"]["type_1"]["wins"]) == (0.5, 12)
    camebench("compare", whole, half, *data, "--fail-if-worse", status=3)
    camebench("score", half, *data, "--min-score", 0.6, status=3)
    benchmark = camebench_core.load_benchmark(data[1])
    runs = [camebench_core.load_run(path, benchmark=benchmark) for path in (half, whole)]
    assert camebench_core.compare(*runs).questions()["difference"].tolist() == [0.5] * 12


def test_a_run_that_lost_its_answers_passes_no_gate_on_its_retrieval(camebench, study):
    found = {"turn_ids": ids(1, 10)}
    answered, bare, down, *data = study(
        answered={**found, "prediction": "A"}, bare=found, down={**found, "error": "429"}
    )
    camebench("compare", answered, bare, *data, "--fail-if-worse", status=3)
    camebench("score", down, *data, "--min-score", 0.5, status=3)


def test_a_run_that_returned_everything_is_not_best(camebench, study):
    paths = study(all={"turn_ids": ids(*range(10, 0, -1))}, half={"turn_ids": ids(1)}, none={"turn_ids": ids(5)})
    printed = camebench("table", *paths).stdout
    assert "all (returned everything)" in printed
    assert "half is best" in printed
    assert "says nothing" in camebench("compare", paths[1], paths[0], *paths[3:], "--json")["verdict"]
    assert [row["f1"] for row in camebench("table", *paths, "--k", 1, "--json")["rows"]] == [0.5, 0.5, 0]


def test_no_run_is_better_where_cited_and_supporting_recall_disagree(camebench, study):
    paths = study("price", stating={"turn_ids": ids(4)}, cited={"turn_ids": ids(3)})
    assert camebench("compare", *paths, "--json")["verdict"].startswith("The measures disagree")
    printed = camebench("table", *paths, "--baseline", "stating").stdout
    assert ("The measures disagree" in printed, "★" in printed, "*" in printed) == (True, False, False)


def test_notes_join_a_table_exactly_by_their_ids_and_else_as_an_estimate(camebench, study):
    paths = study(
        by_id={"memory_snippets": [json.dumps({"text": "A hotel came up.", "turn_id": ids(1)[0]})]},
        by_words={"memory_snippets": [TRIP[0][-1], TRIP[9][-1]]},
    )
    rows = camebench("table", *paths, "--json")["rows"]
    assert [(row["name"], row["f1"], row["estimated"]) for row in rows] == [
        ("by_words", 1, True),
        ("by_id", 0.5, False),
    ]
    assert "≈1.0000" in camebench("table", *paths, "--markdown").stdout


def test_a_run_made_on_the_oracle_file_is_marked_and_never_ranked(camebench, tmp_path):
    items = json.loads(LONG[1].read_text())
    for item in items:
        kept = [name in item["answer_session_ids"] for name in item["haystack_session_ids"]]
        for key in ("haystack_session_ids", "haystack_dates", "haystack_sessions"):
            item[key] = [each for each, is_kept in zip(item[key], kept, strict=True) if is_kept]
    write(tmp_path, {"oracle.json": json.dumps(items).encode()})
    easy, hard = tmp_path / "easy.jsonl", tmp_path / "hard.jsonl"
    camebench("run", "bm25", "--data", tmp_path / "oracle.json", "--out", easy)
    camebench("run", "bm25", *LONG, "--out", hard)
    record = camebench("table", easy, hard, *LONG, "--json")
    assert [row["name"] for row in record["rows"]] == ["hard"]
    assert "another edition" in record["problems"][-1]["message"]
    for path, answer in ((easy, "a teal kayak"), (hard, "no")):
        path.write_bytes(jsonl({**json.loads(line), "prediction": answer} for line in path.read_text().splitlines()))
    printed = camebench("table", easy, hard, *LONG).stdout
    assert ("easy (made on other data)" in printed, "★" in printed) == (True, False)
    assert "(made on other data)" in camebench("score", easy, *LONG).stdout
    camebench("score", easy, *LONG, "--min-score", 0, status=3)
