"""One OpenAI-compatible endpoint: retries, time-outs, and servers that lack a feature."""

import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from camebench_core.llm.endpoint import Endpoint
from camebench_core.problems import InputError
from camebench_core.text.words import shorten

if TYPE_CHECKING:
    from openai import APIStatusError

_LONGEST_WAIT = 120.0
_MOST_TOKENS = 2048
_FALLBACKS = {
    "format": ("json_schema", "json_object", None),
    "limit": ("max_tokens", "max_completion_tokens", None),
    "temperature": (0, None),
    "system": ("system", None),
}
"""For each optional part of a request, what to try in turn when a server rejects it."""
_BLAMED = {
    "format": r"response.?format|json.?(?:schema|object|mode)|structured|grammar|guided",
    "limit": r"max_(?:completion_)?tokens",
    "temperature": r"temperature",
    "system": r"\bsystem\b",
}


class Refused(InputError):
    """No request to this endpoint can succeed, so the job stops."""


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply; None asks for plain text."""


@dataclass(frozen=True)
class Reply:
    """What the model said, or in `error` why it said nothing usable."""

    text: str = ""
    error: str = ""


@dataclass(frozen=True)
class RetryPolicy:
    timeout: float = 120.0
    attempts: int = 4
    first_wait: float = 1.0
    concurrency: int = 4


@dataclass
class Connection:
    """Asks from several threads, which share what they learn about the server."""

    endpoint: Endpoint
    key: str = field(repr=False)
    policy: RetryPolicy
    stop: threading.Event

    def __post_init__(self) -> None:
        from openai import OpenAI

        if not re.fullmatch(r"[!-~]*", self.key):
            raise Refused("The key holds a space or an unusual character. Check OPENAI_API_KEY.")
        # Local servers need no key, but the client insists on one.
        self._client = OpenAI(
            base_url=self.endpoint.url, api_key=self.key or "none", timeout=self.policy.timeout, max_retries=0
        )
        self._levels = dict.fromkeys(_FALLBACKS, 0)
        self._answered = False
        self._not_before = 0.0

    def close(self) -> None:
        self._client.close()

    def ask(self, asked: Request) -> Reply | None:
        """None if the job was stopped first."""
        import openai

        levels = dict(self._levels)
        attempt = 0
        while not self.stop.wait(max(0.0, self._not_before - time.monotonic())):
            wait = self.policy.first_wait * 2**attempt
            try:
                reply = self._client.chat.completions.create(**self._request(asked, levels))
            except openai.APIStatusError as error:
                self._answered = True
                failure = f"HTTP {error.status_code}: {self._said(error)}"
                self._stop_if_hopeless(error, failure)
                if _fall_back(levels, error):
                    continue
                wait = _retry_after(error, wait)
                if (error.status_code < 500 and error.status_code not in (408, 409, 429)) or wait > _LONGEST_WAIT:
                    return Reply(error=failure)
            except openai.APITimeoutError:
                failure = f"no reply within {self.policy.timeout:g} seconds"
            except (openai.APIError, ValueError) as error:
                failure = "the connection failed or the reply was cut off"
                if not self._answered and attempt and "Connect" in type(error.__cause__).__name__:
                    raise Refused(
                        f"{self.endpoint.host} can't be reached. Check the endpoint (OPENAI_BASE_URL)."
                    ) from None
            else:
                self._answered, self._levels = True, levels
                return self._read(reply)
            attempt += 1
            if attempt >= self.policy.attempts:
                return Reply(error=failure)
            self._not_before = max(self._not_before, time.monotonic() + wait)
        return None

    def _request(self, asked: Request, levels: dict[str, int]) -> dict[str, Any]:
        form, limit, temperature, system = (_FALLBACKS[part][levels[part]] for part in _FALLBACKS)
        messages = [{"role": "system", "content": asked.system}, {"role": "user", "content": asked.user}]
        if not system:
            messages = [{"role": "user", "content": f"{asked.system}\n\nThe user message:\n{asked.user}"}]
        request: dict[str, Any] = {"model": self.endpoint.model, "messages": messages}
        if form and asked.schema:
            schema = {"json_schema": {"name": "verdict", "strict": True, "schema": asked.schema}}
            request["response_format"] = {"type": form, **(schema if form == "json_schema" else {})}
        if limit:  # reasoning models, which insist on the newer name, count their thinking against it
            request[str(limit)] = _MOST_TOKENS * (1 if limit == "max_tokens" else 8)
        if temperature is not None:
            request["temperature"] = temperature
        return request

    def _read(self, reply: Any) -> Reply:
        try:
            choice = reply.choices[0]
            text, cut_off = self._without_key(choice.message.content or ""), choice.finish_reason == "length"
        except (AttributeError, LookupError, TypeError):
            return Reply(error="the reply is not a chat completion")
        return Reply(error="the reply was cut off at the token limit") if cut_off else Reply(text)

    def _without_key(self, text: str) -> str:
        """Some servers quote the key, whole or starred out, in their errors."""
        text = text.replace(self.key, "[key]") if len(self.key) > 3 else text
        return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text.encode(errors="replace").decode())

    def _said(self, error: "APIStatusError") -> str:
        body = error.body
        return shorten(self._without_key(str(body.get("message", body) if isinstance(body, dict) else body or "")), 200)

    def _stop_if_hopeless(self, error: "APIStatusError", failure: str) -> None:
        host, said = self.endpoint.host, str(error.body).lower()
        no_model = re.search(
            r"model_not_found|(?:invalid|unknown) model|model\b.{0,80}\b(?:not found|not exist|pinned)|pinned to", said
        )
        if error.status_code in (401, 403):
            advice = "Check OPENAI_API_KEY." if self.key else "No key was given: set OPENAI_API_KEY."
            raise Refused(f"{host} refused the key ({failure}). {advice}") from None
        if error.status_code in (404, 405) or no_model:
            advice = "Check the model's name and the endpoint, which usually ends in /v1."
            raise Refused(f"{host} doesn't serve the model {self.endpoint.model} ({failure}). {advice}") from None
        if error.status_code == 402 or "insufficient_quota" in said:
            raise Refused(f"The account at {host} has no quota left ({failure}).") from None


def _fall_back(levels: dict[str, int], error: "APIStatusError") -> bool:
    """Steps down from the part that the server blames, or from any part if it rejects without saying which."""
    said = str(error.body).lower()
    rejected = error.status_code in (400, 422)
    if not rejected and error.status_code not in (500, 501):
        return False
    open_parts = [part for part in _FALLBACKS if levels[part] < len(_FALLBACKS[part]) - 1]
    blamed = [part for part in open_parts if re.search(_BLAMED[part], said) and (rejected or part == "format")]
    if not blamed and rejected and not re.search(r"context|too long|content.?(?:filter|policy)", said):
        blamed = open_parts
    if blamed:
        levels[blamed[0]] += 1
    return bool(blamed)


def _retry_after(error: "APIStatusError", otherwise: float) -> float:
    stated = error.response.headers.get("retry-after", "")
    try:
        return (
            float(stated)
            if re.fullmatch(r"[0-9.]+", stated)
            else parsedate_to_datetime(stated).timestamp() - time.time()
        )
    except ValueError:
        return otherwise
