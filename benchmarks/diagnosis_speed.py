"""Grades and diagnoses Memobase's 1,540 LoCoMo answers, alone and with 30 notes each. Needs CAMEBENCH_SAMPLES.

Each measurement is the CPU time of a process of its own: python -m benchmarks.diagnosis_speed DATA RUN
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bm25s

from benchmarks.diagnosis_accuracy import observations
from benchmarks.figures import report
from camebench_core.files.sources import from_paths
from camebench_core.formats.loading import open_paths
from camebench_core.grading.offline import offline_grader
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run

_NOTES = 30
_REPEATS = 5


def measure(scratch: Path) -> None:
    if "CAMEBENCH_SAMPLES" not in os.environ:
        print("| Diagnose LoCoMo answers | skipped: CAMEBENCH_SAMPLES is not set | | | |")
        return
    folder = Path(os.environ["CAMEBENCH_SAMPLES"]) / "locomo"
    rows = list(rows_with_notes(folder))
    half = {row["sample_id"] for row in rows[: len(rows) // 2]}
    runs = {
        "bare": [{name: value for name, value in row.items() if name != "memory_snippets"} for row in rows],
        "half": [row for row in rows if row["sample_id"] in half],
        "whole": rows,
    }
    for name, own in runs.items():
        (scratch / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in own), encoding="utf-8")
    command = [sys.executable, "-m", "benchmarks.diagnosis_speed", str(folder / "locomo10.json")]
    rounds = [
        [float(subprocess.check_output([*command, scratch / f"{name}.jsonl"])) for name in runs]
        for _ in range(_REPEATS)
    ]
    bare, part, whole = map(statistics.median, zip(*rounds, strict=True))
    work = f"Grade and diagnose {len(rows):,} LoCoMo answers with {_NOTES} notes each"
    report(work, f"{whole:.2f} s; without context {bare:.2f} s", whole / bare, 5)
    growth = whole / len(rows) / (part / len(runs["half"]))
    report(f"… time per answer, against {len(runs['half']):,} of them", f"{part:.2f} s", growth, 1.2)


def rows_with_notes(folder: Path) -> Iterator[dict[str, Any]]:
    """The notes are the observations that BM25 finds, with a timestamp and a score as mem0 gives them."""
    conversations = json.loads((folder / "locomo10.json").read_bytes())
    for number, answers in json.loads((folder / "runs/memobase_eval_0710_3000.json").read_bytes()).items():
        conversation = conversations[int(number)]
        notes = [
            {
                "memory": text,
                "timestamp": conversation["conversation"].get(f"session_{cited[1:].split(':')[0]}_date_time"),
            }
            for text, cited in observations(conversation)
        ]
        index = bm25s.BM25()
        index.index(bm25s.tokenize([note["memory"] for note in notes], show_progress=False), show_progress=False)
        questions = bm25s.tokenize([answer["question"] for answer in answers], show_progress=False)
        for answer, places, scores in zip(
            answers, *index.retrieve(questions, k=_NOTES, show_progress=False), strict=True
        ):
            found = [{**notes[place], "score": float(score)} for place, score in zip(places, scores, strict=True)]
            kept = {name: answer[name] for name in ("question", "category", "response", "llm_score")}
            yield {"sample_id": conversation["sample_id"], **kept, "memory_snippets": found}


def _seconds(data: str, path: str) -> float:
    benchmark = open_paths([data])
    start = time.process_time()
    run = join(read_run(from_paths([path]), {}), benchmark)
    for result in Evaluation(run, offline_grader("auto", run)).results:
        _ = result.stage, result.causes, result.basis, result.estimated_recall
    return time.process_time() - start


if __name__ == "__main__":
    print(_seconds(*sys.argv[1:]))
