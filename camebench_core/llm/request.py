"""What is asked of a model, in the dialect that its server takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

ROOM_FOR_REASONING = 16_384
_PARTS = {
    "format": r"response.?format|json.?(?:schema|object|mode)|structured|grammar|guided",
    "limit": r"max_(?:completion_)?tokens",
    "temperature": r"temperature",
    "system": r"\bsystem\b",
    "seed": r"\bseed\b",
}
"""The optional parts of a request, and how a server's complaint names each."""
_FALLBACKS = {"json_schema": "json_object", "max_tokens": "max_completion_tokens"}


@dataclass(frozen=True)
class Request:
    system: str
    """Empty to send the user's message alone."""
    user: str
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply; None asks for plain text."""
    max_tokens: int = 2048
    """Room for the reply. A model that spends it on reasoning is given more."""
    seed: int | None = None


@dataclass(frozen=True)
class Dialect:
    """Servers differ in which optional parts they take. None leaves a part out."""

    format: str | None = "json_schema"
    limit: str | None = "max_tokens"
    temperature: int | None = 0
    system: str | None = "system"
    seed: str | None = "seed"

    def _parts_in(self, request: Request) -> list[str]:
        is_asked = {"format": request.schema, "system": request.system, "seed": request.seed is not None}
        return [part for part in _PARTS if getattr(self, part) is not None and is_asked.get(part, True)]

    def avoiding(self, complaint: str, request: Request) -> "Dialect | None":
        """With the next choice for the part that a server's complaint names, if it names one."""
        for part in self._parts_in(request):
            if re.search(_PARTS[part], complaint):
                fallback: Any = _FALLBACKS.get(getattr(self, part))
                return replace(self, **{part: fallback})
        return None

    def guesses(self, request: Request) -> list["Dialect"]:
        """For a complaint that names nothing: without each part in turn, and then without any."""
        dropped: list[dict[str, Any]] = [{part: None} for part in self._parts_in(request)]
        bare = {part: None for each in dropped for part in each}
        return [guess for guess in dict.fromkeys(replace(self, **each) for each in (*dropped, bare)) if guess != self]

    def max_tokens(self, request: Request, *, reasons: bool) -> int:
        # Thinking counts against the limit, and it is reasoning models that insist on the newer name.
        return ROOM_FOR_REASONING if reasons or self.limit != "max_tokens" else request.max_tokens

    def arguments(self, request: Request, max_tokens: int) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        if not request.system:
            del messages[0]
        elif not self.system:
            messages = [{"role": "user", "content": f"{request.system}\n\nThe user message:\n{request.user}"}]
        arguments: dict[str, Any] = {"messages": messages}
        if self.format and request.schema:
            schema = {"json_schema": {"name": "reply", "strict": True, "schema": request.schema}}
            arguments["response_format"] = {"type": self.format, **(schema if self.format == "json_schema" else {})}
        if self.limit:
            arguments[self.limit] = max_tokens
        if self.temperature is not None:
            arguments["temperature"] = self.temperature
        if self.seed and request.seed is not None:
            arguments["seed"] = request.seed
        return arguments
