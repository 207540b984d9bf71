"""The first step of loading a run: recognises its files by their content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from camebench_core.files import limits
from camebench_core.files.fields import Fields
from camebench_core.files.records import Record, read_records
from camebench_core.files.sources import SourceFile
from camebench_core.formats import harness, inspect_log, lm_eval, promptfoo
from camebench_core.formats.came import BENCHMARK_META, turn_prefix
from camebench_core.formats.entries import Reading, RunFile
from camebench_core.formats.memory_store import is_note, read_store
from camebench_core.formats.question_index import QuestionIndex
from camebench_core.formats.registry import recognise
from camebench_core.formats.table.columns import Table, cell
from camebench_core.formats.table.detection import holds_results
from camebench_core.formats.table.reading import TableReading, pooled, read_alone
from camebench_core.formats.table.roles import KEY_ROLES, ONLY, FieldMapping, for_file, is_about
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Need, Problem, Remedy, WrongKindOfFile, counted, some_of
from camebench_core.runs.paths import folder_name, own_name, telling_name

Source = RunFile | Table
_OPEN_AS_DATA = Remedy(Need.OPEN_AS_DATA)


class _Store(NamedTuple):
    name: str
    notes: list[str]


@dataclass(frozen=True, eq=False)
class RunFiles:
    """A run as its files give it, not yet joined with a benchmark."""

    name: str
    sources: tuple[Source, ...]
    problems: tuple[Problem, ...]
    store: tuple[str, ...] = ()
    is_sure: bool = True
    """False where only a benchmark could make a run of these files."""

    def given(self, known: QuestionIndex, problems: list[Problem]) -> list[RunFile]:
        """What the files say. A table's roles depend on the questions that are known."""
        files, refused = [source for source in self.sources if isinstance(source, RunFile)], []
        for table in pooled(source for source in self.sources if isinstance(source, Table)):
            reading = _read_with(table, known)
            if reading.refusal:
                refused.append(reading.refusal)
            else:
                files += reading.files
                problems += reading.fields.problems
        order = {source.name: position for position, source in enumerate(self.sources)}
        files.sort(key=lambda file: order[file.name])
        if not any(file.entries for file in files):
            raise _no_run([source.name for source in self.sources], refused)
        problems += (error.as_skipped() for error in refused)
        return [_within_limits(file, problems) for file in files]

    def with_fields(self, more: FieldMapping) -> "RunFiles":
        """As if these had been given too, for the tables that have them."""

        def told(table: Table) -> Table:
            lacking = replace(table, told=more).lacking
            return replace(table, told={**table.told, **{k: v for k, v in more.items() if k not in lacking}})

        return replace(self, sources=tuple(told(each) if isinstance(each, Table) else each for each in self.sources))

    @cached_property
    def files(self) -> tuple[RunFile, ...]:
        """As far as they can be read without a benchmark."""
        return tuple(self.given(QuestionIndex(), [])) if self.is_sure else ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(file.reading for file in self.files)

    @property
    def can_be_checked(self) -> bool:
        """Whether it shows which data it is about. Question ids alone don't, since they repeat between data sets."""
        return any(
            entry.question.text
            or entry.question.rules.ids_are_unique
            or any(map(turn_prefix, entry.prediction.turn_ids or ()))
            for file in self.files
            for entry in file.entries
        )


class Preview(NamedTuple):
    reading: Reading
    columns: list[str]
    rows: list[dict[str, Any]]


