"""Recognises a run's files by their content."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from camebench_core.files import limits
from camebench_core.files.fields import Fields
from camebench_core.files.records import Record, read_records
from camebench_core.files.sources import SourceFile
from camebench_core.formats.entries import RunFile
from camebench_core.formats.format import RunFormat
from camebench_core.formats.registry import Recognised, recognise
from camebench_core.formats.table.reader import read_table
from camebench_core.formats.table.roles import FieldMapping, predicts
from camebench_core.formats.table.rows import Row, table_rows
from camebench_core.problems import InputError, Need, Problem, Remedy, WrongKindOfFile
from camebench_core.runs.paths import folder_name, own_name


@dataclass(frozen=True)
class RunFiles:
    """A run as its files give it, not yet joined with a benchmark."""

    name: str
    files: tuple[RunFile, ...]
    problems: tuple[Problem, ...]


def read_run(files: list[SourceFile], mapping: FieldMapping, name: str | None = None) -> RunFiles:
    read: list[RunFile] = []
    problems: list[Problem] = []
    refused: list[InputError] = []
    for file in files:
        found: list[Problem] = []
        try:
            kind, records = _open(file, found)
            if kind and isinstance(kind.format, RunFormat):
                read += kind.format.read(file.name, records, found)
            elif kind and not mapping:
                raise WrongKindOfFile(f"holds {kind.holds}, not a run", file.name, remedy=Remedy(Need.OPEN_AS_DATA))
            else:
                read.append(read_table(file.name, records, mapping, found))
            problems += found
        except WrongKindOfFile as error:
            refused.append(error)
            problems.append(error.as_skipped())
        except InputError as error:  # a damaged file may be one that matters, so it is more than skipped
            refused.insert(0, error)
            problems.append(Problem("warning", file.name, error.problem.line, f"skipped: {error.problem.message}"))
    if not any(file.entries for file in read):
        raise _no_run(files, refused)
    for entry in (entry for file in read for entry in file.entries):
        if len(entry.prediction.answer or "") > limits.ANSWER_CHARACTERS:
            message = (
                f"the answer to {entry.question.id} is longer than the limit of {limits.ANSWER_CHARACTERS:,} characters"
            )
            raise InputError(message, entry.file, entry.line)
    return RunFiles(name or _name_of(read), tuple(read), tuple(problems))


def first_table(files: list[SourceFile], most: int = 200) -> tuple[str, list[Row]] | None:
    """The name and first rows of a file whose fields could be given roles. The harness's files need none."""
    found = None
    for file in files:
        try:
            kind, records = _open(file, [])
            rows = [] if kind else list(islice(table_rows(records), most))
        except InputError:
            continue
        if kind and isinstance(kind.format, RunFormat):
            return None
        if rows and (found is None or len(rows) > len(found[1])):
            found = (file.name, rows)
    return found


def _open(file: SourceFile, problems: list[Problem]) -> tuple[Recognised | None, Iterator[Record]]:
    if file.path.suffix == ".b64":
        raise WrongKindOfFile("is a blob of the encoded benchmark, not a run", file.name)
    records = read_records(file.name, file.read(), problems)
    opening = list(islice(records, 1))
    first = Fields(opening[0].value if opening else None)
    return None if predicts(first) else recognise(first), chain(opening, records)


def _name_of(files: list[RunFile]) -> str:
    names = list(dict.fromkeys(file.name for file in files))
    own = own_name(names[0])
    if len(names) == 1 and files[0].haystack is None:
        return own
    return folder_name(names) or files[0].dataset_name or own


def _no_run(files: list[SourceFile], refused: list[InputError]) -> InputError:
    if len(files) == 1:
        return refused[0] if refused else InputError("holds no predictions", files[0].name)
    telling = map(str, sorted(refused, key=lambda error: error.problem.remedy != Remedy(Need.OPEN_AS_DATA))[:4])
    return InputError("\n".join([f"None of these {len(files)} files holds predictions.", *telling]))
