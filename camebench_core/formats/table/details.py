"""What a run records beside its results: tokens, latency and settings."""

import re
import statistics
from collections.abc import Mapping
from typing import Any

from camebench_core.files.fields import as_text
from camebench_core.formats.entries import Setting
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.cells import as_number, unpacked
from camebench_core.formats.table.columns import Column, Kind
from camebench_core.formats.table.hints import says, spaced
from camebench_core.problems import counted
from camebench_core.text.numerals import readings

_TOKENS = re.compile(r"\b(?:tokens?|toks?)\b")
_SECONDS, _MILLISECONDS = re.compile(r"\b(?:s|secs?|seconds)\b"), re.compile(r"\b(?:ms|msec|millis\w*)\b")
_DURATION = re.compile(r"\b(?:time|latency|duration|elapsed|seconds|secs?|s|ms|millis\w*|timings?|took)\b")
_NOT_OF_ANSWERING = re.compile(
    r"\b(?:ingest\w*|index\w*|construct\w*|build|add|start|end|max|limit|budget|full|cached)\b"
)
_NO_SETTING = re.compile(
    r"\b(?:keys?|secret|password|auth\w*|token|url|path|dir|file|origin|total|mean|avg|average|median|std|min|p\d\d"
    r"|counts?|scores?|accuracy|accuracies|correct|time|timestamp|date|id|speakers?|status|description|category|by|per)\b"
    r"|prompt tokens$"
)
_A_COUNT = re.compile(r"\b(?:tokens|budget|limit|window|size|length|chunk|depth|k|topk|cutoff|seed|dim\w*)$")


def find_costs(fields: Assignment) -> None:
    def scope(column: Column) -> int:
        """The whole question's time comes before that of the answer alone, and that before the search's."""
        is_whole = _DURATION.sub("", column.leaf).strip() in ("", "total", "e2e", "overall")
        return 0 if is_whole else 1 if column.says(hints.ANSWER, hints.PREDICTION) else 2

    numbers = [column for column in fields.free if column.kind is Kind.NUMBER]
    numbers = [
        each for each in numbers if not each.is_under(hints.JUDGE, hints.GRADING, hints.SETTINGS, _NOT_OF_ANSWERING)
    ]
    counts = [column for column in numbers if column.is_under(_TOKENS)]
    seen = [each for hint in (hints.CONTEXT, hints.RETRIEVAL, hints.PROMPT) for each in counts if each.says(hint)]
    fields.take_first("context_tokens", fields.own("context_tokens") or seen[:1])
    times = [each for each in numbers if each.is_under(_DURATION) and each not in counts]
    times = [column for column in times if (as_number(column.sample[0]) or 0) < 1e7]  # no time of day
    fields.take_first("latency", fields.own("latency") or sorted(times, key=scope)[:1])


