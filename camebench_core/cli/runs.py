"""The commands that score, compare and report runs."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from camebench_core.analysis import comparison
from camebench_core.analysis.evaluation import Evaluation
from camebench_core.analysis.facets import FACETS
from camebench_core.analysis.findings import findings_of
from camebench_core.cli.terminal import DATA_HELP, PATH, note, note_problems, open_data, progress_line, say, say_json
from camebench_core.export import records, tables
from camebench_core.files.sources import from_paths
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL
from camebench_core.problems import InputError, counted
from camebench_core.runs.join import join
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.roles import ROLES, FieldMapping
from camebench_core.workspace.evaluating import GRADERS, evaluate

Paths = Sequence[Path]


def _mapping(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> FieldMapping:
    mapping = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals or role not in ROLES:
            raise click.BadParameter(f"{pair!r} is not ROLE=NAME. The roles are {', '.join(ROLES)}.")
        mapping[role] = name
    return mapping


def _grading_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--data", type=PATH, multiple=True, help=DATA_HELP),
        click.option(
            "--grader",
            type=click.Choice(GRADERS),
            default="auto",
            help="`auto` takes recorded scores if there are any, else `fuzzy`.",
        ),
        click.option("--model", default=DEFAULT_MODEL, show_default=True, help="The LLM judge's model."),
        click.option(
            "--field",
            "fields",
            metavar="ROLE=NAME",
            multiple=True,
            callback=_mapping,
            help=f"Which field has a role: {', '.join(ROLES)}.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _read(paths: Sequence[Paths], fields: FieldMapping) -> list[RunFiles]:
    """Of two runs, only one may need the mapping."""
    read, refusals = [], []
    for files in map(from_paths, paths):
        try:
            read.append(read_run(files, fields))
        except InputError as refusal:
            refusals.append(refusal)
            if not fields or len(refusals) == len(paths):
                raise refusals[0] from None
            read.append(read_run(files, {}))
    if refusals:
        note(f"warning: one run was read without --field. {refusals[0]}")
    return read


def _evaluations(
    paths: Sequence[Paths], data: Paths, grader: str, model: str, fields: FieldMapping
) -> list[Evaluation]:
    benchmark = open_data(data, with_notes=False) if data else None
    runs = [join(read, benchmark) for read in _read(paths, fields)]
    note_problems(problem for run in runs for problem in run.problems)
    with progress_line() as progress:
        evaluations = evaluate(runs, grader, model, progress)
    for evaluation in evaluations:
        for reason, count in Counter(
            verdict.error for verdict in evaluation.grader.verdicts.values() if verdict.error
        ).most_common(5):
            note(
                f"warning: {counted(count, 'question')} of {evaluation.run.name} stayed ungraded ({reason}). "
                "Run this again to retry."
            )
    return evaluations


def _diagnosed(evaluation: Evaluation) -> Evaluation:
    """Works out now, with progress, what printing would otherwise work out in silence."""
    with progress_line(after=1) as progress:
        for done, result in enumerate(evaluation.results):
            if result.causes:
                progress(done / len(evaluation.results), "Diagnosing")
    return evaluation


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@_grading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every question's diagnosis.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one CSV row per question.")
def score(
    paths: Paths, data: Paths, grader: str, model: str, fields: FieldMapping, as_json: bool, as_csv: bool
) -> None:
    """Grade and diagnose one run, given as files and folders."""
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv, not both.")
    evaluation = _diagnosed(*_evaluations([paths], data, grader, model, fields))
    if as_json:
        say_json(records.evaluation_record(evaluation))
    elif as_csv:
        click.echo(tables.as_csv(records.result_rows(evaluation, evaluation.results)), nl=False, color=True)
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


@click.command()
@click.argument("baseline", type=PATH)
@click.argument("run", type=PATH)
@_grading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def compare(
    baseline: Path, run: Path, data: Paths, grader: str, model: str, fields: FieldMapping, as_json: bool
) -> None:
    """Test whether RUN is better than BASELINE."""
    compared = comparison.compare(*_evaluations([[baseline], [run]], data, grader, model, fields))
    for warning in compared.warnings:
        note(f"warning: {warning}")
    if as_json:
        say_json(records.comparison_record(compared))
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


@click.command()
@click.argument("paths", type=PATH, nargs=-1, required=True)
@_grading_options
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
def report(paths: Paths, data: Paths, grader: str, model: str, fields: FieldMapping, out: Path) -> None:
    """Write one run's scores and failures as an HTML file that opens offline."""
    from camebench_core.export.report import REMINDER, html_report

    if any(out.resolve() == path.resolve() for path in (*paths, *data)):
        raise click.UsageError("--out names one of the inputs.")
    evaluation = _diagnosed(*_evaluations([paths], data, grader, model, fields))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(html_report(evaluation), encoding="utf-8")
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", str(out)) from error
    note(REMINDER)
    say(str(out))
