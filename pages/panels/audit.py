"""The audit on the Failures page: a random sample, in which nothing shows what the grader made of an answer."""

from camebench_core.reviews.audit import audit_of, audits_of, between_reviewers
from pages.panels.failure_list import FOLLOWED, asked_for, show_list
from pages.panels.review import review_bar, review_state
from pages.render import view
from pages.state import url
from pages.state.reviews import reviews_of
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
    steps = review_state(scope).audit_steps
    last = steps[-1] if steps and evaluation.by_key.get(steps[-1]) in sample else None
    if audit and selected:
        detail = review_bar(scope, selected, reviews, blind=True, to_undo=last)
        detail += view.render("audit_question", result=selected, following=audit.open_after(selected))
    else:
        # A second reviewer is offered the first one's sample.
        offered = next((plan for plan in reviews.audits if plan.seed is not None), None)
        audits = audits_of(evaluation, reviews)
        detail = view.render(
            "audit_result",
            evaluation=evaluation,
            audit=audit,
            audits=audits,
            between=between_reviewers(audits),
            offered=offered,
            size=min(offered.size if offered else _USUAL_SIZE, evaluation.summary.graded),
            to_undo=last,
        )
    show_list(scope, sample, selected, reviews, detail, "audit")
