"""Warnings and errors about input, each with its file, line and cause."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

MOST_LISTED = 20
Level = Literal["info", "warning", "error"]
Progress = Callable[[float, str], None]
"""Receives the share of the work that is done, from 0 to 1, and what is being done."""


def no_progress(share: float, doing: str) -> None:
    """The default `Progress`: tells nobody."""


class Need(Enum):
    """What would fix a fault, where the way to do it differs between the app, the commands and Python."""

    OPEN_AS_DATA = auto()
    OPEN_ITS_DATA = auto()
    ADD_AS_RUN = auto()
    NAME_A_FIELD = auto()
    TAKE_AS_SCORE = auto()
    DOWNLOAD_AGAIN = auto()


@dataclass(frozen=True)
class Remedy:
    need: Need
    subject: str = ""
    """What the sentence is about, such as the role whose field is to be named."""


Wording = Mapping[Need, str]
"""One front end's sentence for each need, with `{}` for the subject."""


@dataclass(frozen=True)
class Problem:
    level: Level
    file: str | None
    line: int | None
    message: str
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return f"{place(self.file, self.line)}: {self.message}" if self.file else self.message

    def worded(self, wording: Wording) -> "Problem":
        """With its remedy spelt out at the end of its message."""
        if self.remedy is None:
            return self
        sentence = wording[self.remedy.need].format(self.remedy.subject)
        return replace(self, message=_sentences(self.message, sentence), remedy=None)


class InputError(Exception):
    """Input that can't be used. The message names the file, the line if there is one, and the cause."""

    def __init__(
        self,
        fault: str,
        file: str | None = None,
        line: int | None = None,
        *,
        advice: str = "",
        remedy: Remedy | None = None,
    ) -> None:
        """`advice` holds wherever the user is. It and the remedy are left out where the file is merely skipped."""
        self.fault = fault
        self.problem = Problem("error", file, line, _sentences(fault, advice), remedy)
        super().__init__(str(self.problem))

    def as_skipped(self) -> Problem:
        """A damaged file may be one that matters, so skipping it earns a warning."""
        return replace(self.problem, level="warning", message=f"skipped: {self.problem.message}")


class WrongKindOfFile(InputError):
    """A file that is not what was asked for: fatal on its own, merely skipped among useful files."""

    level: Level = "info"

    def as_skipped(self) -> Problem:
        return Problem(self.level, self.problem.file, self.problem.line, f"skipped: {self.fault}")


class UnusableFile(WrongKindOfFile):
    """A file that may have been meant to count, such as an empty one, so that skipping it earns a warning."""

    level = "warning"


def _sentences(first: str, second: str) -> str:
    return f"{first.rstrip('.')}. {second}" if second else first


def place(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names and how many more there are, for a message."""
    shown = ", ".join(name if len(name) <= 80 else name[:79] + "…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def capped(problems: Sequence[Problem], more: Callable[[int], str]) -> list[Problem]:
    """The first few, and a warning that `more` words from the number of the others."""
    shown, rest = list(problems[:MOST_LISTED]), problems[MOST_LISTED:]
    return [*shown, Problem("warning", rest[0].file, None, more(len(rest)))] if rest else shown


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Control characters in data must not steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
