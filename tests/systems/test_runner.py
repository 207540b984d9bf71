import json
import re
import subprocess
import sys
import textwrap
from collections import Counter

import pytest

from camebench_core.systems.selection import chosen_questions
from tests.support.builders import TRIP, ids, rows_in, write
from tests.support.servers import error

LAST_K = "def system(question, history, k=1, **more):\n    return [turn.id for turn in history[-k:]]\n"


def test_a_function_gets_its_settings_and_its_run_can_be_scored(run, camebench):
    rows = run(LAST_K, "--set", "k=2", "--set", "mode=fast", "--set", 'tags=["a"]', "--set", "budget=NaN").rows
    assert (len(rows), rows[0]["turn_ids"], rows[4]["turn_ids"]) == (8, ids(9, 10), ids(9, 10, prefix="trip-b"))
    own = {"k": 2, "mode": "fast", "tags": ["a"], "system.budget": "NaN"}
    assert rows[0]["settings"] == {"system": "mine.py:system", "budget": 4096, "budget_unit": "words", **own}
    record = camebench("score", "out.jsonl", "--data", "data", "--json")
    assert (record["summary"]["answer_turn_recall"], record["summary"]["graded"], record["problems"]) == (0.25, 0, [])
    assert record["summary"]["context_tokens"] == rows[0]["context_tokens"] > 0


def test_a_class_is_set_up_once_for_each_trajectory_and_may_come_from_a_module(run, folder):
    source = """
        class system:
            made = 0
            def __init__(self, history):
                self.number = system.made = system.made + 1
            def __call__(self, question):
                return [] if question.id == "plan" else [f"Memory {self.number} on {question.id}"]
    """
    write(folder, {"a_package/memory.py": textwrap.dedent(source).encode()})
    rows = run("a_package.memory:system").rows[:6]
    assert [row["memory_snippets"] for row in rows[2:]] == [
        ["Memory 1 on hotels"],
        [],
        ["Memory 2 on hotel"],
        ["Memory 2 on price"],
    ]
    assert not any("turn_ids" in row for row in rows)


def test_nothing_but_id_role_content_and_time_can_be_reached(run, folder):
    item = {
        "question_id": "q1_abs",
        "question_type": "multi-session",
        "question": "Which kite?",
        "answer": "the gold",
        "question_date": "2023/05/30 (Tue) 23:40",
        "haystack_dates": ["2023/05/01 (Mon) 10:00"],
        "haystack_session_ids": ["answer_1"],
        "haystack_sessions": [[{"role": "user", "content": "Hello", "has_answer": True}]],
    }
    source = """
        import gc
        def system(question, history):
            held = [each for each in gc.get_referents(question, *history) if not isinstance(each, type)]
            return sorted(f"got {each}" for each in held if each != question.history_id)
    """
    (row,) = run(source, data=write(folder, {"items.json": json.dumps([item]).encode()}) / "items.json").rows
    reached = {"q1", "Which kite?", "2023-05-30 23:40:00", "S1:1", "user", "Hello", "2023-05-01 10:00:00", "1"}
    assert {text.removeprefix("got ") for text in row["memory_snippets"]} == reached


def test_an_exception_is_that_questions_error_and_only_the_first_traceback_shows(run):
    source = "def system(question, history):\n    return [history[{'price': 99}.get(question.id, 0)].id]\n"
    result = run(source)
    assert [row.get("error") for row in result.rows] == [None, "IndexError: list index out of range", None, None] * 2
    assert (result.stderr.count("Traceback"), result.stderr.count('File "'), 'mine.py", line 2' in result.stderr) == (
        1,
        1,
        True,
    )
    refused = run(source.replace("99", "5"), status=1)
    assert ("was edited" in refused.stderr, refused.rows) == (True, result.rows)
    assert [row["turn_ids"] for row in run(source.replace("99", "5"), "--overwrite").rows[:3]] == [
        ids(1),
        ids(6),
        ids(1),
    ]


def test_a_file_of_nothing_but_failures_is_started_afresh_after_any_change(run):
    run("def system(question, history, key): 1 / 0", "--set", "key=wrong", status=1)
    assert [row["turn_ids"] for row in run(LAST_K, "--trajectory", "traj-0").rows] == [ids(10)] * 4


def test_an_edit_to_a_file_that_the_system_imports_even_late_is_noticed(run, folder, monkeypatch):
    source = """
        import importlib
        def system(question, history):
            return [history[importlib.import_module("late_helper").PLACE].id]
    """
    (folder / "late_helper.py").write_text("PLACE = 0")
    run(source, "--limit", "2")
    before = run(source, "--limit", "3").rows
    monkeypatch.delitem(sys.modules, "late_helper")
    (folder / "late_helper.py").write_text("PLACE = 1")
    refused = run(source, status=1)
    assert ("late_helper.py was edited" in refused.stderr, refused.rows) == (True, before)
    assert run(source, "--overwrite").rows[0]["turn_ids"] == ids(2)


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("def system(question, history): raise SystemExit('No')", 10),
        ("class system:\n    def __init__(self, history): 1 / 0\n    def __call__(self, question): ...", 48),
    ],
)
def test_a_system_that_fails_on_everything_stops_early(run, demo_folder, source, rows):
    result = run(source, data=demo_folder / "benchmark", status=1)
    assert (len(result.rows), "failed on every question" in result.stderr) == (rows, True)


