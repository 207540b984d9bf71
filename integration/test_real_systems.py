import json
import re
from collections import Counter

import pytest

from integration.minilm import embeddings
from tests.support.builders import rows_in
from tests.support.servers import completion, judge_server


def models(request):
    """Mem0's extraction notes each message's longest sentence, except every fifth. The reader repeats the best note."""
    if "input" in request:
        return embeddings(request)
    prompt = request["messages"][-1]["content"]
    if prompt.startswith("Context:"):
        best = prompt.splitlines()[1]
        return 200, completion(json.loads(best)["text"] if best.startswith("{") else "I don't know")
    messages = re.findall(r"^user: \S+ \S+ (.+)", prompt.partition("## New Messages")[2], re.M)
    notes = [max(re.split(r"(?<=[.!?]) ", text), key=len) for text in messages if len(text) % 5]
    return 200, completion(json.dumps({"memory": [{"text": note} for note in notes]}))


@pytest.fixture
def server(monkeypatch, tmp_path):
    with judge_server() as running:
        running.behave = models
        monkeypatch.setenv("OPENAI_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
        for name in ("OPENROUTER_API_KEY", "OPENAI_API_BASE"):  # Mem0 would prefer them
            monkeypatch.delenv(name, raising=False)
        yield running


def test_embeddings_retrieve_as_the_recorded_minilm_run_did(server, camebench, samples, tmp_path):
    data = ("--data", samples / "encoded_benchmark_codec")
    camebench("run", "embeddings", *data, "--out", tmp_path / "run.jsonl", "--set", "model=minilm")
    summary = camebench("score", tmp_path / "run.jsonl", *data, "--json")["summary"]
    assert (summary["answer_turn_recall"], len(server.requests)) == (pytest.approx(0.3171, abs=5e-5), 5)
    camebench("run", "embeddings", *data, "--out", tmp_path / "again.jsonl", "--set", "model=minilm", "--set", "k=3")
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("data", "trajectory"), [("encoded_benchmark_codec", "traj-0"), ("locomo/locomo10.json", "conv-30")]
)
def test_mem0_runs_through_to_stages(server, camebench, samples, tmp_path, data, trajectory):
    out, chosen = tmp_path / "mem0.jsonl", ("--data", samples / data, "--trajectory", trajectory)
    camebench("run", "mem0", *chosen, "--out", out, "--set", "dimensions=384", "--reader", "stand-in")
    from mem0.memory import telemetry

    rows = rows_in(out)
    assert (telemetry.MEM0_TELEMETRY, [row for row in rows if "error" in row]) == (False, [])
    assert len(rows[0]["memory_store"]) > 100
    stages = Counter(question["stage"] for question in camebench("score", out, *chosen, "--json")["questions"])
    assert min(stages["memory"], stages["retrieval"]) > 0
