"""The SDK's client for one endpoint. The SDK retries; hooks make it obey a stop, and share a server's pause."""

import os
import re
import threading
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from camebench_core.files.fields import Fields
from camebench_core.files.records import parse_json
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.reply import first_choice

if TYPE_CHECKING:
    from openai import OpenAI

LONGEST_PAUSE = 120.0


@dataclass(frozen=True)
class RetryPolicy:
    timeout: float = 600.0
    """A model on a CPU, or one that reasons, can take minutes, and a retry would pay for them again."""
    attempts: int = 4
    concurrency: int = 4
    grace: float = 3.0
    """How long a stopped job waits for the replies that are on their way."""


def open_client(endpoint: Endpoint, key: str, policy: RetryPolicy, stop: threading.Event) -> "OpenAI":
    """Once `stop` is set, a call raises `OpenAIError` in place of sending."""
    import openai

    not_before = 0.0

    def before_sending(request: Any) -> None:
        if stop.wait(max(0.0, not_before - time.monotonic())):
            raise openai.OpenAIError("stopped")
        if not endpoint.is_configured:  # some SDK versions merge in the environment's, if it is in another letter case
            request.headers["Authorization"] = f"Bearer {key}"

    def on_reply(response: Any) -> None:
        nonlocal not_before
        if response.is_success and b'"error"' in response.read():
            response.status_code = _real_status(Fields(parse_json(response.text)))
        if response.is_error:
            pause = pause_asked(response)
            not_before = max(not_before, time.monotonic() + min(pause, LONGEST_PAUSE))
            if pause > LONGEST_PAUSE or b"insufficient_quota" in response.read():
                response.headers["x-should-retry"] = "false"

    key = key or "none"  # local servers need no key, but the SDK insists on one
    headers: dict[str, Any] = {}
    if not endpoint.is_configured:
        headers = dict.fromkeys(_ambient_headers(), openai.Omit())
    if endpoint.api_version:
        headers["api-key"] = key
    return openai.OpenAI(
        base_url=endpoint.base_url,
        api_key=key,
        timeout=openai.Timeout(policy.timeout, connect=10),
        max_retries=policy.attempts - 1,
        default_headers=headers,
        default_query={"api-version": endpoint.api_version} if endpoint.api_version else None,
        http_client=openai.DefaultHttpxClient(event_hooks={"request": [before_sending], "response": [on_reply]}),
    )


def _real_status(body: Fields) -> int:
    """A gateway that has already sent its 200 can report a failure only in the body."""
    choice = first_choice(body)
    error = body.get("error") or choice.get("error")
    if not error and choice.text("finish_reason") != "error":
        return 200
    stated = (Fields(error).text(name) or body.text(name) for name in ("code", "status", "status_code"))
    return next((int(code) for code in stated if re.fullmatch("[45][0-9][0-9]", code)), 502)


def _ambient_headers() -> list[str]:
    """The names of those that the SDK takes from the environment, whatever the endpoint."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    custom = (line.partition(":")[0].strip() for line in lines if ":" in line)
    return ["OpenAI-Organization", "OpenAI-Project", *(name for name in custom if name.lower() != "authorization")]


def pause_asked(response: Any) -> float:
    """In seconds. The SDK reads the same headers, but for one request only, and doesn't say what it found."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]+)?", stated := response.headers.get(name, "")):
            return float(stated) / per_second
    try:
        return float(parsedate_to_datetime(stated).timestamp() - time.time())
    except ValueError:
        return 0.0
