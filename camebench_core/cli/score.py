"""Grades and diagnoses one run."""

import click

from camebench_core.cli.grading import Paths, diagnosed, evaluate_paths, grading_options
from camebench_core.cli.terminal import PATH, say, say_json
from camebench_core.export import plain, tables
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.results.facets import FACETS
from camebench_core.results.findings import findings_of


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@grading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every question's diagnosis.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one CSV row per question.")
def score(
    paths: Paths, data: Paths, grader: str, model: str, fields: FieldMapping, as_json: bool, as_csv: bool
) -> None:
    """Grade and diagnose one run, given as files and folders."""
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv, not both.")
    evaluation = diagnosed(*evaluate_paths([paths], data, grader, model, fields))
    if as_json:
        say_json(plain.evaluation_record(evaluation))
    elif as_csv:
        click.echo(tables.as_csv(plain.result_rows(evaluation, evaluation.results)), nl=False, color=True)
    else:
        findings = findings_of(evaluation)
        blocks = [tables.caption(evaluation), tables.as_text(tables.score_table(evaluation))]
        for facet in ("stage", "cause"):
            rows = [
                [FACETS[facet].name(loss.value), str(loss.failures), f"{loss.lost:.4f}"]
                for loss in findings.losses[facet]
            ]
            blocks += (
                [tables.as_text([[FACETS[facet].title, "Failures", f"Lost {evaluation.measure}"], *rows])]
                if rows
                else []
            )
        say("\n\n".join(filter(None, [*blocks, "\n".join(sentence.text for sentence in findings.sentences)])))
