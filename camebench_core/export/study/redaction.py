"""Keeps secrets and this machine's paths out of a file that is shared."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from camebench_core.formats.entries import Setting
from camebench_core.runs.run import Run
from camebench_core.systems.secrets import Secrets

_NAME = r"""[^\s\\/:*?"'<>|,;“”]+"""
_FOLDERS = re.compile(
    rf"(?<![\w/.~…-])(?:(?:~|\.\.|//+(?=/))?(?:/{_NAME}(?: {_NAME})?)+/|~/"
    rf"|(?:[A-Za-z]:|\\)[\\/]+(?:{_NAME}(?: {_NAME}){{0,3}}[\\/]+)+)"
)
"""All of a path but its last name."""


class Redaction:
    def __init__(self, runs: Sequence[Run], settings: Sequence[Mapping[str, Setting]]) -> None:
        self._secrets = Secrets(lambda: os.urandom(16))
        self._secrets.hide([dict(each) for each in settings])  # to know them wherever they are quoted
        folders = {os.path.dirname(reading.file) for run in runs for reading in run.readings}
        self._folders = sorted(
            (each for each in folders if len(each) > 1 and os.path.isabs(each)), key=len, reverse=True
        )
        self.text = lru_cache(4096)(self._text)

    def _text(self, text: str) -> str:
        for folder in self._folders:
            text = text.replace(f"{folder}/", "…/")
        return _FOLDERS.sub("…/", self._secrets.from_error(text))

    def settings(self, settings: Mapping[str, Setting]) -> dict[str, Setting]:
        hidden = self._secrets.hide(dict(settings))
        return {name: self.text(value) if isinstance(value, str) else value for name, value in hidden.items()}