def read_run(files: list[SourceFile], mapping: FieldMapping, name: str | None = None) -> RunFiles:
    problems: list[Problem] = []
    refused: list[InputError] = []
    opened = list(open_files(files, mapping, problems, refused))
    stores = [each for each in opened if isinstance(each, _Store)]
    tables = _with_mapping([each for each in opened if isinstance(each, Table)], mapping, refused)
    whole = [each for each in opened if isinstance(each, RunFile)]
    refusals = {table: refusal for table in tables if (refusal := read_alone(table).refusal)}
    for table in tables if whole else ():  # a harness's folder also holds the logs of its steps
        if table not in refusals and not read_alone(table).has_own_results:
            refusals[table] = WrongKindOfFile("is none of the harness's three files", table.name)
    sure = [table for table in tables if table not in refusals]
    for table in list(refusals):
        if named := next(filter(None, (_named_by_order(table, other) for other in sure)), None):
            problems.append(Problem("info", table.name, None, "names no questions, so its rows were matched by order"))
            sure.append(named)
            del refusals[table]
    is_sure = bool(sure) or any(file.entries for file in whole)
    doubtful = [table for table in refusals if len(table.rows) > 1 or table.told]
    sources: list[Source] = [*whole, *sure] if is_sure else [*doubtful]
    refused += (why for table, why in refusals.items() if table not in sources)
    if not sources:
        refused += (WrongKindOfFile("holds a memory store, which belongs in its run's folder", s.name) for s in stores)
        raise _no_run([file.name for file in files], refused)
    problems += (error.as_skipped() for error in refused)
    problems += (
        Problem("info", s.name, None, f"read as the memory store: {counted(len(s.notes), 'note')}") for s in stores
    )
    order = {file.name: position for position, file in enumerate(files)}
    sources.sort(key=lambda source: order[source.name])
    notes = tuple(note for store in stores for note in store.notes)
    return RunFiles(name or _name_of(sources), tuple(sources), tuple(problems), notes, is_sure)


def previews(files: list[SourceFile], mapping: FieldMapping, benchmark: Benchmark | None) -> list[Preview]:
    """Each table's fields, first rows and roles, also where it can't be read as a run."""
    known = QuestionIndex(list(benchmark.trajectories.values()) if benchmark else ())
    found = []
    for table in (each for each in open_files(files, mapping, [], []) if isinstance(each, Table)):
        reading = _read_with(table, known)
        names = [column.name for column in reading.fields.table.columns if column.name != "(row)"]
        rows = [{name: cell(row, name) for name in names} for row in reading.fields.rows[:5]]
        found.append(Preview(reading.reading(table.name), names, rows))
    return found


def open_files(
    files: Sequence[SourceFile], mapping: FieldMapping, problems: list[Problem], refused: list[InputError]
) -> Iterator[Source | _Store]:
    for file in files:
        found: list[Problem] = []
        try:
            yield from _open(file, mapping, found, is_alone=len(files) == 1)
            problems += found
        except InputError as error:
            refused.append(error)


def _open(
    file: SourceFile, mapping: FieldMapping, problems: list[Problem], *, is_alone: bool
) -> Sequence[Source | _Store]:
    if file.path.suffix == ".b64":
        raise WrongKindOfFile("is a blob of the encoded benchmark, not a run", file.name)
    if file.path.name == BENCHMARK_META:
        raise WrongKindOfFile("lists a benchmark's trajectories, and is not a run", file.name, remedy=_OPEN_AS_DATA)
    content = file.read()
    packed = inspect_log.records_in(file) if content.startswith(b"PK") and file.path.suffix == ".eval" else []
    rest = iter(packed or read_records(file.name, content, problems))
    if not (opening := list(islice(rest, 1))):
        raise WrongKindOfFile("holds no records", file.name)
    first = Fields(opening[0].value)
    records: Iterator[Record] = chain(opening, rest)
    told = for_file(mapping, file.name)
    if schema := next((each for each in (inspect_log, lm_eval, promptfoo) if each.recognise(first)), None):
        records, again = tee(records)
        table: Table = schema.read(file.name, list(again), told)
        if set(table.lacking).isdisjoint(told):  # any other field of the file can be named too
            return [table]
    if harness.recognise(first):
        return harness.read(file.name, records, problems)
    is_named = first.has(*(name.partition(".")[0] for role, name in told.items() if role == "prediction"))
    if is_note(opening[0]) and not is_named and not (is_alone and first.has("id")):
        return [_Store(file.name, read_store(file.name, records))]
    kind = recognise(first)
    if kind and not (told and (is_alone or is_named)) and not holds_results(opening[0]):
        raise WrongKindOfFile(f"holds {kind.holds}, not a run", file.name, remedy=_OPEN_AS_DATA)
    table = Table.of(file.name, list(records), told)
    if not any(row.cells for row in table.rows):
        raise WrongKindOfFile("holds no records", file.name)
    return [table]


