"""The fields that say which model is asked, for the judge and the reader alike."""

from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from camebench_core.llm.endpoint import Endpoint, checked_url, configured_url
from camebench_core.llm.served import AnyEndpoint, as_last_seen
from camebench_core.problems import InputError
from camebench_core.workspace.database import WorkspaceError
from pages.render import view
from pages.render.server import is_local
from pages.state.shared import shared

MODEL_CHANGED = "model-changed"


@dataclass(frozen=True)
class EndpointFields:
    role: str
    run_id: str
    url: str
    model: str
    key: str = field(repr=False)

    def endpoint(self, kind: type[AnyEndpoint]) -> AnyEndpoint:
        return as_last_seen(kind.at(self.url, self.model), shared().workspace.replies)


def endpoint_fields(role: str, run_id: str, default_model: str) -> EndpointFields:
    """They start as they last were, so that resuming doesn't offer to send everything to another model."""
    last = None
    with suppress(WorkspaceError):  # the shell has reported it
        last = shared().workspace.replies.last_endpoint(role, run_id)
    last = last if last and (is_local() or last.is_configured) else None
    url, shown, hint = configured_url(), "", "Local servers need none"
    with suppress(InputError):  # an endpoint that is refused may hold a password, and must not be shown
        shown = last.url if last else checked_url(url)
    if is_local():
        about = "Any OpenAI-compatible server, such as vLLM, Ollama or llama.cpp."
        url = st.text_input("Endpoint", shown, key=f"{role}-endpoint", help=about)
    with st.container(horizontal=True):
        model = st.text_input("Model", last.model if last else default_model, key=f"{role}-model")
        with suppress(InputError):
            hint = "Taken from OPENAI_API_KEY" if Endpoint.at(url, model).configured_key else hint
        key = st.text_input(
            "Key, for this job only", type="password", key=f"{role}-key", placeholder=hint, autocomplete="off"
        )
    if st.session_state.pop(MODEL_CHANGED, False):
        view.notice("The server has loaded another model under this name, so the stored replies differ.", "warning")
    return EndpointFields(role, run_id, url, model, key)
