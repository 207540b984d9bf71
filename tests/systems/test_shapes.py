"""Systems as they are really written: async, with add and search, with notes, and many calls at once."""

import asyncio
import csv
import json
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import camebench_core
from tests.support.builders import TRIP, ids, rows_in, write
from tests.support.servers import completion, error, judge_server, word_vectors

MEMORY = """
    import asyncio, json, os, sqlite3, threading, time
    def log(*event):
        with open("log", "a") as file:
            file.write(json.dumps(event) + "\\n")
    class system:
        def __init__(self, chunk=1):
            self.turns = []
            log("init", chunk)
        def add(self, turns):
            self.turns += turns
            log("add", [(turn.id, turn.session) for turn in turns], turns[0].history_id)
        def search(self, question, k=1):
            assert question.history_id == self.turns[0].history_id
            return [turn.id for turn in self.turns[:k]]
        def close(self):
            log("close")
"""
SEARCH = "return [turn.id for turn in self.turns[:k]]"


def as_async(source):
    for method in ("add", "search", "close"):
        source = source.replace(f"def {method}", f"async def {method}")
    return source


def events(folder, kind):
    return [event[1:] for event in rows_in(folder / "log") if event[0] == kind]


def untimed(rows):
    return [{key: value for key, value in row.items() if key not in ("latency", "ingestion_seconds")} for row in rows]


@pytest.mark.parametrize("source", [MEMORY, as_async(MEMORY)])
def test_add_stays_in_order_and_the_rows_are_the_same_with_any_number_of_workers(run, folder, source):
    one, many = (run(source, "--set", "k=10", "--workers", count, out=f"{count}.jsonl") for count in (1, 5))
    assert (one.rows[0]["turn_ids"], untimed(one.rows)) == (ids(*range(1, 11)), untimed(many.rows))
    assert one.rows[0]["ingestion_seconds"] == one.rows[3]["ingestion_seconds"] > 0
    assert ("20/20" in one.stderr, "8/8" in one.stderr, len(events(folder, "close"))) == (True, True, 4)
    assert len({history_id for _, history_id in events(folder, "add")}) == 4
    assert events(folder, "add")[0][0] == [[ids(1)[0], None]]


def test_sessions_are_added_whole(run, folder):
    said = {"speaker": "Ada", "text": "Hi"}
    sessions = {f"session_{number}": [{**said, "dia_id": f"D{number}:{n}"} for n in (1, 2)] for number in (1, 2)}
    questions = [{"question": "Who?", "answer": "Ada", "evidence": ["D1:1"], "category": 4}]
    write(folder, {"talk.json": json.dumps([{"sample_id": "c", "conversation": sessions, "qa": questions}]).encode()})
    run(MEMORY, data="talk.json")
    assert [turns for turns, _ in events(folder, "add")] == [[[f"D{n}:1", n], [f"D{n}:2", n]] for n in (1, 2)]


@pytest.mark.parametrize("wait", ["BARRIER.wait(20)", "await asyncio.to_thread(BARRIER.wait, 20)"])
def test_workers_call_at_once(run, wait):
    head = "import asyncio, threading\nBARRIER = threading.Barrier(4)\n" + "async " * ("await" in wait)
    rows = run(f"{head}def system(question, history):\n    {wait}\n    return []", "--workers", "4").rows
    assert [row.get("error") for row in rows] == [None] * 8


@pytest.mark.parametrize("shape", [str, as_async])
def test_one_worker_keeps_the_thread_of_the_import(run, shape):
    source = MEMORY.replace("def log", "DB = sqlite3.connect(':memory:')\n    def log").replace(
        SEARCH, "DB.execute('SELECT 1'); return []"
    )
    assert [row.get("error") for row in run(shape(source)).rows] == [None] * 8


