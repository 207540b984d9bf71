"""Whether a record holds a system's results, which make a run even of a copy of the benchmark."""

from camebench_core.files.fields import Fields, plain_key
from camebench_core.files.records import Record
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import answer_rank
from camebench_core.formats.table.columns import Table
from camebench_core.formats.table.roles import ROLES


def predicts(record: Record) -> bool:
    """Whether a record, or the first row in it, has a field that is named as a prediction."""
    lists = (cell for cell in record.value.values() if isinstance(cell, list))
    rows = (Fields(row) for row in (record.value, *(cell[0] for cell in lists if cell)))
    return any(row.has(*ROLES["prediction"]) or any(key.endswith("prediction") for key in row.values) for row in rows)


def holds_results(record: Record) -> bool:
    names = [plain_key(name) for role in ("turn_ids", "memory_snippets", "verdict") for name in ROLES[role]]
    return predicts(record) or any(
        column.key in names or answer_rank(column) > 1 or column.is_under(hints.RETRIEVAL, hints.JUDGE)
        for column in Table.of("", [record], {}).columns
    )
