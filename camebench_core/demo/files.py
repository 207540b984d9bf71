"""The demo's benchmark and runs, as the files that a user would have."""

from collections.abc import Iterable, Iterator
from functools import cache
from random import Random
from typing import Any

import msgspec

from camebench_core.demo.baselines import BASELINES
from camebench_core.demo.cues import Utterance
from camebench_core.demo.debate import write_debate
from camebench_core.demo.notetaker import NoteTaker
from camebench_core.demo.travel import write_trip
from camebench_core.files.sources import SourceFile
from camebench_core.formats.loading import read_benchmark
from camebench_core.model import DEBATE, TRAVEL, Benchmark

DEMO_NAME = "Demo (synthetic)"
SIZES = {
    "demo": ((TRAVEL, 240, 42), (DEBATE, 66, 6), (TRAVEL, 720, 50)),
    "benchmark": (
        (TRAVEL, 238, 42), (DEBATE, 62, 6), (TRAVEL, 220, 42), (DEBATE, 66, 6), (TRAVEL, 240, 42), (DEBATE, 70, 6),
        (TRAVEL, 1442, 50), (DEBATE, 312, 6), (TRAVEL, 1380, 50), (DEBATE, 320, 6), (TRAVEL, 1300, 50),
        (DEBATE, 330, 6), (TRAVEL, 4105, 55), (DEBATE, 912, 6),
    ),
}  # fmt: skip
"""Each trajectory's domain, turns and questions."""


def _jsonl(rows: Iterable[Any]) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows)


def benchmark_files(size: str = "demo", times: int = 1, seed: int = 0) -> Iterator[tuple[str, bytes]]:
    """Names and contents in the decoded layout. The same arguments give the same bytes."""
    listing = []
    for number, (domain, turns, questions) in enumerate(SIZES[size]):
        write = write_trip if domain == TRAVEL else write_debate
        script = write(Random(f"{seed}/{size}/{number}"), turns * times, questions)
        listing.append({"id": f"traj-{number}", "task": domain, "synthetic": True})
        yield f"traj-{number}/turns.jsonl", _jsonl(script.turns)
        yield f"traj-{number}/questions.jsonl", _jsonl(script.questions)
    yield "benchmark_meta.json", msgspec.json.encode(listing)


@cache
def demo_benchmark() -> Benchmark:
    return read_benchmark([SourceFile.of(*file) for file in benchmark_files()], DEMO_NAME)


def baseline_files(benchmark: Benchmark, name: str) -> dict[str, bytes]:
    """Runs one of `BASELINES` on every question. One that keeps a store gives a folder, and the others one file."""
    rows: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for trajectory in benchmark.trajectories.values():
        system = BASELINES[name]([Utterance(turn.id, turn.role, turn.text) for turn in trajectory.turns])
        rows += [
            {"trajectory": trajectory.id, "question_id": question.id, **system.answer(question.text)}
            for question in trajectory.questions
        ]
        if isinstance(system, NoteTaker):
            notes += [{"trajectory": trajectory.id, **note} for note in system.store()]
    if notes:
        return {f"{name}/answers.jsonl": _jsonl(rows), f"{name}/store.jsonl": _jsonl(notes)}
    return {f"{name}.jsonl": _jsonl(rows)}
