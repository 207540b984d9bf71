"""Splits files that hold several systems or settings into one run for each."""

from collections.abc import Mapping
from typing import NamedTuple

from camebench_core.files.sources import SourceFile
from camebench_core.formats.entries import Setting
from camebench_core.formats.table.mapping import ONLY, FieldMapping
from camebench_core.formats.table.reader import Table
from camebench_core.runs.reading import open_files


class Part(NamedTuple):
    name: str
    settings: Mapping[str, Setting]
    fields: FieldMapping
    """With these, `read_run` reads this part alone."""


def split_runs(files: list[SourceFile], mapping: FieldMapping) -> list[Part]:
    """Empty where the files hold one run, or none, or where the mapping has already chosen one."""
    tables = [each for each in open_files(files, mapping, [], []) if isinstance(each, Table) and ONLY not in each.told]
    systems = {system.name: system for table in tables for system in table.systems}
    return [Part(name, system.settings, {**mapping, ONLY: name}) for name, system in systems.items()]
