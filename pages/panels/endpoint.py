"""The fields that say which model is asked, for the judge and the reader alike."""

from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from camebench_core.llm.endpoint import Endpoint, checked_url, configured_url
from camebench_core.problems import InputError
from pages.render.server import is_local
from pages.state.shared import shared


@dataclass(frozen=True)
class EndpointFields:
    role: str
    run_id: str
    url: str
    model: str
    key: str = field(repr=False)

    def remember(self) -> None:
        """So that starting again doesn't offer to send everything to another host. The key is not kept."""
        endpoint = Endpoint.at(self.url, self.model)
        shared().endpoints.update({(self.role, self.run_id): endpoint, (self.role, ""): endpoint})


def endpoint_fields(role: str, run_id: str, default_model: str) -> EndpointFields:
    known = shared().endpoints
    last = (known.get((role, run_id)) or known.get((role, ""))) if is_local() else None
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
    return EndpointFields(role, run_id, url, model, key)
