"""Writes a run's HTML report."""

from collections.abc import Callable
from pathlib import Path

import click

from camebench_core.cli.grading import Grading, Paths, diagnosed, evaluate_paths, grading_options, reading_lines
from camebench_core.cli.terminal import PATH, note, progress_line, say
from camebench_core.files.output import check_file, write_file
from camebench_core.services.review_catalog import readable_reviews
from camebench_core.workspace.store import Workspace


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@grading_options
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
def report(paths: Paths, options: Grading, out: Path) -> None:
    """Write one run's scores and failures as an HTML file that opens offline."""
    from camebench_core.export.study.page import REMINDER, html_report, is_report

    check_out(out, [*paths, *options.data], is_report)
    benchmark = options.benchmark()
    evaluation = diagnosed(*evaluate_paths([paths], options, benchmark))
    with progress_line(after=1) as progress:
        page = html_report(evaluation, readable_reviews(Workspace(), evaluation.run, "", note), benchmark, progress)
    write_file(out, page.encode(errors="replace"), is_report)
    note("\n".join([*reading_lines(evaluation.run), REMINDER]))
    say(str(out))


def check_out(out: Path, inputs: Paths, is_own: Callable[[bytes], bool]) -> None:
    if any(out.resolve() == path.resolve() for path in inputs):
        raise click.UsageError("--out names one of the inputs.")
    check_file(out, is_own)
