"""Asks one OpenAI-compatible endpoint, and says in plain words why it got no reply."""

import re
import threading
from typing import TYPE_CHECKING, Any

from camebench_core.llm.dialect import ROOM_FOR_REASONING, Dialect
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.transport import LONGEST_PAUSE, RetryPolicy, open_client, pause_asked
from camebench_core.problems import InputError
from camebench_core.text.thinking import without_thinking
from camebench_core.text.words import shorten

if TYPE_CHECKING:
    from openai import APIStatusError

_NO_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown) model|model\b.{0,80}\b(?:not found|not exist|pinned)|pinned to"
)
_ABOUT_THE_CONTENT = re.compile(r"context|too long|content.?(?:filter|policy|management)")


class Refused(InputError):
    """No request to this endpoint can succeed for now, so the job stops."""


class Connection:
    """Asks from several threads, which share what they learn about the server."""

    def __init__(self, endpoint: Endpoint, key: str, policy: RetryPolicy, stop: threading.Event) -> None:
        if not re.fullmatch(r"[!-~]*", key):
            raise Refused("The key holds a space or an unusual character. Check OPENAI_API_KEY.")
        self._endpoint, self._key, self._policy, self._stop = endpoint, key, policy, stop
        self._client = open_client(endpoint, key, policy, stop)
        self._accepted: Dialect | None = None
        """What the server is known to take. From then on, a rejection is that one request's affair."""
        self._guessed: Dialect | None = None
        self._reasons = False

    @property
    def is_guessing(self) -> bool:
        """Whether a part was left out on a guess that the next request will confirm or refute."""
        return self._accepted is None and self._guessed is not None

    def close(self) -> None:
        self._client.close()

    def ask(self, request: Request) -> Reply | None:
        """None if the job was stopped first."""
        import openai

        try:
            return self._ask(request)
        except openai.APIStatusError as error:
            return Reply(error=self._failure(error))
        except (openai.OpenAIError, ValueError) as error:
            if self._stop.is_set():
                return None
            if "Connect" in type(error.__cause__).__name__:
                raise Refused(f"{self._endpoint.host} can't be reached. Check the endpoint.") from None
            if isinstance(error, openai.APITimeoutError):
                return Reply(error=f"no reply within {self._policy.timeout:g} seconds")
            return Reply(error="the connection failed or the reply was cut off")

    def _ask(self, request: Request) -> Reply:
        completion, most_tokens = self._complete(request)
        try:
            choice = completion.choices[0]
            text = self._without_key(choice.message.content or "")
            refusal = self._without_key(choice.message.refusal or "")
        except (AttributeError, LookupError, TypeError):
            return Reply(error="the reply is not a chat completion")
        if refusal:
            return Reply(error=f"the model refused: {shorten(refusal, 200)}")
        if choice.finish_reason == "content_filter":
            return Reply(error="the server's content filter withheld the reply")
        if choice.finish_reason != "length":
            return Reply(text)
        # Under a character a token: they went on reasoning. A model that merely rambles is not given more.
        if most_tokens < ROOM_FOR_REASONING and len(without_thinking(text)) < most_tokens:
            self._reasons = True
            return self._ask(request)
        return Reply(error="the reply was cut off at the token limit")

    def _complete(self, request: Request) -> tuple[Any, int]:
        """The completion and its token limit, in the first dialect that the server takes."""
        import openai

        dialect = self._accepted or Dialect()
        guesses = iter(() if self._accepted else dialect.guesses(request))
        is_sure = True
        while True:
            most_tokens = dialect.most_tokens(request, reasons=self._reasons)
            try:
                completion = self._client.chat.completions.create(
                    model=self._endpoint.model, **dialect.arguments(request, most_tokens)
                )
            except openai.APIStatusError as error:
                self._stop_if_hopeless(error)
                complaint, rejected = str(error.body).lower(), error.status_code in (400, 422)
                about_content = bool(_ABOUT_THE_CONTENT.search(complaint))
                other = dialect.avoiding(complaint, request)
                if not rejected and not (error.status_code in (500, 501) and other and other.format != dialect.format):
                    raise
                is_sure = is_sure and bool(other) and not about_content
                if not (other := other or (None if about_content else next(guesses, None))):
                    raise
                dialect = other
            else:
                if not self._accepted and (is_sure or dialect == self._guessed):
                    self._accepted = dialect
                self._guessed = dialect
                return completion, most_tokens

    def _without_key(self, text: str) -> str:
        """Some servers quote the key, whole or starred out, in their errors."""
        text = text.replace(self._key, "[key]") if len(self._key) > 3 else text
        return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text.encode(errors="replace").decode())

    def _failure(self, error: "APIStatusError") -> str:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or ""
        return f"HTTP {error.status_code}: {shorten(self._without_key(str(said)), 200)}"

    def _stop_if_hopeless(self, error: "APIStatusError") -> None:
        host, model, status = self._endpoint.host, self._endpoint.model, error.status_code
        failure, complaint = self._failure(error), str(error.body).lower()
        if status == 401:
            advice = "Check the key (OPENAI_API_KEY)." if self._key else "No key was given: set OPENAI_API_KEY."
            raise Refused(f"{host} refused the key ({failure}). {advice}") from None
        if status == 403 and not self._accepted:  # later, it is about one request, as a moderation filter's is
            advice = f"Your region or the model {model} may not be allowed, or the account may lack the permission."
            raise Refused(f"{host} forbids the request ({failure}). {advice}") from None
        if status in (404, 405) or _NO_MODEL.search(complaint):
            advice = "Check the model's name and the endpoint, which usually ends in /v1."
            raise Refused(f"{host} doesn't serve the model {model} ({failure}). {advice}") from None
        if status == 402 or "insufficient_quota" in complaint:
            raise Refused(f"The account at {host} has no quota left ({failure}).") from None
        if (pause := pause_asked(error.response)) > LONGEST_PAUSE:
            advice = "Start again then: the replies so far are stored."
            raise Refused(f"{host} asks for a wait of {pause / 60:,.0f} minutes ({failure}). {advice}") from None
