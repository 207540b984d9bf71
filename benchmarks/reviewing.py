"""The Failures page while reviewing, as multiples of a click in an empty app."""

from pathlib import Path

from benchmarks import clicks
from benchmarks.driving import chromium, serve_command, serving
from benchmarks.figures import report
from camebench_core.reviews.edits import SetScore
from camebench_core.services.benchmark_catalog import DEMO_ID, BenchmarkCatalog
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace

_RUN = "demo-bm25"


def _review_every_question(home: Path) -> int:
    workspace = Workspace(home)
    catalog = RunCatalog(workspace)
    run = catalog.get(catalog.listed(DEMO_ID)[_RUN], BenchmarkCatalog(workspace).get(DEMO_ID))
    for key in run.predictions:
        workspace.reviews.change(run, _RUN, key, SetScore(0.5))
    return len(run.predictions)


def measure(scratch: Path) -> None:
    home = scratch / "reviewing"
    reviews = _review_every_question(home)
    with chromium() as browser:
        floor, _ = clicks.empty_app(browser, home)
        with serving(serve_command(), home) as server:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{server.url}/failures?run={_RUN}")
            page.wait_for_selector(".review", timeout=120_000)

            def offer(repeat: int) -> None:
                page.get_by_role("combobox", name="Type").fill(("memory", "factual", "multi-hop")[repeat % 3])

            def mark(repeat: int) -> None:
                page.keyboard.press("rw"[repeat % 2])

            times = (
                (f"Next failure, with {reviews} reviews", ".count", lambda _: page.keyboard.press("j"), 3.5),
                ("Mark an answer and save it", ".entry.selected .reviewed-mark", mark, 3.5),
            )
            for work, watched, act, target in times:
                time = clicks.time_clicks(page, watched, act)
                report(work, f"{time:.0f} ms", time / floor, target)
            time = clicks.time_clicks(page, ".count", lambda _: page.get_by_role("option").first.click(), offer)
            report("Filter the failures", f"{time:.0f} ms", time / floor, 3.5)