@pytest.mark.parametrize(
    ("returned", "said"),
    [
        ("None", "returned None"),
        ("history[0].id", "type str"),
        ("history[:2]", "holds a value of type Turn"),
        ("[0, 1]", "type int"),
        ("['0', '1']", "look like positions"),
        ("{'turn_ids': []}", "type dict"),
        ("[history[0].id, 'a note']", "'a note' as a turn id"),
        ("[{'score': 1}]", "neither a text nor a turn_id"),
        ("[{'text': 'A', 'turn_id': 7}]", "'7' as a turn id"),
        ("{'answer': None}", "an answer that is None"),
        ("[history[0].id + '00']", "which no turn of traj-0 has"),
    ],
)
def test_a_wrong_return_value_is_told_what_was_expected(run, returned, said):
    stderr = run(f"def system(question, history): return {returned}", status=1).stderr
    assert (said in stderr, "Expected a list of turn ids" in stderr, "Traceback" in stderr) == (True, True, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["bm52"], "FILE.py:NAME"),
        (["absent.py:system"], "no such file"),
        (["absent_module:system"], "No module named"),
        (["def system(:"], "SyntaxError"),
        (["def systems(question, history): ..."], "It has systems"),
        (["def system(question, history): ...", "--set", "k=1"], "unexpected keyword argument 'k'"),
        (["class system:\n    def __init__(self, history): ..."], "needs a method __call__"),
        (["bm25", "--set", "k=0"], "whole number"),
        (["oracle", "--set", "k=3"], "no setting k"),
        (["bm25", "--trajectory", "traj-7"], "It has traj-0, traj-1"),
    ],
)
def test_what_cannot_run_says_why_and_writes_nothing(run, arguments, said):
    result = run(*arguments, status=1)
    assert (said in result.stderr, result.rows) == (True, None)


@pytest.mark.parametrize("ending", ["os._exit(9)", "raise KeyboardInterrupt"])
def test_after_a_kill_or_an_interrupt_the_same_command_resumes(folder, ending):
    source = f"""
        import os
        def system(question, history):
            with open("calls", "a") as calls:
                calls.write("x")
            if os.path.getsize("calls") == 4:
                {ending}
            return [history[0].id]
    """
    (folder / "mine.py").write_text(textwrap.dedent(source))
    command = [sys.executable, "-m", "camebench_core", "run", "mine.py:system", "--data", "data", "--out", "out.jsonl"]
    assert subprocess.run(command, capture_output=True).returncode != 0
    assert len(rows_in(folder / "out.jsonl")) == 3
    with (folder / "out.jsonl").open("ab") as file:
        file.write(b'{"trajectory":"traj-0","quest')
    subprocess.run(command, check=True, capture_output=True)
    assert (len(rows_in(folder / "out.jsonl")), (folder / "calls").stat().st_size) == (8, 9)


@pytest.mark.parametrize(
    ("arguments", "data", "said"),
    [
        ([LAST_K, "--set", "k=2"], "data", "k was not set and is now 2"),
        ([LAST_K, "--budget", "9"], "data", "budget was 4096 and is now 9"),
        ([LAST_K, "--reader", "small"], "data", "reader was not set"),
        ([LAST_K.replace("k=1", "k=3")], "data", "earlier version"),
        (["bm25"], "data", "other settings"),
        ([LAST_K], "data/traj-0", "other data"),
    ],
)
def test_the_file_of_another_run_is_left_untouched(run, reader, arguments, data, said):
    before = run(LAST_K, "--limit", "2").rows
    result = run(*arguments, data=data, status=1)
    assert (said in result.stderr, result.rows) == (True, before)


@pytest.mark.parametrize("content", [b'{"trajectory":"traj-0","question_id":"hotel"}', b"My notes\n", b"\xff\xfe"])
@pytest.mark.parametrize("options", [(), ("--overwrite",)])
def test_a_file_that_we_did_not_write_is_left_untouched(run, camebench, folder, content, options):
    (folder / "out.jsonl").write_bytes(content)
    assert (
        "left untouched" in camebench("run", "bm25", "--data", "data", "--out", "out.jsonl", *options, status=1).stderr
    )
    assert (folder / "out.jsonl").read_bytes() == content


def test_a_file_is_written_by_one_command_at_a_time_whatever_their_temporary_folders(run, folder):
    source = """
        import os, subprocess, sys
        def system(question, history):
            command = [sys.executable, "-m", "camebench_core", "run", "bm25", "--data", "data", "--out", "out.jsonl"]
            return [subprocess.run(command, env=os.environ | {"TMPDIR": "data"}, capture_output=True, text=True).stderr]
    """
    assert "being written by another command" in run(source, "--limit", "1").rows[0]["memory_snippets"][0]
    assert list(folder.glob(".*")) == []


