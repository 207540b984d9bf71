"""Sets many runs in one table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import click

from camebench_core.cli.grading import Grading, Paths, evaluate_runs, grading_options, reading_lines
from camebench_core.cli.options import combined, output_forms
from camebench_core.cli.terminal import PATH, note, note_problems, progress_line, say_json
from camebench_core.experiments.rows import default_group
from camebench_core.experiments.run_scores import BREAKDOWNS
from camebench_core.experiments.selection import grid_of
from camebench_core.experiments.table import Experiment
from camebench_core.export import experiments
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, printable
from camebench_core.runs.discovery import FoundRun, find_runs_at


@dataclass(frozen=True)
class Layout:
    """The options that shape a table."""

    group: Sequence[str]
    by: str | None
    baseline: str
    published: bool
    labels: Sequence[str]
    digits: int | None


table_options = combined(
    click.argument("paths", metavar="RUN...", type=PATH, nargs=-1, required=True),
    click.option(
        "--group",
        metavar="SETTING,...",
        multiple=True,
        help="Average the runs that agree in these settings, as repeats.",
    ),
    click.option(
        "--by", type=click.Choice(list(BREAKDOWNS)), help="The columns: by type, or with --published by scale."
    ),
    click.option("--baseline", metavar="NAME", default="", help="Test each row against this row, or this run's."),
    click.option("--published", is_flag=True, help="Add the figures that CAME-Bench's authors report."),
    click.option("--label", "labels", metavar="NAME=TEXT", multiple=True, help="Call a row TEXT. Can be repeated."),
    click.option("--digits", type=click.IntRange(0, 10), metavar="N", help="Show scores with N decimals."),
    grading_options,
    layout=Layout,
)


def experiment_of(
    paths: Paths, benchmark: Benchmark | None, layout: Layout, options: Grading
) -> tuple[Experiment, list[Problem]]:
    if unpaired := [pair for pair in layout.labels if "=" not in pair]:
        raise click.UsageError(f"--label {unpaired[0]!r} is not NAME=TEXT.")
    with progress_line(after=1) as progress:
        found_runs, problems = find_runs_at(dict.fromkeys(paths), options.fields, progress, benchmark=benchmark)
    note_problems(problems)
    runs = [found.joined(benchmark) for found in found_runs]
    note("\n".join(reading_lines(replace(runs[0], readings=tuple(each for run in runs for each in run.readings)))))
    evaluations = evaluate_runs(runs, options)
    with progress_line(after=1) as progress:
        grid, left_out = grid_of(evaluations, progress)
    note_problems(left_out)
    group = [name.strip() for names in layout.group for name in names.split(",") if name.strip()]
    if not group and any(found.is_trial for found in found_runs):
        group = default_group(grid.runs)
    baseline = _run_at(layout.baseline, found_runs)
    experiment = Experiment(grid, group, layout.by, baseline, published=layout.published, digits=layout.digits)
    experiment = experiment.labelled(dict(_label(pair, experiment, found_runs) for pair in layout.labels))
    for warning in experiment.warnings:
        note(f"warning: {warning}")
    return experiment, [*problems, *left_out, *(each for run in runs for each in run.problems)]


@click.command()
@table_options
@output_forms(
    json="Print JSON.",
    csv="Print CSV.",
    markdown="Print Markdown.",
    latex="Print a LaTeX table, which needs the booktabs package.",
)
def table(paths: Paths, layout: Layout, options: Grading, form: str) -> None:
    """Which of these runs is best, and at what cost? Each path holds one run, or several."""
    experiment, problems = experiment_of(paths, options.benchmark(), layout, options)
    if form == "json":
        say_json(experiments.experiment_record(experiment, problems))
    elif form == "csv":
        click.echo(experiments.as_csv(experiment), nl=False, color=True)
    else:
        write = {"markdown": experiments.as_markdown, "latex": experiments.as_latex}.get(form, experiments.as_text)
        click.echo(printable(write(experiment)), nl=False)


def _label(pair: str, experiment: Experiment, found_runs: list[FoundRun]) -> tuple[str, str]:
    """Both sides may hold "=", as in `k=5=Top 5`, so the name is the longest that fits a row."""
    parts = pair.split("=")
    for cut in range(len(parts) - 1, 1, -1):
        with suppress(InputError):
            experiment.row_named(name := _run_at("=".join(parts[:cut]), found_runs))
            return name, "=".join(parts[cut:])
    return _run_at(parts[0], found_runs), "=".join(parts[1:])


def _run_at(path: str, found_runs: list[FoundRun]) -> str:
    """The name of the one run in this file or folder, if it is one, and else the text as it is."""
    place = Path(path).resolve()
    there = [each.name for each in found_runs if path and Path(each.files[0].name).resolve().is_relative_to(place)]
    return there[0] if len(there) == 1 else path
