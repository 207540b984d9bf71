"""Makes runs: runs a memory system, and has the standard reader answer."""

import os
import shlex
import subprocess
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec

from camebench_core.cli.terminal import DATA_HELP, PATH, note, note_problems, open_data, progress_line, say
from camebench_core.files.sources import from_paths
from camebench_core.llm.endpoint import Endpoint, configured_url
from camebench_core.model import Trajectory
from camebench_core.problems import InputError, counted
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run
from camebench_core.runs.run import QuestionKey
from camebench_core.systems.answering import Answering, usual_budget
from camebench_core.systems.context import PAPER_BUDGET, default_budget
from camebench_core.systems.loading import FULL_CONTEXT, load_system
from camebench_core.systems.out_file import OutFile, open_out_file
from camebench_core.systems.reader import ReaderJob
from camebench_core.systems.rows import PlainRow, Recipe
from camebench_core.systems.running import Running, chosen_questions
from camebench_core.workspace.store import Workspace

_READER_HELP = "The model that answers, at OPENAI_BASE_URL."
_RETRY = "Run this again to retry."
_command_line = subprocess.list2cmdline if os.name == "nt" else shlex.join
_data = click.option("--data", type=PATH, multiple=True, required=True, help=DATA_HELP)
_out = click.option("--out", type=PATH, metavar="FILE", required=True, help="The run to write, or to go on with.")
_budget = click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="TOKENS",
    help=f"Cut each context to this, by rank. By default {PAPER_BUDGET:,} on CAME-Bench, except for full-context.",
)


def _settings(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.encode(errors="replace").decode().partition("=")
        if not equals or not name:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        try:
            settings[name] = msgspec.json.decode(value)
        except msgspec.DecodeError:
            settings[name] = value
    return settings


@click.command()
@click.argument("system")
@_data
@_out
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="A keyword argument for the system. The value is read as JSON where it is JSON.",
)
@click.option("--reader", metavar="MODEL", help=f"{_READER_HELP} Without one, the run only retrieves.")
@_budget
@click.option("--trajectory", "trajectories", metavar="ID", multiple=True, help="Only this one. Can be repeated.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N questions.")
def run(
    system: str,
    data: Sequence[Path],
    out: Path,
    settings: Mapping[str, Any],
    reader: str | None,
    budget: int | None,
    trajectories: Sequence[str],
    limit: int | None,
) -> None:
    """Run a memory system on a benchmark.

    SYSTEM is FILE.py:NAME, MODULE:NAME, bm25, full-context or oracle. NAME is a function `retrieve(question, history,
    **settings)`, or a class `Memory(history, **settings)` whose objects are called with each question. It returns a
    list of turn ids or of texts, best first.
    """
    endpoint = None if reader is None else Endpoint.at(configured_url(), reader)
    benchmark = open_data(data, with_notes=False)
    keys = chosen_questions(benchmark, trajectories, limit)
    budget = budget or (None if system == FULL_CONTEXT else default_budget(benchmark.trajectories.values()))
    running = Running(load_system(system, settings, budget), benchmark, endpoint.model if endpoint else None, budget)
    with _writing(out, data, running.recipe) as file:
        with progress_line() as progress:
            running.retrieve(keys, file, progress, note)
        if endpoint:
            _read(list(file.rows.values()), set(keys), benchmark.trajectories, endpoint, file)


@click.command()
@click.argument("path", metavar="RUN", type=PATH)
@_data
@click.option("--reader", metavar="MODEL", required=True, help=_READER_HELP)
@_out
@click.option("--add-evidence", is_flag=True, help="Add each question's supporting turns, which gives a ceiling.")
@_budget
def answer(path: Path, data: Sequence[Path], reader: str, out: Path, add_evidence: bool, budget: int | None) -> None:
    """Have a reader answer from what a run retrieved."""
    endpoint = Endpoint.at(configured_url(), reader)
    source = join(read_run(from_paths([path]), {}), open_data(data, with_notes=False))
    note_problems(source.problems)
    answering = Answering(source, endpoint.model, budget or usual_budget(source), add_evidence=add_evidence)
    advice = f"Retrieval failed in {path}: mend that run, then run this again."
    with _writing(out, data, answering.recipe, advice) as file:
        kept = {key: row for key, row in file.rows.items() if row.has_context}
        rows = [kept.get(row.key, row) for row in answering.rows()]
        _read(rows, source.predictions, source.trajectories, endpoint, file)


@contextmanager
def _writing(path: Path, data: Sequence[Path], recipe: Recipe, if_retrieval_failed: str = _RETRY) -> Iterator[OutFile]:
    with open_out_file(path, recipe) as file:
        for warning in file.warnings:
            note(f"warning: {warning}")
        if file.rows:
            note(f"Going on with {path}, which holds {counted(len(file.rows), 'question')}.")
        try:
            yield file
        except KeyboardInterrupt:
            note("\nStopped. Nothing is lost: the same command goes on from here.")
            raise
    errors = Counter((row.error, row.has_context) for row in file.rows.values() if row.error)
    for (reason, has_context), count in errors.most_common(5):
        advice = _RETRY if has_context else if_retrieval_failed
        note(f"warning: {counted(count, 'question')} failed ({reason}). {advice}")
    failed = f", of which {errors.total():,} failed" if errors else ""
    ceiling = " It saw the evidence, so its score is a ceiling." if recipe.saw_evidence else ""
    say(f"{path} holds {counted(len(file.rows), 'question')}{failed}.{ceiling}")
    options = [word for each in data for word in ("--data", str(each))]
    note(f"See it in the app: {_command_line(['camebench', *options, '--run', str(path)])}")


def _read(
    rows: Sequence[PlainRow],
    chosen: Collection[QuestionKey],
    trajectories: Mapping[str, Trajectory],
    reader: Endpoint,
    file: OutFile,
) -> None:
    """Has the chosen rows answered. Replies go to the workspace as they arrive, and to the file now and then."""
    workspace = Workspace()
    job = ReaderJob((row for row in rows if row.key in chosen), trajectories, reader, workspace.replies)
    if job.requests:
        workspace.check_writable()
    due = 0.0

    def save() -> None:
        nonlocal due
        start, read = time.monotonic(), {row.key: row for row in job.rows()}
        latest = (read.get(row.key, row) for row in rows)
        file.replace(row for row in latest if row.key in file.rows or row.prediction or row.error)
        due = start + 20 * (time.monotonic() - start)

    try:
        with progress_line() as progress:

            def report(share: float, doing: str) -> None:
                progress(share, doing)
                if time.monotonic() >= due:
                    save()

            job.complete(f"Reading with {reader.model}", report, note)
    finally:
        save()
    if job.failed and not any(row.prediction for row in file.rows.values()):
        raise InputError(f"The reader answered nothing: {job.failures.most_common(1)[0][0]}")
