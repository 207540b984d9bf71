"""Grades and diagnoses one run."""

from collections.abc import Iterator
from statistics import fmean

import click

from camebench_core.cli.gating import enforce, require_complete_option
from camebench_core.cli.grading import (
    Grading,
    Paths,
    advised,
    diagnosed,
    evaluate_paths,
    grading_options,
    reading_lines,
)
from camebench_core.cli.options import SUMMARY_HELP, output_forms
from camebench_core.cli.terminal import PATH, note_after, say, say_json
from camebench_core.export import records, tables
from camebench_core.export.advice import score_record
from camebench_core.export.summaries import score_summary, stage_table
from camebench_core.problems import counted
from camebench_core.results import gates
from camebench_core.results.advice import require_retrieval
from camebench_core.results.caveats import caveats_on
from camebench_core.results.cost import mean_cost
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.findings import findings_of
from camebench_core.retrieval.measures import MEASURES
from camebench_core.services.evaluate import of_answers


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@grading_options
@output_forms(
    json="Print JSON, with every question's diagnosis.", csv="Print one CSV row per question.", markdown=SUMMARY_HELP
)
@click.option("--min-score", type=click.FloatRange(0, 1), metavar="X", help="Exit with 3 if the score is below X.")
@require_complete_option
def score(paths: Paths, options: Grading, form: str, min_score: float | None, require_complete: bool) -> None:
    """Grade and diagnose one run, given as files and folders."""
    (evaluation,) = evaluate_paths([paths], options)
    if options.measure in MEASURES:
        require_retrieval(evaluation)
    checks = [] if min_score is None else [gates.reaches(evaluation, min_score)]
    checks += [gates.is_complete(evaluation)] if require_complete else []
    if form:  # these have no room for what the text says of the files and the figure
        warnings = (f"warning: {caveat.text}" for caveat in caveats_on(evaluation) if caveat.is_warning)
        note_after("\n".join([*reading_lines(evaluation.run), *warnings]))
    rows = evaluation if options.measure else of_answers(evaluation)
    if form == "markdown":
        say(score_summary(diagnosed(evaluation), advised(evaluation), checks))
    elif form == "json":
        say_json(score_record(diagnosed(rows), advised(evaluation)))
    elif form == "csv":
        click.echo(tables.as_csv(records.result_rows(diagnosed(rows), rows.results)), nl=False, color=True)
    else:
        say("\n\n".join(filter(None, _blocks(diagnosed(evaluation)))))
    enforce(checks)


def _blocks(evaluation: Evaluation) -> Iterator[str]:
    findings = findings_of(evaluation)
    yield tables.caption(evaluation)
    yield tables.as_text(tables.score_table(evaluation))
    for facet in ("cause",) if evaluation.retrieval else ("stage", "cause"):
        yield tables.as_text(stage_table(evaluation, facet))
    sentences = findings.caveats if evaluation.retrieval else findings.sentences
    yield "\n".join(sentence.text for sentence in sentences)
    if (advice := advised(evaluation)) and advice.trials:
        yield f"What would help retrieval: {advice.verdict}\n`camebench advise` lists all that was tried."
    yield "\n".join(_side_figures(evaluation))
    yield "\n".join(reading_lines(evaluation.run))


def _side_figures(evaluation: Evaluation) -> Iterator[str]:
    sessions = [recall for result in evaluation.results if (recall := result.session_recall) is not None]
    if sessions and not evaluation.retrieval:
        yield f"Session recall: {fmean(sessions):.4f} over {counted(len(sessions), 'question')}"
    cost = mean_cost(result.cost for result in evaluation.results)
    if cost.context_tokens is not None:
        yield f"Context tokens a question, {'estimated' if cost.estimated else 'recorded'}: {cost.context_tokens:,.0f}"
    if cost.latency is not None:
        yield f"Latency: {cost.latency_written} a question"
