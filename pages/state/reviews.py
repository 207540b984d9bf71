"""The reviews that a page shows. A workspace that can't be read has none: the shell has reported it."""

from camebench_core.reviews.matching import Doubts
from camebench_core.reviews.review import NO_REVIEWS, Reviews, SavedReview
from camebench_core.workspace.database import WorkspaceError
from pages.state.scope import Scope
from pages.state.shared import shared


def reviews_of(scope: Scope) -> Reviews:
    """Of the selected run."""
    try:
        shared().runs.update_reviews(scope.benchmark(), scope.run_id)
        return shared().workspace.reviews.of(scope.evaluation().run, scope.run_id)
    except WorkspaceError:
        return NO_REVIEWS


def doubts_of(scope: Scope) -> Doubts:
    try:
        shared().runs.update_reviews(scope.benchmark())
        return shared().workspace.reviews.doubts()
    except WorkspaceError:
        return Doubts()


def reviews_of_other_runs(scope: Scope) -> list[SavedReview]:
    """Of the runs that are neither loaded nor deleted."""
    try:
        kept = shared().workspace.reviews
        known = {*scope.listed_runs, *kept.deleted_runs()}
        return [saved for saved in kept.current() if saved.run_id not in known]
    except WorkspaceError:
        return []
