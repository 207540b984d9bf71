"""Fills the template. Whatever may quote the benchmark is compressed, or left out, and only figures stay plain."""

import base64
import gzip
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from camebench_core.charts.exporting import printed
from camebench_core.charts.losses import loss_figure
from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.settings import written
from camebench_core.experiments.table import Experiment
from camebench_core.export import experiments, tables
from camebench_core.export.advice import kind_tables, trial_table
from camebench_core.export.figures import figure_names, figure_of
from camebench_core.export.records import Json
from camebench_core.export.study.questions import QuestionData, SharedRun, review_text
from camebench_core.export.study.redaction import Redaction
from camebench_core.export.summaries import loss_table, stage_table
from camebench_core.files.sources import fingerprint
from camebench_core.model import Benchmark
from camebench_core.problems import Progress, counted, no_progress
from camebench_core.results.advice import advice_for
from camebench_core.results.caveats import Sentence
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.findings import findings_of
from camebench_core.reviews.audit import audits_of, between_reviewers
from camebench_core.reviews.facets import facets_with, reviewed_losses
from camebench_core.reviews.review import NO_REVIEWS, Reviews, reviewed_figures, without_doubted
from camebench_core.text.words import sentence_case

REMINDER = (
    "This file holds benchmark text, compressed. Keep it off the public web, so that the benchmark stays out of "
    "training sets."
)
_FIGURE_WIDTH = 520


def html_report(
    evaluation: Evaluation,
    reviews: Reviews = NO_REVIEWS,
    benchmark: Benchmark | None = None,
    progress: Progress = no_progress,
) -> str:
    run = SharedRun(tables.marked(evaluation.run.name, evaluation.mark), evaluation, reviews, evaluation.run.settings)
    return _page([run], None, benchmark, progress, with_text=True)


def html_study(
    experiment: Experiment,
    reviews_of: Callable[[ScoredRun, Evaluation], Reviews],
    benchmark: Benchmark | None,
    progress: Progress = no_progress,
    *,
    with_text: bool = True,
) -> str:
    runs = []
    shared = redacted(experiment)
    for row in shared.rows:
        for run in row.runs:
            evaluation, name = experiment.grid.evaluation(run), run.name if len(row.runs) > 1 else row.name
            reviews = reviews_of(run, evaluation)
            runs.append(SharedRun(tables.marked(name, evaluation.mark), evaluation, reviews, run.settings))
    return _page(runs, shared, benchmark, progress, with_text=with_text)


def redacted(experiment: Experiment) -> Experiment:
    """Before a figure shortens a name, which could leave half a secret."""
    own = Redaction([], [run.settings for run in experiment.grid.runs])

    def shared(row: ScoreRow) -> ScoreRow:
        name, settings = own.text(row.name), own.settings(row.settings)
        for key, value in settings.items():
            if _is_wordy(key, text := written(value)):
                settings[key] = short = f"text {fingerprint([text])[:4]}"
                name = name.replace(text, short)
        return replace(row, name=name, settings=settings)

    return experiment.renamed(shared)


def _is_wordy(name: str, setting: str) -> bool:
    """Such as a prompt, which may quote the benchmark."""
    return len(setting.split()) > 3 and name not in ("system", "method", "model")


def is_study(content: bytes, kind: str = "study") -> bool:
    return content.startswith(b"<!doctype html>") and f'content="CAME-Bench Explorer {kind}">'.encode() in content[:600]


def is_report(content: bytes) -> bool:
    """Of this release or an earlier one."""
    marks = ("· CAME-Bench Explorer</title>", '<p class="notice">This report holds')
    is_earlier = content.startswith(b"<!doctype html>") and all(mark.encode() in content for mark in marks)
    return is_earlier or is_study(content, "report")


