"""Tells apart the systems, settings and trials that share one file, whether each has its own rows or its own fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from camebench_core.files.fields import as_id, as_text
from camebench_core.formats.entries import Setting
from camebench_core.formats.question_index import letters
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import answer_rank, is_gold, may_be_an_answer
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.columns import EACH, Column, Kind, Table
from camebench_core.formats.table.details import as_setting, short_name
from camebench_core.formats.table.hints import spaced
from camebench_core.formats.table.roles import ONLY, FieldMapping
from camebench_core.formats.table.rows import GROUP, Row
from camebench_core.formats.table.totals import totals_in

TRIAL = "(trial)"
_TRIAL = r"(?:seed|run|rep|repeat|repetition|replicate|trial|epoch|iteration)s?"
TRIAL_FIELD = re.compile(rf"\b{_TRIAL}(?: (?:id|idx|index|no|number))?$")
_TRIAL_VALUE = re.compile(rf"({_TRIAL})?[_ -]?(\d{{1,9}})", re.I)
_NO_SYSTEM = (
    hints.PREDICTION, hints.GOLD, hints.OUTCOME, hints.VERDICT, hints.STATUS, hints.REASON, hints.TIME,
    re.compile(r"(?:answer|tokens)$"),
)  # fmt: skip


class System(NamedTuple):
    name: str
    series: str
    """Its name without the trial, which its repeats share."""
    settings: dict[str, Setting]
    rows: list[Row]
    field: Column | None = None
    """Where it has fields of its own: its result."""
    owner: str = ""
    """What the names of those fields share."""

    def is_meant_by(self, told: FieldMapping, systems: Sequence["System"]) -> bool:
        names = (None, self.name, self.series, self.name.removesuffix(f", {self.owner}"))
        owner = owner_of(told.get("prediction", ""), [system.owner for system in systems])
        return told.get(ONLY) in names and owner in ("", self.owner)


def systems_in(fields: Assignment) -> list[System]:
    """Empty where the table holds one."""
    by_row = _by_row(fields) or [System("", "", {}, fields.rows)]
    results = _by_field(fields.table.columns) if fields.table.scores is None else {}
    if named := fields.told.get("prediction"):
        results = results if owner_of(named, list(results)) else {}
    elif any(column.is_single for column in fields.own("prediction")):
        results = {}
    found = []
    for part in by_row:
        for name, column in results.items():
            kind = "model" if column.key.endswith("prediction") else "system"
            outer = column.name.partition(f".{name}")[0] if name.isdigit() else ""
            own = _system({f"({outer})" if outer else kind: name}, "")
            foreign = [each for each in fields.table.columns if owner_of(each.name, list(results)) not in ("", name)]
            others = {each.name for other in foreign for each in (other, *other.ancestors)}
            rows = [row._replace(cells={k: v for k, v in row.cells.items() if k not in others}) for row in part.rows]
            names = (", ".join(filter(None, pair)) for pair in ((part.name, name), (part.series, own.series and name)))
            found.append(System(next(names), next(names), part.settings | own.settings, rows, column, name))
    return found or (by_row if len(by_row) > 1 else [])


def narrowed(table: Table, trials: Sequence[System], systems: Sequence[System]) -> Table:
    """The rows and fields of one system, or of its trials under the names of the first."""
    first, owners = trials[0], [system.owner for system in systems]

    def renamed(name: str) -> str:
        return _as_part(owner).sub(lambda _: first.owner, name, 1) if (owner := owner_of(name, owners)) else name

    def as_trial(row: Row, name: str) -> Row:
        return row._replace(cells={renamed(key): cell for key, cell in row.cells.items()} | {TRIAL: name})

    def is_about_it(name: str, value: object) -> bool:
        """A total that names no system may be any one's."""
        owner = owner_of(name, [system.name for system in systems])
        return len(trials) == len(systems) or (owner == first.name if owner else not totals_in({name: value}))

    rows = [as_trial(row, trial.name) for trial in trials for row in trial.rows] if trials[1:] else first.rows
    beside = {file: {k: v for k, v in own.items() if is_about_it(k, v)} for file, own in table.beside.items()}
    told = {role: renamed(name) for role, name in table.told.items()}
    if first.field and first.field.kind is not Kind.LIST:
        told.setdefault("prediction", first.field.name)
    return replace(table, rows=rows, beside=beside, told=told, system=first.owner)


