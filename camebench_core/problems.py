"""What a reader has to say about its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "warning", "error"]
Progress = Callable[[float, str], None]
"""Receives the share of the work that is done, from 0 to 1, and what is being done."""


def no_progress(share: float, doing: str) -> None:
    """The default `Progress`: tells nobody."""


@dataclass(frozen=True)
class Problem:
    level: Level
    file: str | None
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{place(self.file, self.line)}: {self.message}" if self.file else self.message


class InputError(Exception):
    """Input that can't be used. The message names the file, the line if there is one, and the cause."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        self.problem = Problem("error", file, line, message)
        super().__init__(str(self.problem))


class WrongKindOfFile(InputError):
    """A file that is not what was asked for: fatal on its own, merely skipped among useful files."""

    level: Level = "info"

    def as_skipped(self) -> Problem:
        """Says what the file is, without the advice that follows."""
        what = self.problem.message.partition(". ")[0]
        return Problem(self.level, self.problem.file, self.problem.line, f"skipped: {what}")


class UnusableFile(WrongKindOfFile):
    """A file that may have been meant to count, such as an empty one, so that skipping it earns a warning."""

    level = "warning"


def place(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names and how many more there are, for a message."""
    shown = ", ".join(name if len(name) <= 80 else name[:79] + "…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
