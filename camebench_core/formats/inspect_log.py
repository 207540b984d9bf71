"""Inspect's logs, as `.json` or `.eval`. Its scorers are the scores, and its epochs are trials."""

from collections.abc import Sequence
from typing import Any

from camebench_core.files.fields import Fields, as_text
from camebench_core.files.records import Record, parse_json
from camebench_core.files.sources import SourceFile, is_inspect_log, members
from camebench_core.formats.table.columns import Table
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.formats.table.rows import Row, flattened
from camebench_core.problems import InputError

_ROLES = {
    "question_id": "id",
    "question": "input",
    "gold": "target",
    "prediction": "output.completion",
    "error": "error",
    "memory_snippets": "",
    "judge_reasoning": "explanation",
}
_VALUES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_KEPT = ("id", "epoch", "metadata", "scores", "total_time")


def recognise(record: Fields) -> bool:
    is_log = record.child("eval").has("task") and record.has("version", "status", "samples")
    return is_log or all(map(record.has, ("id", "epoch", "input", "target", "messages")))


def records_in(file: SourceFile) -> list[Record]:
    """An `.eval` file as the log that a `.json` file would hold. Nothing for any other zip."""
    log: dict[str, Any] = {"eval": {"task": ""}, "version": 2}
    samples: dict[str, Any] = {}
    if not is_inspect_log(file, found := members(file)):
        return []
    for member in found:
        is_sample = member.path.parent.name == "samples"
        if is_sample or member.path.name in ("start.json", "header.json"):
            if not isinstance(value := parse_json(member.read().decode(errors="replace")), dict):
                raise InputError("is not valid JSON", member.name)
            value.pop("events", None)
            (samples if is_sample else log).update({member.name: value} if is_sample else value)
    return [Record(1, log | {"samples": list(samples.values())}, 1.0)]


def read(name: str, records: Sequence[Record], told: FieldMapping) -> Table:
    log = Fields(records[0].value)
    samples = log.items("samples") if log.has("eval") else [record.value for record in records]
    if not samples:
        raise InputError("is an Inspect log without samples", name, advice="Run the task without --no-log-samples.")
    rows = [Row(name, None, _cells(Fields(sample))) for sample in samples]
    scores = dict.fromkeys(key for row in rows for key, cell in row.cells.items() if _is_a_score(key, cell))
    beside: dict[str, Any] = {"model": log.child("eval").text("model")}
    for score in map(Fields, log.child("results").items("scores")):
        for metric in ("accuracy", "mean"):
            name_of_total = "accuracy" if len(scores) == 1 else f"{score.text('name')} accuracy"
            if (value := score.child("metrics").child(metric).get("value")) is not None:
                beside.setdefault(name_of_total, value)
    return Table(name, rows, {name: beside}, _ROLES | dict(told), format="an Inspect log", scores=tuple(scores))


def _is_a_score(key: str, cell: Any) -> bool:
    return key.startswith("scores.") and key.split(".")[2:3] == ["value"] and not isinstance(cell, dict)


def _cells(sample: Fields) -> dict[str, Any]:
    output, asked, target = sample.child("output"), sample.get("input"), sample.get("target")
    choice = Fields(next(iter(output.items("choices")), None))
    if isinstance(asked, list):
        asked = next((_text(each) for each in map(Fields, reversed(asked)) if each.text("role") == "user"), "")
    cells = flattened({key: sample.get(key) for key in _KEPT if sample.has(key)})
    cells |= {
        key: _VALUES.get(cell, cell) for key, cell in cells.items() if _is_a_score(key, cell) and isinstance(cell, str)
    }
    explanations = (Fields(score).text("explanation") for score in sample.child("scores").values.values())
    return cells | {
        "input": asked,
        "target": target[0] if isinstance(target, list) and target else target,
        "output.completion": output.text("completion") or _text(choice.child("message")),
        "output.usage.input_tokens": output.child("usage").get("input_tokens"),
        "error": sample.child("error").text("message"),
        "explanation": next(filter(None, explanations), ""),
    }


def _text(message: Fields) -> str:
    parts = message.items("content")
    return "\n".join(
        filter(None, (Fields(part).text("text") if isinstance(part, dict) else as_text(part) for part in parts))
    )
