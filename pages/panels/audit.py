"""The audit on the Failures page: a random sample, in which nothing shows what the grader made of an answer."""

from camebench_core.results.audit import audit_of
from pages.panels.failure_list import FOLLOWED, asked_for, show_list
from pages.panels.review import review_bar
from pages.render import view
from pages.state import url
from pages.state.reviewing import reviews_of
from pages.state.scope import current_scope

_USUAL_SIZE = 50


@view.following(*FOLLOWED, "step")
def audit_screen() -> None:
    scope = current_scope()
    evaluation, reviews = scope.evaluation(), reviews_of(scope)
    audit = audit_of(evaluation, reviews)
    sample = audit.sample if audit else []
    selected = asked_for(evaluation)
    if selected not in sample:
        selected = audit.open[0] if audit and audit.open and not url.get("step") else None
    if selected:
        detail = review_bar(scope, selected, reviews, blind=True) + view.render("audit_question", result=selected)
    else:
        size = len(sample) or min(_USUAL_SIZE, evaluation.summary.graded)
        detail = view.render("audit_result", evaluation=evaluation, audit=audit, size=size)
    show_list(scope, sample, selected, reviews, detail, "audit")
