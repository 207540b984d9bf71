"""Reading a run must stay linear in its size, whatever its shape."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.figures import report
from camebench_core.files.sources import from_paths
from camebench_core.formats.loading import open_paths
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run

_SMALL, _TIMES, _CONVERSATIONS = 1500, 8, 10
_Rows = list[dict[str, Any]]


def _question(number: int) -> dict[str, Any]:
    return {"question": f"What was in parcel {number}?", "answer": f"gift {number}", "category": number % 4 + 1}


def _benchmark(size: int) -> _Rows:
    turns = {"session_1": [{"speaker": "Orla", "dia_id": "D1:1", "text": "The parcels came."}]}
    return [
        {"sample_id": f"conv-{at}", "conversation": turns, "qa": list(map(_question, range(at, size, _CONVERSATIONS)))}
        for at in range(_CONVERSATIONS)
    ]


def _row(number: int) -> dict[str, Any]:
    notes = [{"memory": f"Parcel {number + rank} came by post", "score": 1 / rank} for rank in range(1, 21)]
    votes = {f"judgment_{vote}": number % 3 > 0 for vote in (1, 2, 3)}
    return _question(number) | {"reply": f"It was gift {number - (number % 3 == 0)}.", "hits": notes, "judge": votes}


def _listed_twice(rows: _Rows) -> Any:
    return {"by_conversation": {str(at): rows[at::_CONVERSATIONS] for at in range(_CONVERSATIONS)}, "all": rows}


def _keyed(rows: _Rows) -> Any:
    return {"results": {f"q{number}": row for number, row in enumerate(rows)}}


def _seconds(scratch: Path, size: int, shape: Callable[[_Rows], Any]) -> float:
    data, run = scratch / "reading-data.json", scratch / "reading-run.json"
    data.write_text(json.dumps(_benchmark(size)))
    run.write_text(json.dumps(shape(list(map(_row, range(size))))))
    benchmark = open_paths([data])
    times = []
    for _ in range(3):
        start = time.process_time()
        read = len(join(read_run(from_paths([run]), {}), benchmark).predictions)
        times.append(time.process_time() - start)
        if read != size:
            raise RuntimeError(f"read {read} of {size} rows")
    return min(times)


def measure(scratch: Path) -> None:
    for name, shape in (("listed twice", _listed_twice), ("under their ids", _keyed)):
        small, large = (_seconds(scratch, size, shape) for size in (_SMALL, _SMALL * _TIMES))
        work = f"Read {_TIMES}× the rows, {name}, with 20 notes each: time for one row"
        report(
            work, f"{small:.2f} s for {_SMALL:,}, {large:.2f} s for {_SMALL * _TIMES:,}", large / small / _TIMES, 1.5
        )
