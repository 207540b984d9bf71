"""Which model really answers. llama.cpp serves whatever is loaded, under any name."""

import re
import threading
from dataclasses import replace
from typing import TypeVar

from camebench_core.files.fields import Fields
from camebench_core.llm.client import Connection
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.store import ReplyStore
from camebench_core.llm.transport import RetryPolicy

AnyEndpoint = TypeVar("AnyEndpoint", bound=Endpoint)
_QUICK = RetryPolicy(timeout=10, attempts=1)


def as_last_seen(endpoint: AnyEndpoint, store: ReplyStore) -> AnyEndpoint:
    """Sends nothing."""
    return replace(endpoint, served=store.served(endpoint))


def identify(endpoint: AnyEndpoint, store: ReplyStore, key: str = "", replied: str = "") -> AnyEndpoint:
    """Goes by the server's list of models, and where that tells nothing by the name that a reply gave."""
    with Connection(endpoint, key, _QUICK, threading.Event()) as connection:
        listed = connection.models()
    if len(listed) == 1:
        model = _described(listed[0], endpoint.model)
    else:  # a server that lists the name among others picks by name, whatever it calls the result
        is_listed = _short(endpoint.model) in (_short(each.text("id")) for each in listed)
        model = "" if is_listed or _short(replied) == _short(endpoint.model) else _short(replied)
    if model:
        store.note_served(endpoint, model)
    return as_last_seen(endpoint, store)


def _described(model: Fields, asked: str) -> str:
    """Behind an alias, vLLM still gives the model's path, and llama.cpp its size."""
    name, size = _short(model.text("root", "id")), Fields(model.get("meta")).text("size")
    return f"{name}, {size} bytes" if size and name == _short(asked) else name


def _short(name: str) -> str:
    return re.split(r"[/\\]", name.rstrip("/"))[-1].removesuffix(":latest")[:120]
