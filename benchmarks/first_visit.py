"""The first visit to each of a run's pages, on 1,540 LoCoMo answers with 30 notes each. Needs CAMEBENCH_SAMPLES."""

import json
import os
import time
from pathlib import Path

from benchmarks import clicks
from benchmarks.diagnosis_speed import rows_with_notes
from benchmarks.driving import chromium, serve_command, serving
from benchmarks.figures import report

_PAGES = {
    "Runs": {"the score": ".tiles", "the diagnosis": "text=Where it is lost", "the advice": ".findings"},
    "Failures": {"the first failure": ".detail"},
    "Retrieval": {"the trials": ".trials"},
}


def measure(scratch: Path) -> None:
    if "CAMEBENCH_SAMPLES" not in os.environ:
        print("| First visit to a run's pages | skipped: CAMEBENCH_SAMPLES is not set | | | |")
        return
    folder, run = Path(os.environ["CAMEBENCH_SAMPLES"]) / "locomo", scratch / "with-notes.jsonl"
    run.write_text("".join(f"{json.dumps(row)}\n" for row in rows_with_notes(folder)), encoding="utf-8")
    command, times = serve_command("--data", folder / "locomo10.json", "--run", run), {}
    with chromium() as browser:
        for name, parts in _PAGES.items():
            with (
                serving(command, scratch / f"first-{name}") as server,
                clicks.visit(browser, server.url, "tr.row") as page,
            ):
                start = time.perf_counter()
                page.locator("nav").get_by_role("link", name=name).click()
                for part, shown in parts.items():
                    page.wait_for_selector(shown, timeout=120_000)
                    times[part] = time.perf_counter() - start
                    print(f"| First visit to {name}, until {part} | {times[part]:.1f} s | | | |")
    report("… the score, against the diagnosis", "", times["the score"] / times["the diagnosis"], 0.75)
