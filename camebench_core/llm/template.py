"""A user's own prompt, with placeholders such as {question}."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from camebench_core.files.encoding import as_utf8
from camebench_core.files.sources import StrPath, fingerprint
from camebench_core.problems import InputError

# Published prompts are written for str.format or for Jinja, and often hold JSON with bare braces.
_PLACEHOLDER = re.compile(r"\{\{ *([\w.]+) *\}\}|\{ *([\w.!:\[\]]*) *\}")


@dataclass(frozen=True)
class Template:
    name: str
    """The file's, and a digest of the text."""
    text: str

    @classmethod
    def read(cls, path: StrPath, required: Sequence[str], optional: Sequence[str] = ()) -> Self:
        try:
            text = as_utf8(str(path), Path(path).read_bytes(), []).decode().replace("\r\n", "\n").strip()
        except OSError as error:
            raise InputError(f"can't be read ({error.strerror})", str(path)) from None
        known, found = (*required, *optional), set()
        advice = f"The placeholders are {', '.join(f'{{{name}}}' for name in known)}."
        for hit in _PLACEHOLDER.finditer(text):
            found.add(name := _name(hit))
            if name not in known:
                line = text.count("\n", 0, hit.start()) + 1
                raise InputError(f"has the unknown placeholder {hit[0]}", str(path), line, advice=advice)
        if missing := [name for name in required if name not in found]:
            raise InputError(f"lacks the placeholder {{{missing[0]}}}", str(path), advice=advice)
        return cls(f"{Path(path).stem}-{fingerprint([text])[:6]}", text)

    def fill(self, values: Mapping[str, str]) -> str:
        """In one pass, so that braces in the data stay data."""
        escapes = r"|\{\{|\}\}" if "{{" in _PLACEHOLDER.sub("", self.text) else ""
        return re.sub(
            _PLACEHOLDER.pattern + escapes, lambda hit: values[_name(hit)] if hit.lastindex else hit[0][0], self.text
        )


def _name(hit: re.Match[str]) -> str:
    return hit[1] or hit[2]
