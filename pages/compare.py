"""Did my change help?"""

import streamlit as st

from camebench_core.problems import InputError
from camebench_core.results.comparison import Comparison, compare
from camebench_core.results.facets import FACETS
from pages.render import view
from pages.state import url
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
run, baseline = scope.evaluation(), scope.evaluation("baseline")

# Kept per tab, so that paging doesn't repeat the permutation tests.
comparison: Comparison | None = st.session_state.get("comparison")
if comparison is None or comparison.run is not run or comparison.baseline is not baseline:
    try:
        comparison = st.session_state["comparison"] = compare(baseline, run)
    except InputError as error:
        view.dead_end(
            f"{error} Choose another baseline in the sidebar.", ("Upload a run on the Runs page", view.to("runs"))
        )

outcome = url.get("outcome", "changed")
chosen = {facet: url.get(facet) for facet in ("type", "scale", "stage", "cause") if url.get(facet)}
with st.spinner("Comparing"):
    listed = [
        pair
        for pair in comparison.compared
        if (pair.outcome != "tied" if outcome == "changed" else outcome in (pair.outcome, "all"))
        and all(
            value in (*FACETS[facet].of(pair.run), *FACETS[facet].of(pair.baseline)) for facet, value in chosen.items()
        )
    ]
    html = view.render(
        "compare", comparison=comparison, page=paged(listed, 25), outcome=outcome, chosen=chosen, ids=scope.ids
    )
view.show("compare", html)
