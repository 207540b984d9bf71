"""Did my change help?"""

from camebench_core.problems import InputError
from camebench_core.results.ceiling import evidence_gain
from pages.render import view
from pages.state import url
from pages.state.comparison import comparison_of, failures_link, repeats_of
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
run, baseline = scope.measured(), scope.measured("baseline")
try:
    comparison = comparison_of(baseline, run)
except InputError as error:
    upload = ("Upload a run on the Runs page", view.to("runs"))
    view.dead_end(f"{error} Choose another baseline in the sidebar.", upload)
with view.progress_bar() as progress:
    for done, pair in enumerate(comparison.pairs):
        if pair.baseline.causes or pair.run.causes:
            progress(done / len(comparison.pairs), "Diagnosing both runs")

outcome = url.get("outcome", "changed")
chosen = {facet: url.get(facet) for facet in ("type", "scale", "stage", "cause") if url.get(facet)}
view.show_template(
    "compare",
    comparison=comparison,
    gain=evidence_gain(comparison),
    page=paged(comparison.listed(outcome, chosen), 25),
    outcome=outcome,
    chosen=chosen,
    ids=scope.ids,
    repeats=repeats_of(scope),
    to_run=failures_link(scope, outcome, chosen),
    to_baseline=failures_link(scope, outcome, chosen, of_baseline=True),
)
