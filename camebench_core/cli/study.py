"""Writes runs as one HTML file: a study of many, with their figures for a paper, or a report on one."""

from collections.abc import Callable
from pathlib import Path

import click

from camebench_core.cli.grading import Grading, Paths, diagnosed, evaluate_paths, grading_options, reading_lines
from camebench_core.cli.table import Layout, experiment_of, table_options
from camebench_core.cli.terminal import PATH, note, progress_line, say
from camebench_core.experiments.grid import ScoredRun
from camebench_core.files.output import check_file, write_file, write_folder
from camebench_core.results.evaluation import Evaluation
from camebench_core.reviews.review import Reviews
from camebench_core.services.workspace import Workspace


@click.command()
@table_options
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
@click.option("--figures", type=PATH, metavar="DIR", help="Also write each figure here, as SVG, PDF and CSV.")
@click.option("--no-text", is_flag=True, help="Leave out the benchmark's text and the answers, for a public page.")
def study(paths: Paths, layout: Layout, options: Grading, out: Path, figures: Path | None, no_text: bool) -> None:
    """Write the table, its figures, each run's diagnosis and every question as an HTML file that opens offline."""
    from camebench_core.export.figures import check_renderer, figure_files
    from camebench_core.export.study.page import REMINDER, html_study, is_study, redacted

    _check_out(out, [*paths, *options.data], is_study)
    if figures:
        if out.resolve().is_relative_to(figures.resolve()):
            raise click.UsageError("--figures needs a folder of its own, and --out is in it.")
        check_renderer()

    def reviews_of(_: ScoredRun, evaluation: Evaluation) -> Reviews:
        return Workspace().reviews.for_export(evaluation.run, "", note)

    experiment, _ = experiment_of(paths, benchmark := options.benchmark(), layout, options)
    if figures:
        write_folder(figures, figure_files(redacted(experiment)), command="study")
    with progress_line(after=1) as progress:
        page = html_study(experiment, reviews_of, benchmark, progress, with_text=not no_text)
    write_file(out, page.encode(errors="replace"), is_study)
    if not no_text:
        note(f"{REMINDER} --no-text leaves the text out.")
    say(str(out))


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@grading_options
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
def report(paths: Paths, options: Grading, out: Path) -> None:
    """Write one run's scores and failures as an HTML file that opens offline."""
    from camebench_core.export.study.page import REMINDER, html_report, is_report

    _check_out(out, [*paths, *options.data], is_report)
    benchmark = options.benchmark()
    evaluation = diagnosed(*evaluate_paths([paths], options, benchmark))
    with progress_line(after=1) as progress:
        page = html_report(evaluation, Workspace().reviews.for_export(evaluation.run, "", note), benchmark, progress)
    write_file(out, page.encode(errors="replace"), is_report)
    note("\n".join([*reading_lines(evaluation.run), REMINDER]))
    say(str(out))


def _check_out(out: Path, inputs: Paths, is_own: Callable[[bytes], bool]) -> None:
    if any(out.resolve() == path.resolve() for path in inputs):
        raise click.UsageError("--out names one of the inputs.")
    check_file(out, is_own)
