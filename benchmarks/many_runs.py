"""A workspace with a hundred kept runs against one with a single run, on demo data of the benchmark's size."""

import json
import shutil
import statistics
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random

from playwright.sync_api import Browser

from benchmarks import clicks
from benchmarks.driving import chromium, serve_command, serving
from benchmarks.figures import report
from camebench_core.demo.files import baseline_files, benchmark_files
from camebench_core.files.sources import from_uploads
from camebench_core.model import Benchmark
from camebench_core.runs.discovery import find_runs
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace

_SYSTEMS, _DEPTHS, _SEEDS = ("graph", "notes", "dense", "hybrid"), (2, 5, 10, 20, 40), range(5)
_PAGES = {"runs": ".all-runs", "failures": ".detail"}


def study_files(benchmark: Benchmark) -> Iterator[tuple[str, bytes]]:
    """Mixtures of two baselines' rows. Their scores lie close together, which makes the tests the most work."""
    weak, strong = (
        [json.loads(line) for content in baseline_files(benchmark, name).values() for line in content.splitlines()]
        for name in ("bm25", "tracker")
    )
    for (rank, system), (step, k), seed in product(enumerate(_SYSTEMS), enumerate(_DEPTHS), _SEEDS):
        random, share = Random(f"{system}{k}{seed}"), 0.5 + 0.04 * rank + 0.03 * step
        rows = [
            {**(good if random.random() < share else bad), "context_tokens": k * (80 + 10 * rank), "latency": k / 9}
            for bad, good in zip(weak, strong, strict=True)
        ]
        yield f"{system}_k={k}_seed={seed}.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode()


def fill(home: Path, count: int, size: str = "benchmark") -> None:
    """Keeps the data and the last `count` runs, as an upload does."""
    workspace = Workspace(home)
    benchmarks, runs = BenchmarkCatalog(workspace), RunCatalog(workspace)
    data_id = benchmarks.add_uploads([(f"data/{name}", content) for name, content in benchmark_files(size)])
    benchmark = benchmarks.get(data_id)
    for upload in list(study_files(benchmark))[-count:]:
        (found,) = find_runs(from_uploads([upload]), {}).runs
        runs.keep([upload], {}, found.joined(benchmark), benchmark)


def _first_page(browser: Browser, home: Path, page: str) -> float:
    """Seconds from asking a server that has just started for the page until it is whole."""
    with serving(serve_command(), home) as server:
        start = time.perf_counter()
        with clicks.visit(browser, f"{server.url}/{page}", _PAGES[page]):
            return time.perf_counter() - start


def _regrouping(browser: Browser, home: Path) -> dict[str, float]:
    """Against another baseline each time, so that no row's test against it has been done before."""
    times = {}
    with (
        serving(serve_command(), home) as server,
        clicks.visit(browser, f"{server.url}/experiments", ".standings") as page,
    ):
        runs = Workspace(home).runs.listed()
        for rows, before, first in ((20, "&group=seed", 0), (100, "", 46)):

            def prepare(repeat: int, before: str = before, first: int = first) -> None:
                page.goto(
                    f"{server.url}/experiments?baseline={runs[first + 5 * repeat].id}&group=system&group=k{before}"
                )
                page.wait_for_selector(".point")

            def toggle(_: int) -> None:
                page.locator(".grouping .chip", has_text="seed").click()

            times[f"into {rows} rows"] = clicks.time_clicks(page, ".standings .row", toggle, prepare)
    return times


def measure(scratch: Path) -> None:
    one, many = scratch / "one-run", scratch / "many-runs"
    fill(one, 1)
    fill(many, 100)
    with chromium() as browser:
        for page in _PAGES:
            rounds = [[_first_page(browser, home, page) for home in (one, many)] for _ in range(5)]
            alone, among = (statistics.median(times) for times in zip(*rounds, strict=True))
            work = f"First {page.title()} page with 100 kept runs"
            report(work, f"{among:.2f} s; with one {alone:.2f} s", among / alone, 1.5)
        floor, _ = clicks.empty_app(browser, one)
        for name, taken in _regrouping(browser, many).items():
            report(f"Regroup 100 runs {name}", f"{taken:.0f} ms; floor {floor:.0f} ms", taken / floor, 5)
        shutil.rmtree(many / "cache")
        print(f"| Once, after the score cache is deleted | {_first_page(browser, many, 'runs'):.1f} s | | | |")