def amounts(fields: Assignment, role: str) -> list[float | None]:
    """Each row's tokens or seconds. `1,200` may be a thousand or just over one, which its field has to show."""
    if role not in fields.roles:
        return [None] * len(fields.rows)
    column, cells = fields.roles[role][0], [fields.value(row, role) for row in fields.rows]
    meant = {text: readings(text) for text in column.values if isinstance(text, str)}
    is_large = (
        role != "latency" or column.is_under(_MILLISECONDS) or any(re.fullmatch(r"\d{3,}", text) for text in meant)
    )
    shown = {mark for ways in meant.values() if len(ways) == 1 for mark in ways}
    numeric = (value for each in fields.table.columns if each.kind is Kind.NUMBER for value in each.sample)
    others = {mark for text in numeric if isinstance(text, str) and len(own := readings(text)) == 1 for mark in own}
    usual = min(others) if len(others) == 1 else "," if fields.table.delimiter == ";" else "."

    def number(value: Any) -> float | None:
        ways = meant.get(value, {}) if isinstance(value, str) else {}
        if len(set(ways.values())) < 2 or len(shown) == 1:
            return as_number(value) if len(ways) < 2 or not shown else ways[min(shown)]
        is_decimal = next(iter(ways)) == usual
        if is_large:  # `812.000` may be a whole number with decimals
            return None if is_decimal and value.endswith("000") else max(ways.values())
        return ways[usual] if is_decimal else None

    numbers = [found if (found := number(value)) is not None and 0 <= found < 1e12 else None for value in cells]
    if lost := [text for text, found in zip(cells, numbers, strict=True) if found is None and str(text) in meant]:
        ways = " or ".join(f"{each:g}" for each in sorted(set(meant[lost[0]].values()))) if lost[0] in meant else ""
        fault = f"may be {ways}" if " or " in ways else "is not a number"
        fields.warn(
            f"“{str(lost[0])[:40]}” in {quoted([column])} {fault}. Left out: {counted(len(lost), 'such value')}."
        )
    known = [found for found in numbers if found is not None]
    is_seconds = column.is_under(_SECONDS) or (column.key == "latency" and any(isinstance(v, float) for v in cells))
    if (
        role == "latency"
        and known
        and (column.is_under(_MILLISECONDS) or (not is_seconds and statistics.median(known) >= 300))
    ):
        return [found and found / 1000 for found in numbers]
    return numbers


def settings_of(fields: Assignment) -> dict[str, dict[str, Setting]]:
    """By file: the fields that are the same in all rows, or that stand beside them."""
    table = fields.table

    def among(values: Mapping[str, Any]) -> dict[str, Setting]:
        given = reversed([(name, value) for name, value in values.items() if _is_a_setting(name, value)])
        found = {short_name(k).removeprefix(f"{table.system}_"): as_setting(k, v, table.delimiter) for k, v in given}
        return dict(reversed(found.items()))

    constant = (each for each in fields.free if len(each.distinct) == 1 and len(each.values) * 2 > len(fields.rows))
    shared = among({column.name: column.values[0] for column in constant})
    given = [own for row in fields.rows if isinstance(own := unpacked(row.cells.get("settings")), dict)]
    own_settings = {
        name: value if isinstance(value, Setting) else "null" if value is None else as_text(value)
        for name, value in (given[0].items() if given else ())
        if all(own.get(name) == value for own in given)
    }
    return {file: shared | among(beside) | own_settings for file, beside in table.beside.items()}


def short_name(name: str) -> str:
    """`config.top_k` is `top_k`, but `judge.model` keeps what it is the model of."""
    *outer, own = re.split(r"\.(?!\d)", name)
    telling = [part for part in outer if not says(part, hints.SETTINGS) and not re.match("meta|summ|run", part)]
    return "_".join((*telling[-1:], own))


def as_setting(name: str, value: Setting, delimiter: str) -> Setting:
    """A table's cells are all text. What may be two numbers, or a list such as `5,10`, stays text."""
    if not isinstance(value, str) or not (meant := readings(value)):
        return value
    is_grouped = bool(re.search(r"\d\D\d{3}$", value)) and 1000 <= (count := max(meant.values())) < 1e15
    if is_grouped and (says(name, _A_COUNT) or len(set(meant.values())) < len(meant)):
        return int(count)
    if delimiter == ";" and ("," in value or is_grouped):
        return meant.get(",", value) if "," in value else value
    return (float(value) if "." in value else int(value)) if re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", value) else value


def _is_a_setting(name: str, value: Any) -> bool:
    words = spaced(name)
    is_a_figure = not isinstance(value, str) and re.search(r"\b(?:llm|judge|system|model|\w+ run|baseline)$", words)
    if is_a_figure or says(name, _NO_SETTING, hints.OTHER_MEASURE, hints.LEXICAL, hints.F1) or name.startswith("("):
        return False
    if not isinstance(value, Setting) or not 0 < len(str(value)) <= 60 or re.match(r"llm judge(?!.*model$)", words):
        return False
    return says(name, hints.SETTINGS) or says(name.rpartition(".")[2], hints.SETTING)
