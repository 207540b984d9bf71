"""A study of ten LoCoMo runs, with real answers and BM25's turns at ten depths. It needs `CAMEBENCH_SAMPLES`."""

import base64
import gzip
import json
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from playwright.sync_api import Browser

import camebench_core as camebench
from benchmarks.driving import CAMEBENCH, chromium
from benchmarks.figures import report

_PAINTED = """selector => new Promise(resolve => {
  const look = () => requestAnimationFrame(
    document.querySelector(selector) ? () => setTimeout(() => resolve(performance.now())) : look);
  look();
})"""


def _write_runs(samples: Path, folder: Path) -> None:
    benchmark, runs = camebench.load_benchmark(samples / "locomo10.json"), samples / "runs"
    answering = [*runs.glob("memobase*"), *runs.glob("zep*"), *(runs / "full_context").rglob("*.json")]
    answers = [camebench.grade(camebench.load_run(path, benchmark=benchmark)).questions() for path in sorted(answering)]
    ranked = camebench.grade(camebench.run("bm25", benchmark, k=30)).questions()
    folder.mkdir()
    for number in range(10):
        rows = ranked[["trajectory", "id"]].assign(turn_ids=ranked["turn_ids"].str[: 3 * number + 3])
        rows = rows.merge(answers[number % len(answers)][["trajectory", "id", "prediction"]])
        rows.fillna("Not mentioned").to_json(folder / f"k={3 * number + 3}.jsonl", orient="records", lines=True)


def _shown_after(browser: Browser, file: Path, selector: str) -> float:
    """Milliseconds until the whole file is read and this is painted."""
    with browser.new_page() as page:
        page.goto(file.as_uri(), wait_until="domcontentloaded")
        return float(page.evaluate(_PAINTED, selector))


def measure(scratch: Path) -> None:
    if not (samples := os.environ.get("CAMEBENCH_SAMPLES")):
        print("| A study of ten LoCoMo runs | skipped: set CAMEBENCH_SAMPLES | | | |")
        return
    runs, study, empty = scratch / "locomo-runs", scratch / "study.html", scratch / "empty.html"
    _write_runs(Path(samples, "locomo"), runs)
    start, data = time.perf_counter(), Path(samples, "locomo/locomo10.json")
    subprocess.run([*CAMEBENCH, "study", runs, "--data", data, "--out", study], check=True, capture_output=True)
    report(
        "A study of ten LoCoMo runs",
        f"made in {time.perf_counter() - start:.0f} s",
        study.stat().st_size / 1e6,
        10,
        " MB",
    )

    nothing = base64.b64encode(
        gzip.compress(json.dumps({"runs": [], "questions": [], "quoting": []}).encode())
    ).decode()
    page = re.sub(r'(id="data">)[^<]*', rf"\g<1>{nothing}", study.read_text(encoding="utf-8"))
    frame = '<body><h1>Empty</h1><form id="filters"></form><div id="list"></div><div id="question"></div>'
    empty.write_text(page[: page.index("<body>")] + frame + page[page.index("<script") :], encoding="utf-8")
    with chromium() as browser:
        shown = ((empty, "h1"), (study, "#standings td"), (study, "#list a"))
        rounds = [[_shown_after(browser, *each) for each in shown] for _ in range(7)]
    floor, table, questions = (statistics.median(times) for times in zip(*rounds, strict=True))
    report(
        "… shows its table",
        f"{table:.0f} ms; empty page {floor:.0f} ms; questions {questions:.0f} ms",
        table / floor,
        3,
    )
