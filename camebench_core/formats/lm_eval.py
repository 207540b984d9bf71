"""The samples that lm-evaluation-harness logs. Its metrics are the scores, and each filter is a system."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from camebench_core.files.fields import Fields, as_text
from camebench_core.files.records import Record
from camebench_core.formats.table.columns import Table
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.formats.table.rows import Row, flattened

_ROLES = {"question_id": "doc_id", "gold": "target", "prediction": "filtered_resps"}


def recognise(record: Fields) -> bool:
    return record.has("doc_id") and record.has("doc") and record.has("resps", "filtered_resps")


def read(name: str, records: Sequence[Record], told: FieldMapping) -> Table:
    numbers = (key for key, cell in records[0].value.items() if isinstance(cell, int | float) and key != "doc_id")
    metrics = tuple(map(as_text, Fields(records[0].value).items("metrics") or numbers))
    rows = [Row(name, record.line, _cells(record.value)) for record in records]
    by_filter: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_filter[as_text(row.cells.get("filter"))].append(row)
    scores = {
        as_text([[row.cells.get(key) for key in ("doc_id", *metrics)] for row in own]) for own in by_filter.values()
    }
    rows = next(iter(by_filter.values())) if len(scores) == 1 and "only" not in told else rows  # filters that agree
    return Table(name, rows, {name: {}}, _ROLES | dict(told), format="lm-evaluation-harness's samples", scores=metrics)


def _cells(sample: dict[str, Any]) -> dict[str, Any]:
    """A multiple-choice task logs a likelihood for each choice, and no answer."""
    reply = next(iter(Fields(sample).items("filtered_resps")), None)
    own = {key: cell for key, cell in sample.items() if key not in ("arguments", "resps") and not key.endswith("_hash")}
    return flattened(own) | {"filtered_resps": reply if isinstance(reply, str) else None}
