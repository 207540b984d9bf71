"""The question that is asked where a run's files can be read in several ways."""

from typing import NamedTuple

from camebench_core.formats.table.roles import FieldMapping
from camebench_core.problems import InputError
from camebench_core.runs.run import Run


class Option(NamedTuple):
    fields: FieldMapping
    """What picks it, beside what was chosen before."""
    run: Run | None
    """None where the options are too many to try them all."""


class Ambiguous(InputError):
    def __init__(self, question: str, file: str, options: list[Option]) -> None:
        super().__init__(question, file)
        self.options = options
