"""Sets many runs in one table."""

from dataclasses import replace
from pathlib import Path

import click

from camebench_core.cli.gating import at_most_one
from camebench_core.cli.grading import Grading, Paths, evaluate_runs, grading_options, reading_lines
from camebench_core.cli.terminal import PATH, note, note_problems, progress_line, say_json
from camebench_core.experiments.grid import ScoredRun, ScoreGrid
from camebench_core.experiments.run_scores import BREAKDOWNS, scores_of
from camebench_core.experiments.table import Experiment, default_group
from camebench_core.export import experiments
from camebench_core.export.tables import printable
from camebench_core.problems import InputError, Problem
from camebench_core.results.remarks import mark_warning
from camebench_core.runs.proposals import Proposal, propose_from_paths


@click.command()
@click.argument("paths", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option(
    "--group", metavar="SETTING,...", multiple=True, help="Average the runs that agree in these settings, as repeats."
)
@click.option("--by", type=click.Choice(list(BREAKDOWNS)), default="type", show_default=True, help="The breakdown.")
@click.option("--baseline", metavar="NAME", default="", help="Test each row against this row, or this run's.")
@grading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--latex", is_flag=True, help="Print a LaTeX table, which needs the booktabs package.")
def table(
    paths: Paths,
    group: tuple[str, ...],
    by: str,
    baseline: str,
    options: Grading,
    as_json: bool,
    as_csv: bool,
    markdown: bool,
    latex: bool,
) -> None:
    """Which of these runs is best, and at what cost? Each path holds one run, or several."""
    at_most_one(json=as_json, csv=as_csv, markdown=markdown, latex=latex)
    benchmark = options.benchmark()
    with progress_line(after=1) as progress:
        proposals, problems = propose_from_paths(dict.fromkeys(paths), options.fields, progress, benchmark=benchmark)
    note_problems(problems)
    runs = [proposal.joined(benchmark) for proposal in proposals]
    note("\n".join(reading_lines(replace(runs[0], readings=tuple(each for run in runs for each in run.readings)))))
    evaluations = evaluate_runs(runs, options)
    scored_runs = []
    with progress_line(after=1) as progress:
        for done, (run, evaluation) in enumerate(zip(runs, evaluations, strict=True)):
            progress(done / len(runs), f"Grading {run.name}")
            scored_runs.append(ScoredRun(run.name, run.name, run.settings, scores_of([evaluation])))
    grader_id = evaluations[0].grader.id
    for each in [run for run in scored_runs if run.run_scores.record.mark and not run.has_scores(grader_id)]:
        problems = [
            *problems,
            Problem("warning", None, None, f"{mark_warning(each.name, each.run_scores.record.mark)} It is left out."),
        ]
        note_problems(problems[-1:])
        scored_runs.remove(each)
    if not scored_runs:
        raise InputError("No run is left for the table.")
    grid = ScoreGrid(scored_runs, grader_id, options.k)
    settings = [name.strip() for names in group for name in names.split(",") if name.strip()]
    if not settings and any(proposal.is_trial for proposal in proposals):
        settings = default_group(scored_runs)
    experiment = Experiment(grid, settings, by, _run_at(baseline, proposals) or baseline)
    for warning in (*experiment.warnings, *experiment.grader_warnings):
        note(f"warning: {warning}")
    if as_json:
        say_json(
            experiments.experiment_record(experiment, [*problems, *(each for run in runs for each in run.problems)])
        )
    elif as_csv:
        click.echo(experiments.as_csv(experiment), nl=False, color=True)
    else:
        form = experiments.as_markdown if markdown else experiments.as_latex if latex else experiments.as_text
        click.echo(printable(form(experiment)), nl=False)


def _run_at(path: str, proposals: list[Proposal]) -> str:
    """The name of the one run in this file or folder, if it is one."""
    place = Path(path).resolve()
    there = [each.name for each in proposals if path and Path(each.files[0].name).resolve().is_relative_to(place)]
    return there[0] if len(there) == 1 else ""
