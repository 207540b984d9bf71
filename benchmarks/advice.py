"""`advise` beside `run bm25`, on LoCoMo and on four copies of it. It needs `CAMEBENCH_SAMPLES`."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.driving import CAMEBENCH
from benchmarks.figures import report


def _seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([*CAMEBENCH, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def measure(scratch: Path) -> None:
    if not (samples := os.environ.get("CAMEBENCH_SAMPLES")):
        print("| `advise` | needs CAMEBENCH_SAMPLES | | | |")
        return
    records = json.loads((Path(samples) / "locomo/locomo10.json").read_bytes())
    times = {}
    for copies in (1, 4):
        data = scratch / f"locomo-{copies}.json"
        many = [{**each, "sample_id": f"{each['sample_id']}-{n}"} for n in range(copies) for each in records]
        data.write_text(json.dumps(many))
        rounds = [
            (
                _seconds("run", "bm25", "--data", data, "--out", run),
                _seconds("advise", run, "--data", data),
            )
            for run in (scratch / f"advised-{copies}-{number}.jsonl" for number in range(3))
        ]
        times[copies] = [statistics.median(each) for each in zip(*rounds, strict=True)]
    floor, own = times[1]
    report("`advise` on LoCoMo", f"{own:.1f} s; `run bm25` {floor:.1f} s", own / floor, 5)
    report("… at four times the questions", f"{times[4][1]:.1f} s", times[4][1] / own, 4.8)
