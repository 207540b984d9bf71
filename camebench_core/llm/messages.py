"""What is asked of a model, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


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
class Reply:
    """What the model said, or in `error` why it said nothing usable."""

    text: str = ""
    error: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """As the server counted them."""
    model: str = field(default="", compare=False)
    """What the server calls the model that answered."""
