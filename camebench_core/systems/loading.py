"""Finds a system: a built-in one, or a user's in its file or module."""

import importlib
import sys
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from camebench_core.llm.store import ReplyStore
from camebench_core.problems import InputError, some_of
from camebench_core.systems.built_in import BUILT_IN, built_in_system
from camebench_core.systems.calls import CAUGHT
from camebench_core.systems.system import System
from camebench_core.systems.version import CodeVersion, file_digest, object_digest


def load_system(named: str | Callable[..., Any], store: ReplyStore, *, has_budget: bool) -> System:
    if not isinstance(named, str):
        version = CodeVersion(object_digest(named), Path.cwd(), [getattr(named, "__module__", "")])
        return System(getattr(named, "__name__", type(named).__name__), named, version)
    if named in BUILT_IN:
        return built_in_system(named, store, has_budget=has_budget)
    where, _, attribute = named.rpartition(":")
    if not where or not attribute.isidentifier():
        raise InputError(f"{named!r} is no system. Name one as FILE.py:NAME or MODULE:NAME, or {', '.join(BUILT_IN)}.")
    before = set(sys.modules)
    module = _import(where)
    code = getattr(module, attribute, None)
    if not callable(code):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise InputError(
            f"has no function or class named {attribute}", where, advice=f"It has {some_of(own, 8)}." if own else ""
        )
    source = Path(getattr(module, "__file__", None) or "")
    version = CodeVersion(file_digest(source), source.parent, {*before, module.__name__}, module.__name__.split(".")[0])
    version.imports()  # now, before anything can be edited
    return System(f"{Path(where).name}:{attribute}", code, version)


def _import(where: str) -> ModuleType:
    """As `python FILE.py` and `python -m MODULE` would: what lies beside it can be imported."""
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise InputError("there is no such file", where)
    sys.path.insert(0, str(Path(where).resolve().parent if is_file else Path.cwd()))
    importlib.invalidate_caches()
    sys.dont_write_bytecode = True  # cached bytecode can miss an edit made within the same second
    try:
        return _run_file(Path(where)) if is_file else importlib.import_module(where)
    except CAUGHT as error:
        raise InputError(f"can't be imported.\n{traceback_of(error)}", where) from None


def _run_file(path: Path) -> ModuleType:
    # Dataclasses and pickle look a module up by its name, but a user's `json.py` must not replace the real one.
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "camebench_system"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.resolve())
    exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def traceback_of(error: BaseException) -> str:
    """From the user's own code on."""
    frames, ours = error.__traceback__, (str(Path(__file__).parent), "<frozen importlib", sysconfig.get_path("stdlib"))
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
