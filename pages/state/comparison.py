"""The comparison that a tab is showing, and its list of questions when that is followed to Failures."""

from typing import NamedTuple

from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.settings import are_repeats
from camebench_core.problems import InputError
from camebench_core.results.comparison import Comparison, compare
from camebench_core.results.evaluation import Evaluation, retrieval_of
from camebench_core.results.facets import FACETS
from camebench_core.runs.run import QuestionKey
from pages.render import view
from pages.state import url
from pages.state.memo import per_tab
from pages.state.scope import Scope
from pages.state.shared import shared

PARAMETERS = ("changed", "among")
"""On Failures: Compare's outcome, and its filters as `facet:value`."""
_OUTCOMES = {
    "changed": "Changed from {}",
    "fixed": "Better than in {}",
    "broken": "Worse than in {}",
    "tied": "Tied with {}",
    "all": "Compared with {}",
}
_REVERSED = {"fixed": "broken", "broken": "fixed"}


class ComparedList(NamedTuple):
    keys: set[QuestionKey]
    label: str


def comparison_of(baseline: Evaluation, run: Evaluation) -> Comparison:
    """Kept per tab, so that paging doesn't repeat the permutation tests."""
    return per_tab("comparison", lambda: compare(baseline, run), baseline, run)


def repeats_of(scope: Scope) -> dict[str, list[ScoredRun]]:
    """By role, the runs that differ from the one compared only in a seed."""
    runs = {run.id: run for run in scope.scored_runs()}
    return {
        role: [
            run
            for run in runs.values()
            if run.id not in scope.ids.values() and are_repeats(run.settings, runs[own].settings)
            if run.run_scores.record.mark == runs[own].run_scores.record.mark
            if run.run_scores.shares_questions_with(runs[own].run_scores)
        ]
        for role, own in scope.ids.items()
        if own in runs
    }


def failures_link(scope: Scope, outcome: str, chosen: dict[str, str], *, of_baseline: bool = False) -> str:
    """To the questions that Compare lists. The baseline's link says which of the two is really the run."""
    measure = scope.measured().retrieval
    roles = {"run": scope.ids["baseline"], "baseline": scope.run_id, "swapped": scope.run_id}
    return view.to(
        "failures",
        **roles if of_baseline else {"swapped": None},
        grader=scope.grader_id,
        measure=measure.id if measure else None,
        trajectory=None,
        changed=_REVERSED.get(outcome, outcome) if of_baseline else outcome,
        status="all",
        among=[f"{facet}:{value}" for facet, value in chosen.items()],
    )


def compared_list(scope: Scope) -> ComparedList | None:
    """The questions that the URL keeps from Compare, if it does."""
    baseline = scope.listed_runs.get(url.get("baseline"))
    if baseline is None or not url.get("changed"):
        return None
    outcome = url.get("changed") if url.get("changed") in _OUTCOMES else "changed"
    filters = (each.partition(":") for each in url.get_all("among"))
    chosen = {facet: value for facet, _, value in filters if facet in FACETS}
    try:
        run, own = scope.read(baseline), scope.measured()
        measured = own.retrieval and retrieval_of(run, own.retrieval.by, own.k)
        before = measured or shared().runs.evaluations(run).get(scope.grader_id)
        pairs = comparison_of(before, own).listed(outcome, chosen) if before else []
    except InputError:
        pairs = []
    named = (FACETS[facet].name(value) for facet, value in chosen.items())
    return ComparedList({pair.run.key for pair in pairs}, ", ".join((_OUTCOMES[outcome].format(baseline.name), *named)))
