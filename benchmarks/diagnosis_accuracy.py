"""Holds the diagnosis against model-labelled failures, and the alignment against LoCoMo's own observations.

Usage: python -m benchmarks.diagnosis_accuracy FOLDER
FOLDER holds locomo10.json, labels.jsonl and, under runs/, the runs that the labels name.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from camebench_core.diagnosis.notes.alignment import align
from camebench_core.diagnosis.outcome import KINDS
from camebench_core.files.sources import from_paths
from camebench_core.formats.loading import open_paths
from camebench_core.grading.offline import offline_grader
from camebench_core.model import Benchmark
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.notes import Note
from camebench_core.runs.reading import read_run


class Row(NamedTuple):
    """One failure's labels, and what the diagnosis says: None for "can't tell"."""

    run: str
    stage_label: str
    stage: str | None
    kind_label: str
    kind: str | None


def labelled_failures(folder: Path, benchmark: Benchmark) -> Iterator[Row]:
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
    for name in dict.fromkeys(label["run"] for label in labels):
        run = join(read_run(from_paths([folder / "runs" / name]), {}), benchmark)
        results = Evaluation(run, offline_grader("auto", run)).results
        failed = {result.question.text: result for result in results if result.failed}
        for label in labels:
            if label["run"] == name and label["sure"]:
                result = failed[label["question"]]
                stage = result.stage.name if result.stage and result.stage.name != "unknown" else None
                kind = result.causes[0].kind if result.causes[0].kind != "unexplained" else None
                yield Row(name, label["stage"], stage, label["kind"], kind)


def shares(rows: Sequence[Row]) -> dict[str, tuple[int, int]]:
    """Labels that have no counterpart, such as the stage "grading", are left out of all but the last figure."""
    stages = [(row.stage_label, row.stage) for row in rows if row.stage_label in ("memory", "retrieval", "reader")]
    kinds = [(row.kind_label, row.kind) for row in rows if row.kind_label in KINDS]
    staged, explained = (sum(bool(given) for _, given in pairs) for pairs in (stages, kinds))
    right_stages, right_kinds = (sum(label == given for label, given in pairs) for pairs in (stages, kinds))
    return {
        "Get a stage": (staged, len(stages)),
        "… and it is right": (right_stages, staged),
        **{
            f"`{name}` found": (stages.count((name, name)), sum(label == name for label, _ in stages))
            for name in ("memory", "reader")
        },
        "Get a cause": (explained, len(kinds)),
        "… and that is right": (right_kinds, explained),
        "Stages right, of all given": (right_stages, sum(bool(row.stage) for row in rows)),
        "Causes right, of all given": (right_kinds, sum(bool(row.kind) for row in rows)),
    }


def observations(conversation: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The notes that LoCoMo's authors had a model write, each with the turn that it cites."""
    for session in conversation["observation"].values():
        for notes in session.values():
            yield from ((text, cited) for text, cited in notes if isinstance(cited, str))


def print_alignment(folder: Path, benchmark: Benchmark) -> None:
    conversations = json.loads((folder / "locomo10.json").read_bytes())
    for dated in (True, False):
        distances = []
        for conversation in conversations:
            trajectory = benchmark.trajectories[conversation["sample_id"]]
            for text, cited in observations(conversation):
                if (position := trajectory.position.get(cited)) is not None:
                    note = align(Note(text, time=trajectory.turns[position].time if dated else None), trajectory)
                    distances.append(min((abs(turn - position) for turn in note.turns), default=None))
        own, near = (sum(distance is not None and distance <= most for distance in distances) for most in (0, 2))
        print(
            f"{len(distances)} observations {'with' if dated else 'without'} their session's date: "
            f"{own / len(distances):.0%} tied to the turn that they cite, "
            f"{near / len(distances):.0%} within two turns, {distances.count(None) / len(distances):.0%} untied"
        )


def main(folder: Path) -> None:
    benchmark = open_paths([str(folder / "locomo10.json")])
    rows = list(labelled_failures(folder, benchmark))
    columns = {name: shares([row for row in rows if row.run == name]) for name in dict.fromkeys(r.run for r in rows)}
    columns["All"] = shares(rows)
    print(f"| Sure failures | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for figure in columns["All"]:
        counts = (column[figure] for column in columns.values())
        print(
            f"| {figure} | {' | '.join(f'{part} of {whole} ({part / max(whole, 1):.0%})' for part, whole in counts)} |"
        )
    print()
    print_alignment(folder, benchmark)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
