"""Runs with chosen scores, on a small benchmark."""

import base64
import gzip
import re
from dataclasses import replace

from camebench_core.experiments.grid import ScoredRun, ScoreGrid
from camebench_core.experiments.run_scores import scores_of
from camebench_core.experiments.table import Experiment
from tests.support.builders import benchmark_of, graded, jsonl, trajectory_files, write

GOLD = "Elm Court Hotel"
ASKED = [(f"q{n}", 1 + n % 2, f"Which hotel was chosen, the {n}th time?", GOLD, [1]) for n in range(12)]
DATA = trajectory_files(asked=ASKED)
BENCHMARK = benchmark_of(DATA)


def rows_of(marks, **more):
    """A character for each question: 1 is right, 0 is wrong, and anything else is left out."""
    return [
        {"trajectory": "traj-0", "question_id": f"q{n}", "prediction": GOLD if mark == "1" else "Birch Bay Inn", **more}
        for n, mark in enumerate(marks)
        if mark in "01"
    ]


def evaluated(marks, name="run", **more):
    return graded({f"{name}.jsonl": jsonl(rows_of(marks, **more))}, BENCHMARK)


def scored_run(name, marks, *, saw_evidence=False, tokens=None, **settings):
    evaluation = evaluated(marks, **({"context_tokens": tokens} if tokens else {}))
    run = replace(evaluation.run, saw_evidence=saw_evidence)
    return ScoredRun(name, name, settings, scores_of([replace(evaluation, run=run)]))


def experiment(*runs, **options):
    return Experiment(ScoreGrid(runs, "fuzzy"), **options)


def unpacked(page):
    """The JSON that a study or a report holds compressed."""
    return gzip.decompress(base64.b64decode(re.search(r'id="data">([^<]*)<', page)[1])).decode()


def write_study(folder, runs):
    """Returns the data's folder. `runs` gives each file's name its marks."""
    write(folder, {name: jsonl(rows_of(marks)) for name, marks in runs.items()})
    return write(folder / "data", DATA)
