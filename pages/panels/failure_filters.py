"""Which of a run's questions the Failures page lists."""

from collections.abc import Sequence

from markupsafe import Markup

from camebench_core.results.evaluation import FAILED, Result
from camebench_core.results.facets import FACETS, grouped
from camebench_core.results.findings import differ
from camebench_core.reviews.facets import REVIEW_STATES, facets_with, select
from camebench_core.reviews.review import Reviews
from camebench_core.reviews.suspects import REASONS, Suspects
from camebench_core.text.words import shorten
from pages.panels.controls import Controls
from pages.state import comparison, url
from pages.state.scope import Scope

_FACETS = (*FACETS, "tag", "review")
PARAMETERS = (*_FACETS, "q", "suspect", "disagree", *comparison.PARAMETERS)
_WITH_A_BOX = {
    "type": "Type",
    "within": "Trajectory",
    "stage": "Stage",
    "cause": "Main cause",
    "reply": "Reply",
    "tag": "Tag",
}


class Filters:
    def __init__(self, scope: Scope, suspects: Suspects) -> None:
        self._scope, self._evaluation, self._suspects = scope, scope.measured(), suspects
        self._listed: tuple[object, list[Result]] = (None, [])
        self._compared: comparison.ComparedList | None = None

    def listed(self, reviews: Reviews) -> list[Result]:
        """Stays as it is while the filters do, so that a review doesn't pull a question from under the next key."""
        if (filters := [url.get_all(name) for name in PARAMETERS]) != self._listed[0]:
            self._compared = comparison.compared_list(self._scope)
            self._listed = (filters, self._select(reviews))
        return self._listed[1]

    def controls(self, reviews: Reviews) -> dict[str, Markup]:
        row, facets = Controls(("question", "turn", "page")), facets_with(reviews)
        if url.get("suspect"):
            row.choose("Suspect for", "suspect", {"any": "Any reason", **REASONS}, "any", width=230)
        else:
            row.choose("Status", "status", self._statuses(), self._usual_status())
        for facet, label in _WITH_A_BOX.items():
            values = self._values(facet, reviews)
            if url.get(facet) or len(values) > (facet == "within"):
                row.choose(label, facet, {value: facets[facet].name(value) for value in values})
        row.choose("Review", "review", REVIEW_STATES)
        row.search_box("Search", "Any text")
        return row.added

    def chips(self, reviews: Reviews) -> list[tuple[str, Sequence[str]]]:
        """The filters that only a link can set, each with its parameters."""
        scope, facets = self._scope, facets_with(reviews)
        boxed = (*_WITH_A_BOX, "review", *(() if url.get("suspect") else ("status",)))
        chips: list[tuple[str, Sequence[str]]] = [
            (f"{facets[facet].title}: {shorten(facets[facet].name(value), 40)}", [facet])
            for facet in _FACETS
            for value in url.get_all(facet)
            if facet not in boxed or len(url.get_all(facet)) > 1
        ]
        if self._compared:
            chips.append((shorten(self._compared.label, 60), comparison.PARAMETERS))
        if rival := scope.graded["run"].get(url.get("disagree")):
            chips.append((f"Graded otherwise by the {rival.grader.label}", ["disagree"]))
        return chips

    def _values(self, facet: str, reviews: Reviews) -> Sequence[str]:
        if facet == "tag":
            return reviews.tags
        corrected = reviews.causes if facet == "cause" else ()
        return list(dict.fromkeys((*grouped(self._evaluation, facet), *corrected)))

    def _statuses(self) -> list[str]:
        return ["failed", "all", *grouped(self._evaluation, "status")]

    def _usual_status(self) -> str:
        """What a reviewer said of a question holds whatever its grade, and an unclear reply may have passed."""
        is_reviewed = url.get("review") not in ("", "not reviewed")
        by_review = is_reviewed or any(map(url.get, ("cause", "tag", "suspect", "reply")))
        return "all" if by_review or not self._evaluation.summary.graded else "failed"

    def _select(self, reviews: Reviews) -> list[Result]:
        scope, evaluation = self._scope, self._evaluation
        status = url.get("status") if url.get("status") in self._statuses() else self._usual_status()
        statuses = {"failed": FAILED, "all": ()}.get(status, (status,))
        chosen = {facet: url.get_all(facet) for facet in _FACETS} | {"status": statuses}
        listed = select(evaluation, chosen, url.get("q"), reviews)
        if self._compared:
            listed = [result for result in listed if result.key in self._compared.keys]
        if rival := scope.graded["run"].get(url.get("disagree")):
            listed = [result for result in listed if differ(evaluation, rival, result.key)]
        return self._suspects.among(listed, url.get("suspect")) if url.get("suspect") else listed