def _page(
    runs: Sequence[SharedRun],
    experiment: Experiment | None,
    benchmark: Benchmark | None,
    progress: Progress,
    *,
    with_text: bool,
) -> str:
    redaction = Redaction([run.evaluation.run for run in runs], [run.settings for run in runs])
    redact = redaction.text
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: redact(value) if type(value) is str else value,
    )
    environment.filters.update(figure=tables.figure, counted=counted, sentence=sentence_case)
    environment.filters["table"] = lambda rows: tables.html_table([list(map(redact, row)) for row in rows])
    environment.filters["file_name"] = lambda path: PurePosixPath(path).name
    sections = []
    for done, run in enumerate(runs):
        progress(done / len(runs), f"Diagnosing {run.name}")
        shown = {name: written(value) for name, value in redaction.settings(run.settings).items()}
        wordy = {name: shown.pop(name) for name in list(shown) if _is_wordy(name, shown[name])}
        sections.append(_section(run, redact) | {"settings": shown, "wordy_settings": wordy})
    data = QuestionData(runs, redact, with_text=with_text).record()
    script, (plotly, plotly_hash) = files(__package__).joinpath("study.js").read_text("utf-8"), _plotly()
    trajectories = {key: each for run in runs for key, each in run.evaluation.run.trajectories.items()}
    return environment.get_template("study.html").render(
        experiment=experiment,
        table=experiment and experiments.experiment_table(experiment),
        footnotes=experiment and experiments.footnotes_of(experiment),
        figures=[printed(figure_of(experiment, name), _FIGURE_WIDTH) for name in figure_names(experiment)]
        if experiment
        else [],
        runs=sections,
        questions=len(data["questions"]),
        benchmark=benchmark,
        trajectories=list(trajectories.values()),
        version=version("camebench-explorer"),
        with_text=with_text,
        reminder=REMINDER,
        review_text=review_text,
        pack=lambda quoting: _packed(json.dumps(data | {"quoting": quoting}, separators=(",", ":")).encode()),
        plotly=plotly,
        script=Markup(script),
        hashes=Markup(f"{_hash(script.encode())} {plotly_hash}"),
    )


def _section(run: SharedRun, redact: Callable[[str], str]) -> Json:
    evaluation, reviews = run.evaluation, NO_REVIEWS if run.evaluation.retrieval else run.reviews
    findings, advice, audits = findings_of(evaluation), advice_for(evaluation), audits_of(evaluation, reviews)
    facets, several = facets_with(reviews), 1 < len(evaluation.run.trajectories) <= 50
    ranked = {facet: findings.losses[facet] for facet in ("slot", "entity", "partition", "wrong")}
    reviewed = reviewed_figures(evaluation, reviews)
    ranked |= {facet: reviewed_losses(evaluation.results, facet, reviews) for facet in ("cause", "tag") if reviewed}
    caption = redact(tables.caption(evaluation, run.name))
    return {
        "name": run.name,
        "evaluation": evaluation,
        "caption": caption,
        "sentences": [each for each in findings.sentences if not _may_quote(each)],
        "scores": tables.score_table(evaluation, ("type", "domain", "scale", *["within"] * several)),
        "figure": printed(loss_figure(evaluation, caption), _FIGURE_WIDTH)
        if any(each.failed for each in evaluation.results)
        else None,
        "faults": [stage_table(evaluation, facet) for facet in ("stage", "cause")],
        "advice": advice,
        "advice_tables": [trial_table(advice), *kind_tables(advice)] if advice else [],
        "audits": [each for each in audits if each.agreement],
        "between": between_reviewers(audits),
        "reviewed": reviewed,
        "undoubted": without_doubted(evaluation, reviews),
        "reviews": reviews,
        "quoting": {
            "sentences": list(filter(_may_quote, findings.sentences)),
            "losses": [
                loss_table(losses[:8], facets[facet], evaluation.measure, " after review" * (facet == "cause"))
                for facet, losses in ranked.items()
                if losses
            ],
        },
    }


def _may_quote(sentence: Sentence) -> bool:
    """Such as the commonest wrong answer, or a judge's reason for giving no verdict."""
    return not sentence.filters.keys() <= {"pattern", "type", "status"} or "ungraded" in sentence.filters.values()


def _packed(content: bytes) -> Markup:
    return Markup(base64.b64encode(gzip.compress(content, 6, mtime=0)).decode())


def _hash(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"


@cache
def _plotly() -> tuple[Markup, str]:
    script = files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    return _packed(script), _hash(script)