@pytest.mark.parametrize("workers", [1, 3])
def test_an_async_class_is_made_in_the_loop_that_it_is_used_in(run, workers):
    source = as_async(MEMORY).replace('log("init", chunk)', "self.loop = asyncio.get_running_loop()")
    rows = run(source.replace(SEARCH, "return str(self.loop is asyncio.get_running_loop())"), "--workers", workers).rows
    assert {row["prediction"] for row in rows} == {"True"}


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(("shape", "hang"), [(str, "time.sleep(60)"), (as_async, "await asyncio.sleep(60)")])
def test_a_call_that_hangs_is_its_questions_error(run, folder, workers, shape, hang):
    source = shape(MEMORY).replace(SEARCH, f"if question.id == 'price': {hang}\n            {SEARCH}")
    rows = run(source, "--timeout", "0.5", "--workers", workers, "--trajectory", "traj-0").rows
    assert ["within 0.5 seconds" in row.get("error", "") for row in rows] == [False, True, False, False]
    assert len(events(folder, "close")) == 1


@pytest.mark.parametrize("broken", ["self.turns += turns", SEARCH])
def test_close_is_called_after_a_failure(run, folder, broken):
    run(MEMORY.replace(broken, "1 / 0"), status=1)
    assert len(events(folder, "close")) == len(events(folder, "init")) == 2


def test_a_close_that_fails_loses_nothing(run):
    result = run(MEMORY.replace('log("close")', "1 / 0"))
    assert ("close() failed" in result.stderr, [row.get("error") for row in result.rows]) == (True, [None] * 8)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupt_among_workers_closes_every_memory_and_the_run_resumes(folder):
    stop = "if question.id == 'plan' and not os.path.exists('go'): os.kill(os.getpid(), 2); time.sleep(60)"
    (folder / "mine.py").write_text(textwrap.dedent(MEMORY.replace(SEARCH, f"{stop}\n            {SEARCH}")))
    command = [sys.executable, "-m", "camebench_core", "run", "mine.py:system", "--data=data", "--out=o", "--workers=3"]
    assert b"Nothing is lost" in subprocess.run(command, capture_output=True, timeout=50).stderr
    assert (len(events(folder, "close")), 0 < len(rows_in(folder / "o")) < 8) == (len(events(folder, "init")), True)
    (folder / "go").touch()
    subprocess.run(command, capture_output=True, check=True)
    assert len(rows_in(folder / "o")) == 8


def test_a_sweep_shares_the_ingestion_that_it_can_and_is_ready_for_table(run, camebench, folder):
    options = ("--set", "k=1", "--set", "k=10", "--set", "chunk=1", "--set", "chunk=2")
    run(MEMORY, *options, out="sweep")
    assert events(folder, "init") == [[1], [2], [1], [2]]
    assert len(rows_in(folder / "sweep/k=10,chunk=2.jsonl")[0]["turn_ids"]) == 10
    table = camebench("table", "sweep", "--data", "data", "--json")
    recalls = {(row["settings"]["k"], row["settings"]["chunk"]): row["f1"] for row in table["rows"]}
    assert (len(recalls), recalls[1, 1] < recalls[10, 1] == 1) == (4, True)
    run(MEMORY, *options, out="sweep")
    assert len(events(folder, "init")) == 4


def test_a_seed_that_the_system_does_not_take_is_the_readers(run, reader):
    run("bm25", "--set", "seed=1", "--set", "seed=2", "--reader", "small", "--limit", "1", out="seeds")
    assert [request["seed"] for request in reader.requests] == [1, 2]


def test_notes_keep_their_text_and_turns_and_lose_the_stores_bookkeeping(run, reader):
    source = """
        from datetime import datetime
        def system(question, history):
            own = {"id": question.history_id, "user_id": question.history_id, "created_at": datetime.now().isoformat()}
            about = {"turn_ids": [turn.id for turn in history[:2]], "created_at": "2023-05-08"}
            return {"results": [
                {"memory": "Elm Court Hotel", "score": 0.5, "metadata": {"turn_id": history[9].id}, **own},
                {"text": "Two hotels", **about},
            ]}
    """
    row = run(source, "--reader", "small").rows[0]
    assert (row["turn_ids"], row["prediction"]) == (ids(10, 1, 2), "Elm Court Hotel")
    assert list(map(json.loads, row["memory_snippets"])) == [
        {"text": "Elm Court Hotel", "turn_id": ids(10)[0], "score": 0.5},
        {"text": "Two hotels", "turn_ids": ids(1, 2), "created_at": "2023-05-08"},
    ]


