"""The reviews that a page shows. A workspace that can't be read has none: the shell has reported it."""

from collections.abc import Sequence

import streamlit as st

from camebench_core.reviews.doubts import Doubts
from camebench_core.reviews.review import NO_REVIEWS, Reviews, SavedReview
from camebench_core.services.migration.reviews import Settler
from camebench_core.workspace.database import WorkspaceError
from pages.state.scope import Scope
from pages.state.shared import shared


@st.cache_resource(show_spinner=False)
def _settler() -> Settler:
    return Settler(shared().workspace, shared().runs)


def reviews_of(scope: Scope) -> Reviews:
    """Of the selected run."""
    try:
        _settler().settle(scope.data_id, scope.benchmark(), scope.run_id)
        return shared().workspace.reviews.of(scope.evaluation().run, scope.run_id)
    except WorkspaceError:
        return NO_REVIEWS


def doubts_of(scope: Scope) -> Doubts:
    try:
        _settler().settle(scope.data_id, scope.benchmark())
        return shared().workspace.reviews.doubts()
    except WorkspaceError:
        return Doubts()


def current_reviews() -> Sequence[SavedReview]:
    """Of all runs, loaded or not."""
    try:
        return shared().workspace.reviews.current()
    except WorkspaceError:
        return ()
