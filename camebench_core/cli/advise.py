"""Says why retrieval missed, and tries what would help."""

import re
from pathlib import Path
from textwrap import indent

import click

from camebench_core.cli.grading import Grading, evaluate_paths, retrieval_options
from camebench_core.cli.options import SUMMARY_HELP, output_forms
from camebench_core.cli.terminal import PATH, note, progress_line, say, say_json
from camebench_core.export import tables
from camebench_core.export.advice import advice_record, is_trial_run, kind_tables, trial_run, trial_table
from camebench_core.export.summaries import advice_summary
from camebench_core.files.output import check_file, write_file
from camebench_core.problems import counted
from camebench_core.results import advice as results_advice
from camebench_core.results.advice import Advice, TrialResult, require_retrieval
from camebench_core.results.evaluation import retrieval_of
from camebench_core.retrieval.measures import SCORE


@click.command()
@click.argument("path", metavar="RUN", type=PATH)
@retrieval_options
@click.option("--out-dir", "--out_dir", type=PATH, help="Where to write each trial as a plain run.")
@output_forms(json="Print JSON.", markdown=SUMMARY_HELP)
def advise(path: Path, options: Grading, out_dir: Path | None, form: str) -> None:
    """Say why a run's retrieval missed, and measure what would help."""
    if options.measure == SCORE:
        raise click.UsageError("Trials have no answers to score. Choose a measure of retrieval.")
    (graded,) = evaluate_paths([[path]], options)
    evaluation = require_retrieval(graded if graded.retrieval else retrieval_of(graded.run, k=options.k))
    with progress_line(after=1) as progress:
        advice = results_advice.advise(evaluation, progress)
    files = _write(advice, out_dir) if out_dir else {}
    if form == "json":
        say_json(advice_record(advice, files))
    elif form == "markdown":
        say(advice_summary(advice))
    else:
        trials, *kinds = map(tables.as_text, (trial_table(advice), *kind_tables(advice)))
        headline = f"{tables.caption(evaluation)}: {tables.figure(evaluation.summary.f1)}"
        how = advice.best.trial.how if advice.best else ""
        how = how and f"In your own system, with `hits` as its best turns:\n\n{indent(how, '    ')}"
        say("\n\n".join(filter(None, (f"{headline}\n{advice.verdict}", *kinds, trials, how, advice.method))))


def _write(advice: Advice, folder: Path) -> dict[TrialResult, str]:
    stem = re.sub(r"[^\w.=-]+", "_", advice.evaluation.run.name)[:80].strip("._") or "run"
    paths = {each: folder / f"{stem}+{each.trial.name}.jsonl" for each in advice.trials}
    for path in paths.values():
        check_file(path, is_trial_run)
    for each, path in paths.items():
        write_file(path, trial_run(advice, each), is_trial_run)
    note(f"Wrote {counted(len(paths), 'run')} to {folder}.")
    return {each: str(path) for each, path in paths.items()}
