"""Runs' settings, as people write them and as they tell runs apart."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeGuard

from camebench_core.formats.entries import Setting

_REPEAT = re.compile(r"(?:.*[_ -])?seed|(?:run|rep|repeat|repetition|replicate|trial)(?:[_ -]?(?:id|no|number))?", re.I)
_NAMING = re.compile(r"(?:(?!judge).*[_ -])?(?:system|method|variant|model|prompt|retriever)(?:[_ -]?name)?", re.I)


def is_repeat(name: str) -> bool:
    """Whether runs that differ only in this setting are repeats of one another."""
    return bool(_REPEAT.fullmatch(name))


def are_repeats(one: Mapping[str, Setting], other: Mapping[str, Setting]) -> bool:
    differing = varying((one, other))
    return bool(differing) and all(is_repeat(name) and name in one and name in other for name in differing)


def is_number(value: Setting | None) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


@lru_cache(4096, typed=True)  # a table of many runs asks thousands of times
def written(value: Setting) -> str:
    """The same for 10, 10.0 and "10", which tools write for one setting."""
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def typed(text: str) -> Setting:
    """A number or a truth value where the text is one. A version such as 3.10 stays text."""
    if re.fullmatch(r"true|false|-?(?:0|[1-9][0-9]{0,14})(?:\.(?:0|[0-9]*[1-9]))?", text):
        value: Setting = json.loads(text)
        return value
    return text


def describe(settings: Mapping[str, Setting]) -> str:
    """Such as "bm25 k=10": the name of a system, a model or a prompt explains itself, and other values don't."""
    texts = {name: written(value) for name, value in settings.items()}
    words = {name: text for name, text in texts.items() if _NAMING.fullmatch(name) and isinstance(typed(text), str)}
    return " ".join([*words.values(), *(f"{name}={text}" for name, text in texts.items() if name not in words)])


def varying(settings: Iterable[Mapping[str, Setting]]) -> list[str]:
    """The names of those that are not the same everywhere."""
    listed = list(settings)
    names = dict.fromkeys(name for each in listed for name in each)
    return [name for name in names if len({written(each[name]) if name in each else None for each in listed}) > 1]
