"""Keeps the secrets among a system's settings out of everything that a run records."""

import hmac
import json
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

_NAME = re.compile(
    r"(?:^|_)(?:\w*(?:password|passwd|passphrase|secret|credential|apikey)\w*"
    r"|(?:\w*(?:token|cookie)|(?:access|private|openai)?keys?|pass|pwd?|pat|o?auth(?:orization)?|bearer|creds|sig(?:nature)?)"
    r"(?:_?(?:\d+|id|header|value|string))?)$"
)
_HARMLESS_NAME = re.compile(r"(?:sort|group|partition|text|id|cache)_keys?$|(?:eos|bos|pad|sep|stop)_token$")
_FORMS = re.compile(
    r"\b((?:sk-|hf_|m0-|gsk_|gh[pousr]_|xox[bp]-|AIza|eyJ)[\w.-]{20,})"
    r"|://[^/@\s:]*:([^\s/]+)@|://([^/@\s:]{16,})@|\b[Bb]earer +([\w.~+/=-]{6,})"
)
"""A provider's key, the password or token in a URL, and a bearer token."""
_PAIR = re.compile(r"""(?<![\w-])([\w-]{1,60})(?:["']? *= *|["'] *: *)(?=("[^"]+"|'[^']+'|\{[^}]+\}|[^\s;&,"']+))""")
"""As in a URL's query, a connection string or a printed dictionary."""


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower()
    return bool(_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def _secrets_in(text: str) -> set[str]:
    formed = {hit[hit.lastindex or 0] for hit in _FORMS.finditer(text)}
    return formed | {value.strip("\"'{}") for name, value in _PAIR.findall(text) if _is_secret_name(name)} - {""}


class Secrets:
    def __init__(self, key: Callable[[], bytes]) -> None:
        """A hidden value shows a digest under `key`, which tells runs apart and lets nobody test a guess."""
        self._key = cache(key)
        self._known = {value for name, value in os.environ.items() if _is_secret_name(name) and _is_random(value)}

    def hide(self, value: Any, is_secret: bool = False) -> Any:
        """Takes JSON values. Numbers are never secrets."""
        if isinstance(value, dict):
            return {name: self.hide(inner, is_secret or _is_secret_name(name)) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.hide(inner, is_secret) for inner in value]
        if not isinstance(value, str) or not value:
            return value
        found = _secrets_in(value)
        if is_secret:  # a login such as user:password may be quoted in parts
            self._known |= {value, *found, *(part for part in re.split(r"[:/ ,]", value)[1:] if len(part) > 3)}
            return self._digest(value)
        self._known |= found
        return _replaced(value, found, self._digest)

    def from_error(self, text: str) -> str:
        """An exception may quote a secret in any spelling, or one that no setting holds."""
        spelt = {
            form
            for each in self._known
            for form in (each, quote(each, safe=""), unquote(each), repr(each)[1:-1], json.dumps(each)[1:-1])
        }
        text = _replaced(text, spelt, lambda secret: "[hidden]")
        return _replaced(text, {each for each in _secrets_in(text) if _is_random(each)}, lambda secret: "[hidden]")

    def from_output(self, text: str) -> str:
        """Only what can't be an ordinary word, so that no note or answer is changed by accident."""
        return _replaced(text, set(filter(_is_random, self._known)), lambda secret: "[hidden]")

    def _digest(self, secret: str) -> str:
        return f"[hidden {hmac.new(self._key(), secret.encode(errors='replace'), 'sha256').hexdigest()[:8]}]"


def _is_random(text: str) -> bool:
    return len(text) >= 8 and bool(re.search(r"\d", text)) and not text.isdigit() and not text.startswith("/")


def _replaced(text: str, secrets: set[str], by: Callable[[str], str]) -> str:
    """A very short secret counts only as a whole word."""
    present = sorted((each for each in secrets if each in text), key=len, reverse=True)
    forms = (re.escape(each) if len(each) > 5 else rf"(?<!\w){re.escape(each)}(?!\w)" for each in present)
    return re.sub("|".join(forms), lambda hit: by(hit[0]), text) if present else text


def secret_key(home: Path) -> bytes:
    """It never leaves this machine. Where it can't be kept, a run with a secret doesn't resume."""
    path, key = home / "secret.key", os.urandom(32)
    with suppress(OSError):
        if not path.exists():
            home.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=home, delete=False) as draft:  # only its owner can read it
                draft.write(key)
            os.replace(draft.name, path)
        return path.read_bytes()
    return key
