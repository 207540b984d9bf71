"""Compares two runs."""

from pathlib import Path

import click

from camebench_core.cli.gating import enforce, require_complete_option
from camebench_core.cli.grading import Grading, evaluate_paths, grading_options, reading_lines
from camebench_core.cli.options import SUMMARY_HELP, output_forms
from camebench_core.cli.terminal import PATH, note_after, say, say_json
from camebench_core.export import records, summaries, tables
from camebench_core.problems import InputError
from camebench_core.results import comparison, gates
from camebench_core.retrieval.measures import only_retrieves
from camebench_core.services.evaluate import of_answers


@click.command()
@click.argument("baseline", type=PATH)
@click.argument("run", type=PATH)
@grading_options
@output_forms(json="Print JSON.", markdown=SUMMARY_HELP)
@click.option("--fail-if-worse", is_flag=True, help="Exit with 3 if RUN is worse beyond chance, or answers too little.")
@require_complete_option
def compare(
    baseline: Path, run: Path, options: Grading, form: str, fail_if_worse: bool, require_complete: bool
) -> None:
    """Test whether RUN is better than BASELINE."""
    before, after = evaluate_paths([[baseline], [run]], options)
    note_after("\n".join([*reading_lines(before.run), *reading_lines(after.run)]))
    # A run that has lost its answers must not pass on its retrieval.
    is_mixed = not options.measure and only_retrieves(before.run) != only_retrieves(after.run)
    gated = [of_answers(side) if is_mixed else side for side in (before, after)]
    checks = [gates.is_no_worse(*gated)] if fail_if_worse else []
    checks += [gates.is_complete(side) for side in reversed(gated) if require_complete]
    try:
        compared = comparison.compare(before, after)
    except InputError:
        if form == "markdown" and checks:
            say("\n\n".join(summaries.gate_lines(checks)))
        enforce(checks)
        raise
    for warning in compared.warnings:
        note_after(f"warning: {warning}")
    if form == "json":
        say_json(records.comparison_record(compared))
    elif form == "markdown":
        say(summaries.comparison_summary(compared, checks))
    else:
        table = tables.as_text(summaries.comparison_table(compared))
        sentences = "\n".join([*summaries.conclusions(compared), compared.method])
        say("\n\n".join([summaries.comparison_caption(compared), table, sentences]))
    enforce(checks)
