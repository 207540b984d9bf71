"""Which model is asked, and where."""

import hashlib
import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from camebench_core.problems import InputError

_DEFAULT_URL = "https://api.openai.com/v1"


def configured_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or _DEFAULT_URL


@dataclass(frozen=True)
class Endpoint:
    """A model and its server. The key is no part of it."""

    url: str
    model: str

    @classmethod
    def at(cls, url: str, model: str) -> Self:
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError("The judge's endpoint must be a URL such as http://localhost:11434/v1.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError("The judge's endpoint must hold no password or query. Put the key in OPENAI_API_KEY.")
        if not model.strip():
            raise InputError("Name the judge's model.")
        return cls(parts.geturl().rstrip("/"), model.strip())

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def digest(self, system: str, user: str) -> str:
        """What a reply to these messages is stored under."""
        return hashlib.sha256("\0".join((self.url, self.model, system, user)).encode()).hexdigest()
