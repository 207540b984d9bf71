"""Did my change help?"""

from camebench_core.problems import InputError
from camebench_core.results.ceiling import evidence_gain
from pages.render import view
from pages.state import url
from pages.state.comparison import comparison_of, list_parameters, repeats_of
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
run, baseline = scope.measured(), scope.measured("baseline")
try:
    comparison = comparison_of(baseline, run)
except InputError as error:
    view.dead_end(
        f"{error} Choose another baseline in the sidebar.", ("Upload a run on the Runs page", view.to("runs"))
    )

with view.progress_bar() as progress:
    for done, pair in enumerate(comparison.pairs):
        if pair.baseline.causes or pair.run.causes:
            progress(done / len(comparison.pairs), "Diagnosing both runs")

outcome = url.get("outcome", "changed")
chosen = {facet: url.get(facet) for facet in ("type", "scale", "stage", "cause") if url.get(facet)}
ids, grader = scope.ids, scope.grader_id
measure = run.retrieval.id if run.retrieval else None
view.show_template(
    "compare",
    comparison=comparison,
    gain=evidence_gain(comparison),
    page=paged(comparison.listed(outcome, chosen), 25),
    outcome=outcome,
    chosen=chosen,
    ids=ids,
    repeats=repeats_of(scope),
    # To Failures, which shows one run. The baseline's link says which of the two is really the run.
    to_run=view.to(
        "failures", grader=grader, measure=measure, trajectory=None, swapped=None, **list_parameters(outcome, chosen)
    ),
    to_baseline=view.to(
        "failures",
        run=ids["baseline"],
        baseline=ids["run"],
        swapped=ids["run"],
        grader=grader,
        measure=measure,
        trajectory=None,
        **list_parameters(outcome, chosen, for_baseline=True),
    ),
)
