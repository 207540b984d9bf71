"""Writes a run's HTML report."""

from pathlib import Path

import click

from camebench_core.cli.grading import (
    Grading,
    Paths,
    advised,
    diagnosed,
    evaluate_paths,
    grading_options,
    reading_lines,
)
from camebench_core.cli.terminal import PATH, note, say
from camebench_core.files.output import check_file, write_file
from camebench_core.reviews.review import NO_REVIEWS
from camebench_core.services.reviews import run_reviews
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.store import Workspace


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@grading_options
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
def report(paths: Paths, options: Grading, out: Path) -> None:
    """Write one run's scores and failures as an HTML file that opens offline."""
    from camebench_core.export.report import REMINDER, html_report

    if any(out.resolve() == path.resolve() for path in (*paths, *options.data)):
        raise click.UsageError("--out names one of the inputs.")
    check_file(out, _is_report)
    evaluation = diagnosed(*evaluate_paths([paths], options))
    try:
        reviews = run_reviews(Workspace(), evaluation.run)
    except WorkspaceError as error:
        reviews = NO_REVIEWS
        note(f"warning: the report holds no reviews. {error}")
    write_file(out, html_report(evaluation, reviews, advised(evaluation)).encode(), _is_report)
    note("\n".join([*reading_lines(evaluation.run), REMINDER]))
    say(str(out))


def _is_report(content: bytes) -> bool:
    """By what every release's report holds."""
    marks = ("· CAME-Bench Explorer</title>", '<p class="notice">This report holds')
    return content.startswith(b"<!doctype html>") and all(mark.encode() in content for mark in marks)
