"""A JSON document that is cut off anywhere gives its whole rows, and never part of one."""

import json
import re
from contextlib import suppress

import pytest

from camebench_core.files.records import read_records
from camebench_core.problems import InputError

ROWS = [
    {
        "question": f'Is it "{number}" [or}}?',
        "memories": [{"text": "é a", "score": 0.25}, {"text": "b", "score": 0.5}],
        "judge": {"label": True, "votes": [1, 0]},
        "f1": 0.125,
    }
    for number in range(3)
]
DOCUMENTS = {
    "beside a summary": {"summary": {"accuracy": 0.75}, "results": ROWS, "total": 125},
    "levels down": {"config": {"k": 5}, "run": {"name": "a", "details": ROWS}},
    "grouped": {"0": ROWS[:1], "1": ROWS[1:]},
    "grouped, levels down": {"accuracy": 0.5, "detailed": {"user_0": ROWS[:2], "user_1": ROWS[2:]}},
    "under their ids": {f"q{number}": row for number, row in enumerate(ROWS)},
    "in conversations": [{"sample_id": "a", "qa": ROWS[:1]}, {"sample_id": "b", "qa": ROWS[1:]}],
    "a list": ROWS,
}


def rows_in(value):
    if isinstance(value, dict) and "question" in value:
        return [value]
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [row for child in children for row in rows_in(child)]


def read(text):
    problems = []
    with suppress(InputError):
        return [record.value for record in read_records("run.json", text.encode(), problems)], problems
    return [], ["refused"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", DOCUMENTS)
def test_every_cut_gives_exactly_the_rows_before_it(shape, indent):
    text = json.dumps(DOCUMENTS[shape], indent=indent)
    ends = [hit.end() for hit in re.finditer(r'"f1": 0.125\s*}', text)]
    for cut in {*range(len(text) - 1, 0, -3), *ends, *(end - 1 for end in ends)}:
        values, problems = read(text[:cut])
        assert rows_in(values) == ROWS[: sum(end <= cut for end in ends)], text[:cut]
        assert problems
        assert all(value.get("total", 125) == 125 for value in values)


@pytest.mark.parametrize("key", ["question", "asked"])
def test_the_last_line_of_jsonl_is_not_taken_for_a_document_because_it_holds_a_list(key):
    line = json.dumps({key: "a", "memories": ROWS[0]["memories"], "prediction": "b"})
    for cut in range(1, len(line)):
        values, problems = read(f"{line}\n{line[:cut]}")
        assert values == [json.loads(line)]
        assert "line 2: the last record is cut off" in str(problems[0])
