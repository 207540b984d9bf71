"""Makes runs: runs a memory system, and has the standard reader answer."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec

from camebench_core.cli.data import open_data
from camebench_core.cli.options import combined, trajectory_option
from camebench_core.cli.terminal import DATA_HELP, PATH, note, note_problems, progress_line, say
from camebench_core.files.sources import from_paths
from camebench_core.problems import InputError, counted
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run
from camebench_core.services.make_runs import RunOptions, answer_run, run_system
from camebench_core.systems.budget import PAPER_BUDGET
from camebench_core.systems.calls import DEFAULT_TIMEOUT
from camebench_core.systems.out_file import OutFile

_READER_HELP = "The model that answers, at OPENAI_BASE_URL."
_RETRY = "Run this again to retry."
_command_line = subprocess.list2cmdline if os.name == "nt" else shlex.join


_shared_options = combined(
    click.option("--data", type=PATH, multiple=True, required=True, help=DATA_HELP),
    click.option("--out", type=PATH, required=True, help="The run file to write or to resume."),
    click.option("--overwrite", is_flag=True, help="Start the file afresh, if `run` or `answer` wrote it."),
    click.option("--prompt", type=PATH, metavar="FILE", help="The reader's prompt, with {context} and {question}."),
    click.option(
        "--budget",
        type=click.IntRange(1),
        metavar="TOKENS",
        help=f"Cut each context to this, by rank. By default {PAPER_BUDGET:,} words on CAME-Bench.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="How many calls run at once. By default 1 of the system's, and 4 of the reader's.",
    ),
)


def _values(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, list[Any]]:
    values: dict[str, dict[str, Any]] = {}
    for pair in pairs:
        name, equals, text = pair.encode(errors="replace").decode().partition("=")
        if not equals or not name:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            value = text
        values.setdefault(name, {})[repr(value)] = value
    return {name: list(distinct.values()) for name, distinct in values.items()}


@click.command()
@click.argument("system")
@_shared_options
@click.option(
    "--set",
    "values",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_values,
    help="A keyword argument for the system, read as JSON where it is JSON. "
    "Repeat a name to make one run for each value, in the folder --out.",
)
@click.option("--reader", metavar="MODEL", help=f"{_READER_HELP} Without one, the run only retrieves.")
@trajectory_option
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only N questions, over all types and trajectories.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="How long one call of the system may take.",
)
def run(
    system: str,
    data: Sequence[Path],
    values: Mapping[str, list[Any]],
    trajectories: Sequence[str],
    limit: int | None,
    timeout: float,
    **given: Any,
) -> None:
    """Run a memory system on a benchmark.

    SYSTEM is FILE.py:NAME, MODULE:NAME, bm25, hybrid, embeddings, mem0, full-context or oracle. NAME is a function
    `retrieve(question, history, **settings)`, or a class with `add(turns)` and `search(question, **settings)`. It
    returns turn ids, texts or notes, best first, or its own answer.
    """
    options = RunOptions(tell=note, progress=progress_line, **given)
    with _resumable(options):
        files = run_system(system, open_data(data, with_notes=False), values, options, trajectories, limit, timeout)
    _summarise(files, options.out, data, _RETRY)


@click.command()
@click.argument("path", metavar="RUN", type=PATH)
@_shared_options
@click.option("--reader", metavar="MODEL", required=True, help=_READER_HELP)
@click.option("--add-evidence", is_flag=True, help="Add each question's supporting turns, which gives a ceiling.")
def answer(path: Path, data: Sequence[Path], add_evidence: bool, **given: Any) -> None:
    """Have a reader answer from what a run retrieved."""
    options = RunOptions(tell=note, progress=progress_line, **given)
    if options.out.resolve() == path.resolve():
        raise InputError("is the run to be answered", str(path), advice="It was left untouched. Choose another --out.")
    source = join(read_run(from_paths([path]), {}), open_data(data, with_notes=False))
    note_problems(source.problems)
    with _resumable(options):
        file = answer_run(source, options, add_evidence=add_evidence)
    _summarise([file], options.out, data, f"Retrieval failed in {path}: fix that run, then run this again.")


@contextmanager
def _resumable(options: RunOptions) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note(f"\nStopped. Nothing is lost: the same command{' without --overwrite' * options.overwrite} resumes here.")
        raise


def _summarise(files: Sequence[OutFile], out: Path, data: Sequence[Path], if_system_failed: str) -> None:
    for file in files:
        errors = Counter((row.error, row.system_failed) for row in file.rows.values() if row.error)
        for (reason, system_failed), count in errors.most_common(5):
            advice = if_system_failed if system_failed else _RETRY
            note(f"warning: {counted(count, 'question')} failed ({reason}). {advice}")
        failed = f", of which {errors.total():,} failed" if errors else ""
        ceiling = " It saw the evidence, so its score is a ceiling." if file.spec.saw_evidence else ""
        say(f"{file.path} holds {counted(len(file.rows), 'question')}{failed}.{ceiling}")
    options = [word for each in data for word in ("--data", str(each))]
    if len(files) > 1:
        note(f"Compare them: {_command_line(['camebench', 'table', str(out), *options])}")
    note(f"See it in the app: {_command_line(['camebench', *options, '--run', str(out)])}")
