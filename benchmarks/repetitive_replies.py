"""Grading and diagnosing replies in which a model got stuck in a loop: four times the length, against one."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.figures import report
from camebench_core.demo.files import benchmark_files
from camebench_core.files.sources import SourceFile
from camebench_core.formats.loading import read_benchmark
from camebench_core.grading.offline import FUZZY
from camebench_core.model import Benchmark
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run

_LENGTH = 24_000
"""Four times this is just within the limit on an answer."""
_SHAPES: dict[str, Callable[[int, str], str]] = {
    "one date": lambda n, name: "It was on 9 June 2021. ",
    "new dates": lambda n, name: f"It was {n % 900 + 2} days ago, on {n % 28 + 1} June {1900 + n // 28 % 100}. ",
    "numbers": lambda n, name: f"It costs ${n}.50, or {n} for {n} weeks, ",
    "number words": lambda n, name: "twenty one hundred and ",
    "names": lambda n, name: f"They chose {name}, not Hotel Number{n} and ",
    "bullets": lambda n, name: f"- **{name}** {n}\n",
    "labels": lambda n, name: f"Answer: the answer is {name}\n",
    "refusals": lambda n, name: "I don't know, but ",
    "tags": lambda n, name: f"<think>{n}</think>[",
    "colours": lambda n, name: f"\x1b[1m{name}\x1b[0m for lunch. ",
    "capitals": lambda n, name: "Grand Hotel ",
    "one word": lambda n, name: "aaaaaaaaaa",
    "digits": lambda n, name: "1234567890",
    "spaces": lambda n, name: "x" * (n % 1000 == 0) + " " * 10,
    "line breaks": lambda n, name: "x" * (n % 1000 == 0) + "\n" * 10,
    "marks": lambda n, name: '...**("{',
}
_ASKED = {
    "When did Orla plant the quince?": "9 May 2021",
    "How many kites has Orla?": "3",
    "What did Orla plant?": "quince",
}
_CONVERSATION = {
    "sample_id": "conv-1",
    "conversation": {
        "session_1_date_time": "1:00 pm on 10 May, 2021",
        "session_1": [{"speaker": "Orla", "dia_id": "D1:1", "text": "I planted a quince yesterday. I have 3 kites."}],
    },
    "qa": [{"question": text, "answer": gold, "evidence": ["D1:1"], "category": 1} for text, gold in _ASKED.items()],
}


def _seconds(benchmark: Benchmark, shape: str, length: int) -> float:
    """On one question of each type and kind of gold."""
    trajectory = next(iter(benchmark.trajectories.values()))
    name = next(iter(trajectory.entities), "a pear")
    reply = "".join(_SHAPES[shape](number, name) for number in range(length // 5))[:length]
    questions = {(each.type, each.text if each.text in _ASKED else ""): each for each in trajectory.questions}
    shared = {"trajectory": trajectory.id, "prediction": reply, "memory_snippets": ["Orla planted a quince in 2026."]}
    rows = (json.dumps({"question_id": each.id, **shared}) for each in questions.values())
    run = join(read_run([SourceFile.of("run.jsonl", "\n".join(rows).encode())], {}), benchmark)
    start = time.process_time()
    for result in Evaluation(run, FUZZY).results:
        _ = result.stage, result.causes
    return time.process_time() - start


def measure(scratch: Path) -> None:
    benchmarks = {
        "lists": read_benchmark([SourceFile.of(*file) for file in benchmark_files("demo")], "demo"),
        "free text": read_benchmark([SourceFile.of("locomo.json", json.dumps([_CONVERSATION]).encode())], "locomo"),
    }
    for kind, benchmark in benchmarks.items():
        times = {shape: [_seconds(benchmark, shape, n) for n in (100, _LENGTH, 4 * _LENGTH)][1:] for shape in _SHAPES}
        # Below 20 ms, a ratio is noise.
        shape = max(times, key=lambda shape: times[shape][1] / max(times[shape][0], 0.02))
        short, long = times[shape]
        work = f"Grade and diagnose looping replies four times as long, as {kind}: the worst of {len(_SHAPES)} shapes"
        report(work, f"{shape}: {long:.2f} s against {short:.2f} s", long / max(short, 0.02), 6)
