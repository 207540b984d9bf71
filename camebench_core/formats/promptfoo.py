"""promptfoo's results. Its pass rate is the score, each provider and prompt a system, and `--repeat` makes trials."""

from collections import Counter
from collections.abc import Sequence

from camebench_core.files.fields import Fields, as_text
from camebench_core.files.records import Record
from camebench_core.formats.table.columns import Table
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.formats.table.rows import Row, flattened

_ROLES = {
    "question_id": "test",
    "prediction": "response.output",
    "error": "error",
    "judge_reasoning": "gradingResult.reason",
}
_PROVIDER_FAILED = 2


def _results(record: Fields) -> list[Fields]:
    listed = record.child("results").items("results") or record.child("results").items("outputs")
    return list(map(Fields, listed or record.items("results")))


def recognise(record: Fields) -> bool:
    return any(
        each.has("success") and each.has("provider") and each.has("vars", "test_case")
        for each in (record, *_results(record)[:1])
    )


def read(name: str, records: Sequence[Record], told: FieldMapping) -> Table:
    rows = []
    tests: dict[str, int] = {}
    seen: Counter[object] = Counter()
    for result in (each for record in records for each in _results(Fields(record.value)) or [Fields(record.value)]):
        case, provider, prompt, response = map(result.child, ("test_case", "provider", "prompt", "response"))
        given = result.get("vars") or case.get("vars")
        test = tests.setdefault(as_text([given, case.get("assert"), case.get("description")]), len(tests))
        system = (
            provider.text("label") or provider.text("id") or result.text("provider"),
            result.id("prompt_idx") or prompt.text("label"),
        )
        seen[test, system] += 1
        cells = {
            "test": test,
            "provider": system[0],
            "prompt": system[1],
            "repeat": seen[test, system],
            "vars": given,
            "response.output": response.get("output"),
            # `error` also holds why an assertion failed.
            "error": response.text("error")
            or (result.text("error") if result.get("failure_reason") == _PROVIDER_FAILED else ""),
            "gradingResult": {key: result.child("grading_result").get(key) for key in ("pass", "score", "reason")},
            **{key: result.get(key) for key in ("success", "score", "latencyMs", "namedScores")},
        }
        rows.append(Row(name, None, flattened(cells)))
    return Table(name, rows, {name: {}}, _ROLES | dict(told), format="promptfoo's results", scores=("success",))