def _as_part(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^._ -]){re.escape(name)}(?![^._ -])")


def owner_of(field: str, names: Sequence[str]) -> str:
    """The system that a field belongs to. The longest name counts, since `gpt-4` is part of `gpt-4-turbo`."""
    return max((name for name in names if name and name in field and _as_part(name).search(field)), key=len, default="")


def _by_field(columns: Sequence[Column]) -> dict[str, Column]:
    """Each system's result, as in `a_prediction` and `b_prediction`, or `top_10.answer` and `top_50.answer`."""
    answers = [column for column in columns if column.values and may_be_an_answer(column)]
    has_gold = any(is_gold(column) or column.key == "answer" for column in answers)
    families: dict[object, list[Column]] = defaultdict(list)
    for column in filter(answer_rank, answers):
        stem = (*hints.PREDICTION.findall(column.leaf), *hints.ANSWER.findall(column.leaf))
        # One of `x_answer` and `y_answer` may be the gold.
        if spaced(column.name) not in stem and (answer_rank(column) > 1 or has_gold or column.parent):
            families[stem].append(column)
    for column in (column for column in columns if column.parent and EACH not in column.name):
        if re.fullmatch("answers|responses|predictions|outputs", spaced(column.name.rpartition(".")[0])):
            families[column.parent].extend([column] * (column.kind is Kind.TEXT))
        elif (
            column.kind is Kind.LIST and column.says(hints.RETRIEVAL) and all(answer_rank(each) < 2 for each in answers)
        ):
            families[column.leaf].append(column)
    for family in sorted(families.values(), key=len, reverse=True):
        names = _what_differs([column.name for column in family]) if len(family) > 1 else []
        if names and all(map(_names_a_system, names)) and not _are_one_answer(*family[:2]):
            return dict(zip(names, family, strict=True))
    return {}


def _what_differs(names: list[str]) -> list[str]:
    def shared(names: list[str]) -> int:
        ends = (hit.end() for hit in re.finditer(r"_|(?<!\d)\.|\.(?!\d)", names[0]))
        return max((end for end in ends if all(name.startswith(names[0][:end]) for name in names)), default=0)

    start, end = shared(names), shared([name[::-1] for name in names])
    if all(name[start : start + 1].isdigit() for name in names):  # `top_10` says more than `10`
        start = len(re.sub(r"[^._]*_$", "", names[0][:start]))
    return [name[start : len(name) - end].strip("._- ") for name in names]


def _names_a_system(name: str) -> bool:
    """`raw_response` and `final_response` are two stages of one system."""
    stages = (hints.DRAFT, hints.SYSTEM_MADE, hints.PREDICTION, hints.TRUE, hints.GOLD, hints.JUDGE, hints.GRADING)
    is_stage = re.fullmatch(r"(?:pars|extract|clean|norm|process)\w*|text|short", name)
    return bool(name) and (name == "rag" or not (is_stage or any(hint.fullmatch(spaced(name)) for hint in stages)))


def _are_one_answer(one: Column, other: Column) -> bool:
    """Such as a reply and the part of it that was graded, or its copy inside the judge's record."""
    pairs = [(letters(as_text(a)), letters(as_text(b))) for a, b in zip(one.sample, other.sample, strict=False)]
    is_copy = one.sample == other.sample and len(one.ancestors) != len(other.ancestors)
    return is_copy or (len(pairs) >= 10 and one.sample != other.sample and all(a in b or b in a for a, b in pairs))


