"""What the commands on runs share: their options, and the way from paths to grades."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from camebench_core.cli.data import open_data
from camebench_core.cli.options import combined, trajectory_option
from camebench_core.cli.terminal import DATA_HELP, PATH, note, note_after, note_problems, progress_line
from camebench_core.files.sources import from_paths
from camebench_core.formats.entries import Reading
from camebench_core.formats.table.roles import ROLES, FieldMapping, unknown_roles
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL
from camebench_core.grading.judge.grader import JudgeGrader
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, counted
from camebench_core.results.advice import Advice, advice_for
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.paths import own_name
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.run import Run
from camebench_core.runs.subset import subset
from camebench_core.services.evaluate import GRADERS, MEASURE_NAMES, evaluate

Paths = Sequence[Path]


def _mapping(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> FieldMapping:
    mapping = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals or unknown_roles({role: name}):
            raise click.BadParameter(f"{pair!r} is not ROLE=NAME. The roles are {', '.join(ROLES)}.")
        mapping[role] = name
    return mapping


@dataclass(frozen=True)
class Grading:
    """The options that say how runs are read and graded."""

    data: Paths
    fields: FieldMapping
    trajectories: Sequence[str]
    without_types: Sequence[str]
    measure: str | None
    k: int | None
    grader: str = "auto"
    model: str = DEFAULT_MODEL
    judge_prompt: Path | None = None

    def benchmark(self) -> Benchmark | None:
        return open_data(self.data, with_notes=False) if self.data else None


_DATA = click.option("--data", type=PATH, multiple=True, help=DATA_HELP)
_GRADER = combined(
    click.option(
        "--grader",
        type=click.Choice(GRADERS),
        default="auto",
        help="`auto` takes recorded scores if there are any, else `fuzzy`.",
    ),
    click.option("--model", default=DEFAULT_MODEL, show_default=True, help="The LLM judge's model."),
    click.option("--judge-prompt", type=PATH, metavar="FILE", help="Its prompt, with {gold} and {answer}."),
)
_READING = combined(
    click.option(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_mapping,
        help=f"Which field has a role: {', '.join(ROLES)}. FILE:ROLE=NAME is for one file, "
        "and only=NAME chooses one of the systems in a file.",
    ),
    click.option(
        "--measure",
        type=click.Choice(MEASURE_NAMES),
        help="The answers' score, or a measure of retrieval. A run without answers gets one by default.",
    ),
    click.option("--k", type=click.IntRange(1), metavar="N", help="Measure retrieval on each question's first N."),
    trajectory_option,
    click.option(
        "--without-type",
        "without_types",
        metavar="TYPE",
        multiple=True,
        help="Leave out these questions. Can be repeated.",
    ),
)
grading_options = combined(_DATA, _GRADER, _READING, options=Grading)
retrieval_options = combined(_DATA, _READING, options=Grading)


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
        note_after(f"warning: one run was read without --field. {refusals[0]}")
    if len({each.name for each in read}) < len(read):  # generic files of one folder, which names them both
        own = [own_name(each.sources[0].name) for each in read]
        if len(set(own)) == len(read):
            return [replace(each, name=name) for each, name in zip(read, own, strict=True)]
    return read


def evaluate_paths(paths: Sequence[Paths], options: Grading, benchmark: Benchmark | None = None) -> list[Evaluation]:
    benchmark = benchmark or options.benchmark()
    return evaluate_runs([join(read, benchmark) for read in _read(paths, options.fields)], options)


def evaluate_runs(runs: Sequence[Run], options: Grading) -> list[Evaluation]:
    note_problems(problem for run in runs for problem in run.problems)
    with progress_line() as progress:
        chosen = [subset(run, options.trajectories, options.without_types) for run in runs]
        evaluations = evaluate(
            chosen,
            options.grader,
            options.model,
            progress,
            note,
            measure=options.measure,
            k=options.k,
            judge_prompt=options.judge_prompt,
        )
    for evaluation in evaluations:
        verdicts = evaluation.grader.verdicts.values() if isinstance(evaluation.grader, JudgeGrader) else ()
        for reason, count in Counter(verdict.error for verdict in verdicts if verdict.error).most_common(5):
            note_after(
                f"warning: {counted(count, 'question')} of {evaluation.run.name} stayed ungraded ({reason}). "
                "Run this again to retry."
            )
    return evaluations


def reading_lines(run: Run) -> list[str]:
    """Which field of each file had which role, unless each has its role's name."""
    lines = []
    for reading in Reading.merged(run.readings):
        if reading.roles and all(fields == (role,) for role, fields in reading.roles.items()):
            continue
        roles = [f"{label} from {' + '.join(f'“{name}”' for name in names)}" for label, names in reading.labelled]
        lines.append(f"Read {reading.file}: {', '.join(roles) or reading.format}")
    return lines


def advised(evaluation: Evaluation) -> Advice | None:
    with progress_line(after=1) as progress:
        return advice_for(evaluation, progress)


def diagnosed(evaluation: Evaluation) -> Evaluation:
    """Works out now, with progress, what printing would otherwise work out in silence."""
    with progress_line(after=1) as progress:
        for done, result in enumerate(evaluation.results):
            if result.causes:
                progress(done / len(evaluation.results), "Diagnosing")
    return evaluation
