"""Compares two runs."""

from pathlib import Path

import click

from camebench_core.cli.grading import Paths, evaluate_paths, grading_options
from camebench_core.cli.terminal import PATH, note, say, say_json
from camebench_core.export import plain, tables
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.results import comparison
from camebench_core.results.facets import FACETS


@click.command()
@click.argument("baseline", type=PATH)
@click.argument("run", type=PATH)
@grading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def compare(
    baseline: Path, run: Path, data: Paths, grader: str, model: str, fields: FieldMapping, as_json: bool
) -> None:
    """Test whether RUN is better than BASELINE."""
    compared = comparison.compare(*evaluate_paths([[baseline], [run]], data, grader, model, fields))
    for warning in compared.warnings:
        note(f"warning: {warning}")
    if as_json:
        say_json(plain.comparison_record(compared))
        return
    rows = {compared.measure: compared.score, "answer-turn recall": compared.recall}
    by_type = {f"  {FACETS['type'].name(name)}": group for name, group in compared.breakdowns["type"].items()}
    table = [["", "n", "Baseline", "Run", "Difference", "95% interval", "p", "Wins/ties/losses"]]
    for name, paired in {compared.measure: compared.score, **by_type, **rows}.items():
        if paired:
            figures = [
                f"{paired.baseline:.4f}",
                f"{paired.run:.4f}",
                f"{paired.difference:+.4f}",
                "{:+.3f} to {:+.3f}".format(*paired.interval),
            ]
            table.append(
                [
                    name,
                    f"{paired.questions:,}",
                    *figures,
                    f"{paired.p_value:.2g}",
                    f"{paired.wins}/{paired.ties}/{paired.losses}",
                ]
            )
    say(
        f"{compared.run.run.name} against the baseline {compared.baseline.run.name}, "
        f"by the {compared.run.grader.label}\n"
    )
    say(
        "\n".join(
            [
                tables.as_text(table),
                "",
                *compared.verdict,
                *([compared.recall.in_words("answer-turn recall")] if compared.score and compared.recall else []),
                compared.method,
            ]
        )
    )