def _by_row(fields: Assignment) -> list[System]:
    """Where questions repeat, the fewest fields that tell the repeats apart name the systems."""
    keys = list(map(fields.question_key, fields.rows))
    candidates = dict(_candidates(fields, keys)) if len(set(keys)) < len(keys) else {}
    chosen: dict[str, list[str]] = {}

    def told_apart(*more: str) -> int:
        return len(set(zip(keys, *(candidates[name] for name in (*chosen, *more)), strict=True)))

    while (best := max(candidates, key=told_apart, default="")) and told_apart(best) > told_apart() * (
        1 + 0.1 * bool(chosen)
    ):
        chosen[best] = candidates[best]
    chosen = {name: values for name, values in candidates.items() if name in chosen}
    if 8 <= told_apart() < len(keys) / 1.9 and (
        passes := _passes(fields, list(zip(keys, *chosen.values(), strict=True)))
    ):
        chosen["(pass)"] = passes
    systems: dict[tuple[str, ...], System] = {}
    for row, *values in zip(fields.rows, *chosen.values(), strict=True) if chosen else ():
        if (key := tuple(values)) not in systems:
            systems[key] = _system(dict(zip(chosen, values, strict=True)), fields.table.delimiter)
        systems[key].rows.append(row)
    return list(systems.values())


def _passes(fields: Assignment, keys: Sequence[object]) -> list[str]:
    """Where a whole run was written again with nothing to mark it, and not because it had failed: each row's pass."""
    earlier: dict[object, list[Row]] = defaultdict(list)
    passes = []
    for row, key in zip(fields.rows, keys, strict=True):
        (own := earlier[key, as_id(fields.value(row, "question_id"))]).append(row)
        passes.append(str(len(own)))
    changed = [own[0] for own in earlier.values() if own[0].cells != own[-1].cells]
    return passes if sum(not row.cells.get("error") for row in changed) * 2 > len(changed) else []


def _candidates(fields: Assignment, keys: list[tuple[Any, ...]]) -> Iterator[tuple[str, list[str]]]:
    """The fields of which some value has mostly questions that other values have too, the most telling first."""
    found: dict[str, list[str]] = {}
    most = max(Counter(keys).values())
    is_common = len(set(keys)) <= 0.8 * len(keys)
    for column in sorted(fields.free, key=lambda each: not each.is_under(hints.SETTING)):
        is_named = column.is_under(hints.SETTING, hints.SETTINGS, TRIAL_FIELD) or column.name.startswith(
            ("(", "group_")
        )
        is_text = is_common and column.kind is Kind.TEXT and column.length < 40
        is_varied = 0 < len(column.distinct) <= 2 * most and column.name != GROUP
        if (is_named or is_text) and is_varied and not column.has_labels and not column.says(*_NO_SYSTEM):
            found[column.name] = [as_text(row.cells.get(column.name)) for row in fields.rows]
    places = {name: found.pop(name) for name in list(found) if name.startswith("(")}
    for level in range(max(len(row.groups) for row in fields.rows)):
        found[f"{GROUP}{level}"] = ["".join(row.groups[level : level + 1]) for row in fields.rows]
    for name, values in (found | places).items():
        pairs = set(zip(values, keys, strict=True))
        holders = Counter(key for _, key in pairs)
        sizes, shared = Counter(value for value, _ in pairs), Counter(value for value, key in pairs if holders[key] > 1)
        if 1 < len(sizes) <= 2 * most and any(shared[value] * 2 > size for value, size in sizes.items()):
            yield name, values


def _system(values: dict[str, str], delimiter: str) -> System:
    """Kept runs are found again by the name, so its spelling must not change."""
    settings: dict[str, Setting] = {}
    names, series = [], []
    for field, value in values.items():
        hit = _TRIAL_VALUE.fullmatch(value)
        trial = int(hit[2]) if hit and (hit[1] or hints.says(field, TRIAL_FIELD)) else None
        if field.endswith(")") and value.isdigit():  # a place in a list
            name = field.strip("()") if trial is None else "trial"
        elif field.startswith(("(", "group_")) or field == "sheet":
            name = "variant" if "system" in settings else "system"
        else:
            name = short_name(field)
        names.append(f"{name}={value}" if re.fullmatch(r"(?:-?\d+(?:\.\d+)?)?", value) else value)
        series += names[-1:] if trial is None else []
        settings |= (
            {name: as_setting(name, value, delimiter)}
            if trial is None
            else {"seed" if name == "seed" else "trial": trial}
        )
    return System(", ".join(names), ", ".join(series), settings, [])