def test_a_part_of_a_run_can_be_widened_and_ends_in_the_benchmarks_order(run):
    part = run("bm25", "--trajectory", "traj-1", "--limit", "3").rows
    assert [row for row in run("bm25").rows[4:] if row in part] == part


def test_a_limit_is_a_nested_spread_over_types_and_trajectories(locomo, run, samples):
    narrow, wide = (chosen_questions(locomo, (), limit) for limit in (10, 50))
    assert (set(narrow) < set(wide), len({key.trajectory for key in narrow})) == (True, 10)
    everything = Counter(question.type for each in locomo.trajectories.values() for question in each.questions)
    taken = Counter(locomo.trajectories[key.trajectory].question[key.id].type for key in wide)
    assert all(abs(taken[kind] - 50 * count / 1986) < 1 for kind, count in everything.items())
    assert "50 of 1,986" in run("oracle", "--limit", "50", data=samples / "locomo/locomo10.json").stderr


def test_the_budget_cuts_by_rank_and_the_row_is_what_the_reader_saw(run, reader):
    source = "def system(question, history): return [history[n].id for n in (7, 0, 3, 1)]"
    row = run(source, "--budget", "32", "--reader", "small", "--workers", "1").rows[0]
    assert row["cut_turn_ids"] == ids(4, 2)
    assert (row["turn_ids"], row["prediction"], row["context_tokens"]) == (ids(8, 1), "Elm Court Hotel", 26)
    context = reader.requests[0]["messages"][1]["content"]
    assert sorted((turn[4] for turn in TRIP if turn[4] in context), key=context.index) == [TRIP[0][4], TRIP[7][4]]
    assert "response_format" not in reader.requests[0]


def test_the_default_budget_counts_words_and_only_full_context_escapes_it(run, demo_folder, reader):
    options = {"data": demo_folder / "benchmark"}
    (cut,) = run(LAST_K, "--set", "k=999", "--limit", "1", "--reader", "small", **options).rows
    words = len(reader.requests[0]["messages"][1]["content"].rpartition("Question:")[0].split()[1:])
    (whole,) = run("full-context", "--limit", "1", out="whole.jsonl", **options).rows
    (latest,) = run("full-context", "--limit", "1", "--budget", "500", out="latest.jsonl", **options).rows
    assert (3950 < words <= 4096, whole["context_tokens"] > 2 * cut["context_tokens"]) == (True, True)
    assert latest["turn_ids"][0] == whole["turn_ids"][-1]


def test_the_oracle_brings_the_turn_that_states_the_gold_and_is_marked(run):
    row = run("oracle").rows[1]
    assert (row["turn_ids"], row["saw_evidence"]) == (ids(3, 4), True)


@pytest.mark.parametrize(
    "data", ["encoded_benchmark_codec", "locomo/locomo10.json", "longmemeval/longmemeval_sample.json"]
)
def test_the_built_in_systems_are_floor_and_ceiling_on_each_benchmark(run, camebench, samples, data):
    recalls = []
    for system in ("bm25", "hybrid", "oracle", "full-context"):
        run(system, "--limit", "30", data=samples / data, out=f"{system}.jsonl")
        record = camebench("score", f"{system}.jsonl", "--data", samples / data, "--json")
        recalls.append(record["summary"]["answer_turn_recall"])
    assert 0 < min(recalls[:2]) <= recalls[2] == recalls[3] == 1


def test_the_cost_is_told_first_and_no_reply_is_paid_for_twice(run, reader):
    result = run("oracle", "--reader", "small")
    assert re.search(rf"4 requests will go to 127.0.0.1:{reader.server_port}, with about \d{{3}} tokens", result.stderr)
    assert [row["prediction"] for row in run("oracle", "--reader", "small", out="again.jsonl").rows] == [
        row["prediction"] for row in result.rows
    ]
    assert len(reader.requests) == 4  # the two trajectories read alike


def test_the_reader_never_gets_the_gold(run, reader):
    run("def system(question, history): return []", "--reader", "small", "--limit", "1")
    assert "Elm Court" not in json.dumps(reader.requests)


def test_retrieval_outlasts_a_mistyped_reader_and_failed_replies_are_retried(run, reader):
    fair, reader.behave = reader.behave, lambda request: error(404, "No such model")
    retrieved = run("bm25", "--reader", "smal", status=1).rows
    reader.behave = lambda request: error(500, "Crashed") if "price" in str(request["messages"]) else fair(request)
    assert "HTTP 500" in run("bm25", "--reader", "small").rows[1]["error"]
    reader.behave = fair
    rows = run("bm25", "--reader", "small").rows
    assert [(row["latency"], True, None) for row in retrieved] == [
        (row["latency"], "prediction" in row, row.get("error")) for row in rows
    ]
