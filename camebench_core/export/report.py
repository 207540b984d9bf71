"""One run as a single HTML file, without scripts or outside requests."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from camebench_core.export import tables
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.facets import FACETS
from camebench_core.results.findings import findings_of
from camebench_core.results.reviews import Reviews, review_of, reviewed_figures
from camebench_core.text.finding import passage

REMINDER = (
    "This report holds benchmark text. Keep it off the public web, so that the benchmark stays out of training sets."
)


def html_report(evaluation: Evaluation, reviews: Reviews | None = None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["figure"] = tables.figure
    several = 1 < len(evaluation.run.trajectories) <= 50
    failures = sorted((result for result in evaluation.results if result.failed), key=lambda result: -result.lost)
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        caption=tables.caption(evaluation),
        reminder=REMINDER,
        synthetic=any(trajectory.synthetic for trajectory in evaluation.run.trajectories.values()),
        scores=tables.score_table(evaluation, ("type", "domain", "scale", *(["within"] if several else []))),
        findings=findings_of(evaluation),
        facets=FACETS,
        failures=[(result, review_of(result, reviews or {})) for result in failures],
        reviewed=reviewed_figures(evaluation, reviews or {}),
        passage=passage,
    )
