"""Results go to standard output; problems and progress go to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from camebench_core.problems import Need, Problem, Progress, Wording, printable

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked here: a path that can't be used is bad input (status 1), not bad usage (status 2)."""
DATA_HELP = "The benchmark: a folder, a zip or a file. Repeat it to name a trajectory's files one by one."
WORDING: Wording = {
    Need.OPEN_AS_DATA: "Give it as --data.",
    Need.OPEN_ITS_DATA: "Give the benchmark that it answers as --data.",
    Need.ADD_AS_RUN: "Give it to `camebench score`.",
    Need.NAME_A_FIELD: "Say which field is which, as with --field {}=NAME.",
    Need.TAKE_AS_SCORE: 'To only average one of them, use --field "verdict={}".',
    Need.DOWNLOAD_AGAIN: "Download the benchmark again with `camebench fetch`.",
}
"""How each need is met on the command line."""
_MOST_PROBLEMS = 40


def say(text: str) -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def note_after(text: str) -> None:
    """Waits for the end of the command, so that its result comes first."""
    if text:
        click.get_current_context().meta.setdefault("notes", []).append(text)


def flush_notes() -> None:
    for text in click.get_current_context().meta.pop("notes", ()):
        note(text)


def say_json(record: Any) -> None:
    click.echo(json.dumps(record, indent=2))


def note_problems(problems: Iterable[Problem]) -> None:
    listed = list(problems)
    for problem in listed[:_MOST_PROBLEMS]:
        note_after(f"{problem.level}: {problem.worded(WORDING)}")
    if len(listed) > _MOST_PROBLEMS:
        note_after(f"and {len(listed) - _MOST_PROBLEMS:,} more; --json lists them all")


@contextmanager
def progress_line(after: float = 0.0) -> Iterator[Progress]:
    """Reports once the work has taken `after` seconds: in place on a terminal, and as occasional lines in a log."""
    due, shown, on_terminal = time.monotonic() + after, "", sys.stderr.isatty()

    def report(share: float, doing: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due and (line := printable(f"{share:4.0%} {doing}")) != shown:
            due, shown = time.monotonic() + (0.1 if on_terminal else 2), line
            click.echo(f"\r{line}\x1b[K" if on_terminal else line, err=True, nl=not on_terminal)

    try:
        yield report
    finally:
        if shown and on_terminal:
            click.echo(err=True)
