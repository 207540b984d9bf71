"""One run as a single HTML file, without scripts or outside requests."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from camebench_core.export import tables
from camebench_core.export.advice import kind_tables, trial_table
from camebench_core.problems import counted
from camebench_core.results.advice import Advice
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.findings import findings_of
from camebench_core.reviews.audit import audits_of, between_reviewers
from camebench_core.reviews.facets import facets_with, reviewed_losses
from camebench_core.reviews.review import NO_REVIEWS, Reviews, reviewed_figures, without_doubted
from camebench_core.text.finding import passage

REMINDER = (
    "This report holds benchmark text. Keep it off the public web, so that the benchmark stays out of training sets."
)


def html_report(evaluation: Evaluation, reviews: Reviews = NO_REVIEWS, advice: Advice | None = None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = tables.figure
    environment.filters["counted"] = counted
    several = 1 < len(evaluation.run.trajectories) <= 50
    failures = sorted((result for result in evaluation.results if result.failed), key=lambda result: -result.lost)
    findings = findings_of(evaluation)
    said = {key for key, each in reviews.questions.items() if each.remarks}
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        caption=tables.caption(evaluation),
        reminder=REMINDER,
        synthetic=any(trajectory.synthetic for trajectory in evaluation.run.trajectories.values()),
        scores=tables.score_table(evaluation, ("type", "domain", "scale", *(["within"] if several else []))),
        findings=findings,
        advice=advice,
        advice_tables=[trial_table(advice), *kind_tables(advice)] if advice else [],
        facets=facets_with(reviews),
        failures=failures,
        reviews=reviews,
        reviewed_passes=[result for result in evaluation.results if not result.failed and result.key in said],
        losses={
            **findings.losses,
            **{facet: reviewed_losses(evaluation.results, facet, reviews) for facet in ("cause", "tag")},
        },
        audits=(audits := audits_of(evaluation, reviews)),
        between=between_reviewers(audits),
        undoubted=without_doubted(evaluation, reviews),
        reviewed=reviewed_figures(evaluation, reviews),
        passage=passage,
    )
