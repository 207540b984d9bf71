"""What is asked of a model, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply; None asks for plain text."""
    most_tokens: int = 2048
    """Room for the reply. A model that spends it on reasoning is given more."""


@dataclass(frozen=True)
class Reply:
    """What the model said, or in `error` why it said nothing usable."""

    text: str = ""
    error: str = ""
