"""Prints each figure beside its target. Name some of `PARTS` to run only those."""

import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from benchmarks import (
    advice,
    clicks,
    diagnosis_speed,
    first_visit,
    long_answers,
    longmemeval_file,
    many_runs,
    reading,
    repetitive_replies,
    reviewing,
    run_shapes,
    study,
    systems,
)
from benchmarks.driving import CAMEBENCH, chromium, serve_command
from benchmarks.figures import report


@cache
def data(scratch: Path, times: int) -> Path:
    folder = scratch / f"times-{times}"
    demo = ["demo", "--size", "benchmark", "--times", str(times), "--out_dir", str(folder)]
    encode = ["encode", "--raw_dir", str(folder / "benchmark"), "--out_dir", str(folder / "encoded")]
    for arguments in (demo, encode):
        subprocess.run([*CAMEBENCH, *arguments], check=True, capture_output=True)
    return folder


def measure(*jobs: Sequence[str | Path], repeats: int = 5) -> list[tuple[float, float]]:
    """Each job's median seconds and peak megabytes. The jobs take turns, so that a slow spell falls on all alike."""
    commands = [[sys.executable, "-m", "benchmarks.core", *map(str, job)] for job in jobs]
    rounds = [[json.loads(subprocess.check_output(command)) for command in commands] for _ in range(repeats)]
    return [
        (statistics.median(run["seconds"] for run in runs), statistics.median(run["megabytes"] for run in runs))
        for runs in zip(*rounds, strict=True)
    ]


def core(scratch: Path) -> None:
    folders = data(scratch, 1), data(scratch, 10)
    grading = (("grade", f"Grade and diagnose `{run}`", run, 3.0) for run in ("bm25", "tracker"))
    for work, name, run, target in (("open", "Open the encoded benchmark", "", 2.5), *grading):
        jobs = ((work, folder / "encoded", folder / f"runs/{run}.jsonl") for folder in folders)
        (floor, _), small, large = measure(("floor", folders[0] / "encoded"), *jobs)
        report(name, f"{small[0]:.2f} s; floor {floor:.2f} s", small[0] / floor, target)
        report("… at ten times the size, time", f"{large[0]:.2f} s", large[0] / small[0], 12)
        report("… at ten times the size, peak memory", f"{large[1]:.0f} MB", large[1] / small[1], 12)


def in_the_browser(scratch: Path) -> None:
    home = scratch / "home"
    with chromium() as browser:
        floor, _ = clicks.empty_app(browser, home)
        print(f"| Floor: a click in an empty app | {floor:.0f} ms | | | |")
        small, large = (clicks.app_clicks(browser, data(scratch, times), home) for times in (1, 10))
        for name, time in small.items():
            report(
                name,
                f"{time:.0f} ms",
                time / floor,
                2.5 if name in ("Next turns", "Click a mark") else 3.5,
            )
            report("… at ten times the size", f"{large[name]:.0f} ms", large[name] / time, 1.5)


def start(scratch: Path) -> None:
    home = scratch / "start"
    with chromium() as browser:
        empty = clicks.first_paint(browser, clicks.EMPTY_APP, home, '[data-testid="stText"]')
        demo = clicks.first_paint(browser, serve_command(), home, "body:has(tr.row) input[type=file]")
        report("Start to first useful paint", f"{demo:.2f} s; empty app {empty:.2f} s", demo / empty, 1.5)


def memory(scratch: Path) -> None:
    with chromium() as browser:
        _, floor = clicks.empty_app(browser, scratch / "memory")
        for moment, size in clicks.app_memory(browser, data(scratch, 1), scratch / "memory").items():
            report(f"Memory over the empty app, after {moment}", f"{size:.0f} MB in all", size - floor, 300, " MB")


def longmemeval(scratch: Path) -> None:
    longmemeval_file.write(path := scratch / "longmemeval.json")
    size = path.stat().st_size / 1e6
    ((seconds, peak),) = measure(("open", path), repeats=3)
    report(f"Open a LongMemEval file of {size:.0f} MB: peak memory", f"{peak:.0f} MB, {seconds:.1f} s", peak / size, 3)


PARTS: dict[str, Callable[[Path], None]] = {
    "core": core,
    "clicks": in_the_browser,
    "start": start,
    "first_visit": first_visit.measure,
    "memory": memory,
    "longmemeval": longmemeval,
    "reading": reading.measure,
    "run_shapes": run_shapes.measure,
    "long_answers": long_answers.measure,
    "repetitive_replies": repetitive_replies.measure,
    "diagnosis": diagnosis_speed.measure,
    "many_runs": many_runs.measure,
    "systems": systems.measure,
    "advice": advice.measure,
    "study": study.measure,
    "reviewing": reviewing.measure,
}

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
print("| Work | Measured | Against its floor | Target | |\n|---|---|--:|--:|---|")
with tempfile.TemporaryDirectory() as directory:
    for part in sys.argv[1:] or PARTS:
        PARTS[part](Path(directory))
