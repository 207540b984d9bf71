"""Which model is asked, and where."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlsplit

from camebench_core.problems import InputError

_DEFAULT_URL = "https://api.openai.com/v1"
_AZURE_QUERY = re.compile(r"api-version=([\w.-]+)")


def configured_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or _DEFAULT_URL


def checked_url(url: str) -> str:
    """In the one spelling that replies are stored under. A refusal never quotes it, since it may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"\S+", url.strip()) or not url.strip().isprintable():
        raise InputError("The endpoint must be a URL such as http://localhost:11434/v1.")
    if "@" in parts.netloc:
        raise InputError("The endpoint must hold no password. Put the key in OPENAI_API_KEY.")
    if parts.fragment or (parts.query and not _AZURE_QUERY.fullmatch(parts.query)):
        raise InputError("The endpoint may hold no query but Azure's ?api-version=VERSION, and no fragment.")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions")).geturl()


@dataclass(frozen=True)
class Endpoint:
    """A model and its server. The key is no part of it."""

    url: str
    model: str
    served: str = field(default="", kw_only=True)
    """What the server has loaded under that name, where that is not the first model that it had. See `served.py`."""

    @classmethod
    def at(cls, url: str, model: str) -> Self:
        url = checked_url(url)
        if not model.strip():
            raise InputError("Name the model.")
        return cls(url, model.strip())

    @property
    def name(self) -> str:
        return f"{self.model} ({self.served})" if self.served else self.model

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def api_version(self) -> str:
        """Only Azure's endpoints have one."""
        return urlsplit(self.url).query.partition("=")[2]

    @property
    def base_url(self) -> str:
        """What `/chat/completions` is added to. A bare Azure resource has the model as its deployment."""
        parts = urlsplit(self.url)._replace(query="")
        if self.api_version and parts.path in ("", "/openai"):
            parts = parts._replace(path=f"/openai/deployments/{quote(self.model, safe='')}")
        return parts.geturl()

    @property
    def is_configured(self) -> bool:
        """The environment's key, organisation, project and headers belong to the environment's endpoint alone."""
        try:
            return self.url == checked_url(configured_url())
        except InputError:
            return False

    @property
    def configured_key(self) -> str:
        return os.environ.get("OPENAI_API_KEY", "") if self.is_configured else ""

    def digest(self, system: str, user: str, seed: int | None = None) -> str:
        """What a reply to these messages is stored under."""
        parts = (self.url, self.name, system, user, *(() if seed is None else (str(seed),)))
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()
