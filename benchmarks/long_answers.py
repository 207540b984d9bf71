"""Grading a run of 5,000-character answers, against the same answers bare."""

import json
import random
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.figures import report
from camebench_core.demo.files import benchmark_files
from camebench_core.files.sources import SourceFile
from camebench_core.formats.loading import read_benchmark
from camebench_core.grading.offline import FUZZY
from camebench_core.model import Benchmark, Trajectory
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run

_LENGTH = 5000
_REPEATS = 5
_SHAPES: dict[str, Callable[[str, str], str]] = {
    "bare": lambda answer, talk: answer,
    "a think block": lambda answer, talk: f"<think>{talk}</think>\n\n{answer}",
    "steps and a final answer": lambda answer, talk: f"{talk}\n\nFinal answer: {answer}",
    "the answer, then its reasons": lambda answer, talk: f"Based on the conversation, the answer is {answer}. {talk}",
    "reasons, then a conclusion": lambda answer, talk: f"{talk}\n\nSo it must be {answer}.",
}


def _talk(trajectory: Trajectory, chance: random.Random) -> str:
    """Reasoning that quotes the dialogue, with its rival names and numbers, and is never the same twice."""
    talk = ""
    while len(talk) < _LENGTH:
        index = chance.randrange(len(trajectory.turns))
        talk += f"Earlier, in turn {trajectory.labels[index]}, someone said: {trajectory.turns[index].text[:300]} "
        talk += "\n\n" * (chance.random() < 0.3)
    return talk[:_LENGTH].rpartition(". ")[0] + "."


def _graded(benchmark: Benchmark, shape: str, seed: int) -> tuple[float, float]:
    """The seconds from the run's bytes to its figures, and its F1."""
    chance = random.Random(seed)
    rows = (
        {"trajectory": each.id, "question_id": question.id, "prediction": _SHAPES[shape](gold, _talk(each, chance))}
        for each in benchmark.trajectories.values()
        for question in each.questions
        for gold in [(question.gold or "").strip('[]"')]
    )
    file = SourceFile.of("run.jsonl", "\n".join(map(json.dumps, rows)).encode())
    start = time.process_time()
    f1 = Evaluation(join(read_run([file], {}), benchmark), FUZZY).summary.f1
    return time.process_time() - start, f1 or 0.0


def measure(scratch: Path) -> None:
    benchmark = read_benchmark([SourceFile.of(*file) for file in benchmark_files("benchmark")], "demo")
    rounds = [{shape: _graded(benchmark, shape, seed) for shape in _SHAPES} for seed in range(_REPEATS)]
    bare, *others = (sorted(each[shape] for each in rounds)[_REPEATS // 2] for shape in _SHAPES)
    for shape, (seconds, f1) in zip(list(_SHAPES)[1:], others, strict=True):
        measured = f"{seconds:.2f} s, F1 {f1:.3f}; bare {bare[0]:.2f} s"
        report(f"Grade 5,000-character answers: {shape}", measured, seconds / bare[0], 3)
