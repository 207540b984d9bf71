"""Which version of the user's code makes a run, so that one file never mixes two."""

import hashlib
import inspect
import os
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

from camebench_core.files.sources import fingerprint


class CodeVersion:
    def __init__(self, digest: str, folder: Path, skipped: Collection[str] = (), package: str = "") -> None:
        """`skipped` names modules that are not the system's. `package` is the system's own, even if it is installed."""
        self.digest, self._folder, self._package = digest, folder, package
        self._seen = {"__main__", "__mp_main__", *skipped}
        self._imports: dict[str, str] = {}
        self._count = 0

    def imports(self) -> Mapping[str, str]:
        """A digest of each of the user's files that has been imported so far, by its path from the system's folder."""
        if self._count != len(sys.modules):
            modules = sys.modules.copy()
            self._count = len(modules)
            for name in modules.keys() - self._seen:
                path = inspect.getattr_static(modules[name], "__file__", None)
                if isinstance(path, str) and self._is_the_users(name, path):
                    with suppress(ValueError):  # on another drive
                        path = os.path.relpath(path, self._folder)
                    self._imports[Path(path).as_posix()] = file_digest(self._folder / path)
            self._seen.update(modules)
        return self._imports

    def edited(self, imports: Mapping[str, str]) -> list[str]:
        return [path for path, digest in imports.items() if file_digest(self._folder / path) != digest]

    def _is_the_users(self, name: str, path: str) -> bool:
        package = name.partition(".")[0]
        is_library = path.startswith(sysconfig.get_path("stdlib")) or "-packages" in path or package == "camebench_core"
        return os.path.isabs(path) and (package == self._package or not is_library)


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else ""


def object_digest(code: Callable[..., Any]) -> str:
    """For a function or class without a file, as in a notebook. It covers those of its module that it names."""
    parts, waiting, seen = [], [code], set()
    while waiting:
        each = inspect.unwrap(waiting.pop())
        if id(each) in seen or getattr(each, "__module__", None) != getattr(code, "__module__", ""):
            continue
        seen.add(id(each))
        if inspect.isclass(each):
            waiting += [*each.__bases__, *(getattr(member, "__func__", member) for member in vars(each).values())]
        elif inspect.isfunction(each):
            parts.append(ascii((each.__defaults__, each.__kwdefaults__)))
            named = {**each.__globals__, **inspect.getclosurevars(each).nonlocals}
            for block in _blocks(each.__code__):
                constants = [value for value in block.co_consts if not isinstance(value, CodeType)]
                parts.append(ascii((block.co_code, block.co_names, constants)))
                waiting += filter(callable, map(named.get, (*block.co_names, *block.co_freevars)))
    return fingerprint(parts)


def _blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _blocks(inner)