@pytest.mark.parametrize(
    ("returned", "turn_ids"),
    [("'Elm Court Hotel'", None), ("{'answer': 'Elm Court Hotel', 'retrieved': [{'turn_id': history[0].id}]}", ids(1))],
)
def test_a_system_may_answer_by_itself(run, reader, camebench, returned, turn_ids):
    source = f"def system(question, history): return {returned}"
    run(source, "--reader", "small", "--limit", "2")
    row = run(source, "--reader", "small").rows[0]
    assert (row.get("turn_ids"), row["settings"], reader.requests) == (turn_ids, {"system": "mine.py:system"}, [])
    assert camebench("score", "out.jsonl", "--data", "data", "--json")["questions"][0]["f1"] == 1


@pytest.mark.parametrize(("stored", "stage"), [("self.turns[1:4]", "memory"), ("self.turns", "retrieval")])
def test_the_store_tells_never_stored_from_not_retrieved(run, reader, camebench, stored, stage):
    notes = f"def notes(self): return [{{'text': t.content, 'turn_id': t.id}} for t in {stored}]\n        def close"
    source = MEMORY.replace("def close", notes).replace(SEARCH, "return self.notes()[2:3]")
    run(source, "--limit", "3")
    assert ["memory_store" in row for row in run(source).rows] == [True, False, False, False] * 2
    camebench("answer", "out.jsonl", "--data", "data", "--reader", "small", "--out", "read.jsonl")
    assert camebench("score", "read.jsonl", "--data", "data", "--json")["questions"][0]["stage"] == stage


def test_embeddings_are_batched_and_none_is_paid_for_twice(run, folder, monkeypatch):
    with judge_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.behave = lambda request: error(413, "Too many") if len(request["input"]) > 8 else None
        run("embeddings", "--set", "k=1", "--set", "k=3", "--workers", "2", out="sweep")
        assert [len(request["input"]) for request in server.requests] == [14, 7, 7]  # the two trajectories read alike
        assert (len(run("embeddings").rows[0]["turn_ids"]), len(server.requests)) == (10, 3)
        texts = [*(turn[4] for turn in TRIP), server.requests[0]["input"][-1]]
        *turns, question = (np.array(each["embedding"]) for each in word_vectors({"input": texts})["data"][::-1])
        closest = max(range(10), key=lambda place: turns[place] @ question / np.linalg.norm(turns[place]))
        assert rows_in(folder / "sweep/k=1.jsonl")[3]["turn_ids"] == ids(closest + 1)
        server.behave = lambda request: error(401, "No")
        assert "refused the key" in run("embeddings", "--set", "model=other", out="other.jsonl", status=1).stderr


def test_python_runs_a_class_under_a_running_loop_and_resumes_only_the_same_code(folder):
    benchmark = camebench_core.load_benchmark("data")

    def defined(source):
        exec(textwrap.dedent(as_async(source)), cell := {"__name__": "notebook"})
        return cell["system"]

    async def in_a_notebook():
        return camebench_core.run(defined(MEMORY), benchmark, k=10, out="run.jsonl")

    assert camebench_core.grade(asyncio.run(in_a_notebook())).to_dict()["summary"]["answer_turn_recall"] == 1
    camebench_core.run(defined(MEMORY), benchmark, k=10, out="run.jsonl")
    assert len(events(folder, "init")) == 2
    with pytest.raises(camebench_core.InputError, match="was edited"):
        camebench_core.run(defined(MEMORY.replace('"log", "a"', '"other", "a"')), benchmark, k=10, out="run.jsonl")
    made = camebench_core.run(lambda question, history: "Elm Court Hotel", benchmark, limit=4, name="mine")
    assert (repr(made), camebench_core.grade(made).to_dict()["summary"]["graded"]) == ("<Run mine: 4 predictions>", 4)


def test_the_table_gives_the_ingestion_of_all_trajectories_and_the_readers_usage(run, reader, camebench):
    reader.behave = lambda request: (200, {**completion("A"), "usage": {"prompt_tokens": 150, "completion_tokens": 3}})
    rows = run(MEMORY, "--reader", "small").rows
    (row,) = csv.DictReader(camebench("table", "out.jsonl", "--data", "data", "--csv").stdout.splitlines())
    ingestion = rows[0]["ingestion_seconds"] + rows[4]["ingestion_seconds"]
    assert (float(row["reader_tokens"]), float(row["ingestion_seconds"])) == (153, pytest.approx(ingestion))
