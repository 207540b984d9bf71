"""Our own overhead: `run bm25` beside a script that calls bm25s on the same turns, `--workers`, and a sweep.

Run as a module, it is that script: python -m benchmarks.systems DATA
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.figures import report

_CAMEBENCH = (sys.executable, "-m", "camebench_core")  # not driving.py's, whose imports would slow the floor
_SLOW = """
import time

def search(question, history):
    time.sleep(0.1)
    return [history[0].id]

def idle(question, history):
    return [history[0].id]

class Memory:
    def add(self, turns):
        time.sleep(0.001)
        self.last = turns[-1].id

    def search(self, question, k):
        return [self.last]
"""


def call_bm25s(folder: Path) -> None:
    import bm25s

    for trajectory in sorted(folder.glob("traj-*")):
        turns, questions = (
            [json.loads(line)["content"] for line in (trajectory / name).read_bytes().splitlines()]
            for name in ("turns.jsonl", "questions.jsonl")
        )
        index = bm25s.BM25()
        index.index(bm25s.tokenize(turns, show_progress=False), show_progress=False)
        index.retrieve(bm25s.tokenize(questions, show_progress=False), k=10, show_progress=False)


def _seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(scratch: Path) -> None:
    folder = scratch / "systems"
    _seconds(*_CAMEBENCH, "demo", "--size", "benchmark", "--out_dir", folder)
    data = folder / "benchmark"
    rounds = [
        (
            _seconds(sys.executable, "-m", "benchmarks.systems", data),
            _seconds(*_CAMEBENCH, "run", "bm25", "--data", data, "--out", folder / f"bm25-{number}.jsonl"),
        )
        for number in range(5)
    ]
    floor, ours = map(statistics.median, zip(*rounds, strict=True))
    report("`run bm25`, start to end", f"{ours:.2f} s; bm25s alone {floor:.2f} s", ours / floor, 3)
    (folder / "slow.py").write_text(_SLOW)

    def slow(name: str, out: str, *options: str) -> float:
        return _seconds(*_CAMEBENCH, "run", f"{folder}/slow.py:{name}", "--data", data, "--out", folder / out, *options)

    one, many = (slow("search", f"workers-{count}.jsonl", f"--workers={count}") for count in (1, 16))
    idle = slow("idle", "idle.jsonl")
    for what, rest in (("start to end", 0), ("less start-up and reading the data", idle)):
        speed_up = (one - rest) / (many - rest)
        measured = f"{many - rest:.2f} s; one worker {one - rest:.2f} s, so {speed_up:.1f} times as fast"
        report(
            f"`--workers 16` on calls of 100 ms, {what}, against a twelfth of one's time", measured, 12 / speed_up, 1
        )
    single, sweep = (slow("Memory", f"sweep-{count}", *(f"--set=k={k}" for k in range(count))) for count in (1, 5))
    report(
        "A sweep over five `k`, where ingestion dominates",
        f"{sweep:.1f} s; one run {single:.1f} s",
        sweep / single,
        1.3,
    )


if __name__ == "__main__":
    call_bm25s(Path(sys.argv[1]))
