"""Our own overhead: the whole command `run bm25` beside a script that calls bm25s on the same turns.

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


if __name__ == "__main__":
    call_bm25s(Path(sys.argv[1]))
