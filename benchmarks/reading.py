"""Reading is linear in a file's size, and a large binary beside a run costs next to nothing."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.figures import report
from camebench_core.files.records import read_records
from camebench_core.runs.discovery import find_runs_at

_ROWS = 10_000


def _rows(count: int) -> list[dict[str, object]]:
    return [{"question_id": f"q{n}", "prediction": "An answer, " * 8, "gold": "A", "f1": 0.5} for n in range(count)]


def _seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(5))


def _reading(text: str) -> float:
    return _seconds(lambda: list(read_records("run", text.encode(), [])))


def measure(scratch: Path) -> None:
    forms: dict[str, Callable[[int], str]] = {
        "a cut-off JSON document": lambda count: json.dumps({"results": _rows(count)})[:-20],
        "a TSV with stray quotes": lambda count: "id\tprediction\n" + 'q\t"Heron" Inn\n' * count,
    }
    for name, form in forms.items():
        small, large = _reading(form(_ROWS)), _reading(form(10 * _ROWS))
        report(f"Reading {name}, ten times the rows", f"{large:.2f} s against {small:.3f} s", large / small, 15)

    folder = scratch / "with-an-index"
    folder.mkdir()
    (folder / "run.jsonl").write_text("".join(json.dumps(row) + "\n" for row in _rows(1000)))
    (folder / "index.faiss").write_bytes(bytes(64))
    small = _seconds(lambda: find_runs_at([folder], {}))
    with (folder / "index.faiss").open("r+b") as sparse:
        sparse.truncate(2**31)
    large = _seconds(lambda: find_runs_at([folder], {}))
    report("A results folder with a 2 GiB index", f"{large:.2f} s against {small:.2f} s", large / small, 1.5)
