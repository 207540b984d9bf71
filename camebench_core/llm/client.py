"""Asks one OpenAI-compatible endpoint, and says in plain words why it got no reply."""

import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from camebench_core.files.fields import Fields
from camebench_core.files.records import parse_json
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.reply import CUT_OFF, Reply, first_choice, read_completion
from camebench_core.llm.request import ROOM_FOR_REASONING, Dialect, Request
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


class Failed(Exception):
    """One request got no usable reply."""


class Connection:
    """Asks from several threads, which share what they learn about the server."""

    def __init__(self, endpoint: Endpoint, key: str, policy: RetryPolicy, stop: threading.Event) -> None:
        """Without a key, the environment's is used if this is the environment's endpoint."""
        if not re.fullmatch(r"[!-~]*", key := (key or endpoint.configured_key).strip()):
            raise Refused("The key holds a space or an unusual character. Check OPENAI_API_KEY.")
        self._endpoint, self._key, self._policy, self._stop = endpoint, key, policy, stop
        self._client = open_client(endpoint, key, policy, stop)
        self._accepted: Dialect | None = None
        """What the server is known to take. From then on, a rejection concerns only that request."""
        self._guessed: Dialect | None = None
        self._reasons = False

    @property
    def is_guessing(self) -> bool:
        """Whether a part was left out on a guess that the next request will confirm or refute."""
        return self._accepted is None and self._guessed is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def models(self) -> list[Fields]:
        """Nothing, where the server doesn't list them."""
        import openai

        try:
            listed = Fields(parse_json(self._client.models.with_raw_response.list().text)).get("data")
        except (openai.OpenAIError, ValueError):
            return []
        return list(map(Fields, listed)) if isinstance(listed, list) else []

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Raises `Failed` or `Refused`."""
        import openai

        try:
            response = self._client.embeddings.with_raw_response.create(
                model=self._endpoint.model, input=list(texts), encoding_format="float"
            )
            data = sorted(parse_json(response.text)["data"], key=lambda each: each.get("index", 0))
            return [list(map(float, each["embedding"])) for each, _ in zip(data, texts, strict=True)]
        except openai.APIStatusError as error:
            self._stop_if_hopeless(error)
            if error.status_code in (400, 413, 422) and (half := len(texts) // 2):  # the batch may be too large
                return self.embed(texts[:half]) + self.embed(texts[half:])
            raise Failed(self._failure(error)) from None
        except openai.OpenAIError as error:
            raise Failed(self._broken(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Failed("the reply doesn't hold one embedding for each text") from None

    def ask(self, request: Request) -> Reply | None:
        """None if the job was stopped first."""
        import openai

        try:
            completion, max_tokens = self._complete(request)
            reply = read_completion(completion, request)
        except openai.APIStatusError as error:
            return Reply(error=self._failure(error))
        except (openai.OpenAIError, ValueError) as error:
            return None if self._stop.is_set() else Reply(error=self._broken(error))
        # Under a character a token: they were spent on reasoning. A model that merely rambles is not given more.
        if reply.error == CUT_OFF and len(without_thinking(reply.text)) < max_tokens < ROOM_FOR_REASONING:
            self._reasons = True
            return self.ask(request)
        if reply.error:
            return Reply(error=self._without_key(reply.error))
        return replace(reply, text=self._without_key(reply.text))

    def _broken(self, error: Exception) -> str:
        import openai

        if "Connect" in type(error.__cause__).__name__:
            raise Refused(f"{self._endpoint.host} can't be reached. Check the endpoint.") from None
        if isinstance(error, openai.APITimeoutError):
            return f"no reply within {self._policy.timeout:g} seconds"
        return "the connection failed or the reply was cut off"

    def _complete(self, request: Request) -> tuple[Any, int]:
        """The completion and its token limit, in the first dialect that the server takes."""
        import openai

        dialect = self._accepted or Dialect()
        guesses = iter(() if self._accepted else dialect.guesses(request))
        is_sure = True
        while True:
            max_tokens = dialect.max_tokens(request, reasons=self._reasons)
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._endpoint.model, **dialect.arguments(request, max_tokens)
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
                return parse_json(response.text), max_tokens

    def _without_key(self, text: str) -> str:
        """Some servers quote the key, whole or starred out, in their errors."""
        text = text.replace(self._key, "[key]") if len(self._key) > 3 else text
        return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text.encode(errors="replace").decode())

    def _failure(self, error: "APIStatusError") -> str:
        body = Fields(error.body)
        if body.has("choices"):
            failure = Fields(first_choice(body).get("error"))
            said = failure.text("message") or 'the reply ended with finish_reason "error"'
        else:
            said = body.text("message") or str(error.body or "")
        return f"HTTP {error.status_code}: {shorten(self._without_key(said), 200)}"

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