def _read_with(table: Table, known: QuestionIndex) -> TableReading:
    return TableReading(table, known) if known.trajectories else read_alone(table)


def _with_mapping(tables: list[Table], mapping: FieldMapping, refused: list[InputError]) -> list[Table]:
    """The tables as the mapping wants them. One that lacks a named field can still add what the others don't have."""
    for key, wanted in mapping.items():
        meant = [table for table in tables if is_about(key, table.name)]
        if key.endswith(ONLY) and wanted and not any(read_alone(table).systems for table in meant):
            raise InputError(f"No system here is named “{wanted}”", advice="There is only one.")
        if tables and not meant:
            raise InputError(f"No table of this run is named {key.rpartition(':')[0]}.")
    lacking = {table: [role for role in table.lacking if role in for_file(mapping, table.name)] for table in tables}
    kept = []
    for table, roles in lacking.items():
        rest = replace(table, told={k: v for k, v in table.told.items() if k not in roles}) if roles else table
        rivals = {*roles} - {*KEY_ROLES}
        if not roles or (not all(lacking.values()) and rivals.isdisjoint(read_alone(rest).fields.roles)):
            kept.append(rest)
        else:
            absent = some_of([table.told[role] for role in roles])
            advice = read_alone(rest).its_fields
            refused.append(WrongKindOfFile(f"has no field named {absent}", table.name, advice=advice))
    return kept


def _named_by_order(table: Table, other: Table) -> Table | None:
    """For a file of contexts without questions, whose lists are as long as another file's: its rows, named."""
    is_parallel = len(table.rows) > 1 and [row.groups for row in table.rows] == [row.groups for row in other.rows]
    if not is_parallel or "memory_snippets" not in read_alone(table).fields.roles:
        return None
    theirs = read_alone(other).fields.roles
    keys = [column.name for role in (*KEY_ROLES, "trajectory", "type") for column in theirs.get(role, ())]
    pairs = zip(table.rows, other.rows, strict=True)
    rows = [row._replace(cells={name: named.cells.get(name) for name in keys} | row.cells) for row, named in pairs]
    return replace(table, rows=rows)


def _within_limits(file: RunFile, problems: list[Problem]) -> RunFile:
    """A model that loops can write any amount. Where its answer has been scored already, the rest of the run counts."""
    most = limits.ANSWER_CHARACTERS
    entries = list(file.entries)
    for at, entry in enumerate(entries):
        if len(answer := entry.prediction.answer or "") > most:
            fault = f"the answer to {entry.name} is longer than the limit of {most:,} characters"
            if entry.prediction.recorded is None:
                raise InputError(fault, entry.file, entry.line)
            problems.append(Problem("info", entry.file, entry.line, f"{fault}, and was cut. Its score stands"))
            entries[at] = replace(entry, prediction=replace(entry.prediction, answer=answer[:most]))
    return replace(file, entries=tuple(entries))


def _name_of(sources: list[Source]) -> str:
    names = list(dict.fromkeys(source.name for source in sources))
    first = sources[0]
    if isinstance(first, Table):
        return (len(names) > 1 and folder_name(names)) or telling_name(names[0])
    return folder_name(names) or first.dataset_name or own_name(names[0])


def is_data(refusal: InputError) -> bool:
    """Whether the file was refused for being part of a benchmark."""
    return refusal.problem.remedy == _OPEN_AS_DATA


def _no_run(names: list[str], refused: list[InputError]) -> InputError:
    if len(names) == 1:
        return refused[0] if refused else InputError("holds no predictions", names[0])
    telling = sorted(refused, key=lambda error: (not is_data(error), isinstance(error, WrongKindOfFile)))
    lines = [f"None of these {len(names)} files holds predictions.", *map(str, telling[:4])]
    choice = (error.problem.remedy for error in telling if not isinstance(error, WrongKindOfFile))
    if all(isinstance(error, WrongKindOfFile) for error in refused) and any(map(is_data, refused)):
        return InputError("\n".join([*lines, "This is a benchmark."]), remedy=_OPEN_AS_DATA)
    return InputError("\n".join(lines), remedy=next(choice, None))
