"""From a system's name to something that can be asked."""

import hashlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError, some_of
from camebench_core.systems.bm25 import DEFAULT_K, Bm25
from camebench_core.systems.context import evidence_ids
from camebench_core.systems.inputs import history_of, question_of

FULL_CONTEXT = "full-context"
BUILT_IN = ("bm25", FULL_CONTEXT, "oracle")
CAUGHT = (Exception, SystemExit)
"""What the user's code may raise without ending ours."""
Retrieve = Callable[[Question], object]


@dataclass(frozen=True)
class System:
    name: str
    set_up: Callable[[Trajectory], Retrieve]
    settings: Mapping[str, Any] = field(default_factory=dict)
    code: str = ""
    """A digest of the file that defines it, which tells a later run that it was edited."""
    sees_evidence: bool = False


def load_system(name: str, settings: Mapping[str, Any], budget: int | None = None) -> System:
    """`name` is `FILE.py:NAME`, `MODULE:NAME` or one of `BUILT_IN`."""
    if name in BUILT_IN:
        return _built_in(name, settings, budget)
    where, _, attribute = name.rpartition(":")
    if not where or not attribute.isidentifier():
        raise InputError(f"{name!r} is no system. Name one as FILE.py:NAME or MODULE:NAME, or {some_of(BUILT_IN)}.")
    module = _import(where)
    code = getattr(module, attribute, None)
    if not callable(code):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise InputError(
            f"has no function or class named {attribute}", where, advice=f"It has {some_of(own, 8)}." if own else ""
        )
    _check_signature(code, attribute, settings)
    source = Path(getattr(module, "__file__", None) or "")
    digest = hashlib.sha256(source.read_bytes()).hexdigest()[:16] if source.is_file() else ""
    return System(f"{Path(where).name}:{attribute}", _set_up(code, settings), settings, digest)


def _built_in(name: str, settings: Mapping[str, Any], budget: int | None) -> System:
    known = {"k": DEFAULT_K} if name == "bm25" else {}
    if unknown := [key for key in settings if key not in known]:
        raise InputError(f"{name} has no setting {some_of(unknown)}. It has {'only k' if known else 'none'}.")
    if name == "oracle":
        return System(name, lambda trajectory: lambda question: evidence_ids(trajectory, question), sees_evidence=True)
    if name == FULL_CONTEXT:  # a budget cuts by rank, and what it should keep is the latest turns
        return System(name, lambda trajectory: lambda question: trajectory.turn_ids[:: -1 if budget else 1])
    settings = {**known, **settings}
    if type(settings["k"]) is not int or settings["k"] < 1:
        raise InputError(f"bm25's k must be a whole number above 0, not {settings['k']!r}.")
    return System(name, _set_up(Bm25, settings), settings)


def _set_up(code: Callable[..., Any], settings: Mapping[str, Any]) -> Callable[[Trajectory], Retrieve]:
    is_class = inspect.isclass(code)

    def set_up(trajectory: Trajectory) -> Retrieve:
        history = history_of(trajectory)
        if is_class:
            memory = code(history, **settings)
            return lambda question: memory(question_of(question))
        # A copy for each call, so that a function that sorts the history doesn't spoil the next question's.
        return lambda question: code(question_of(question), list(history), **settings)

    return set_up


def _check_signature(code: Callable[..., Any], name: str, settings: Mapping[str, Any]) -> None:
    given = ("history",) if inspect.isclass(code) else ("question", "history")
    try:
        inspect.signature(code).bind(*given, **settings)
    except TypeError as error:
        call = ", ".join((*given, *(f"{key}=…" for key in settings)))
        raise InputError(f"{name} can't be called as {name}({call}): {error}.") from None
    except ValueError:  # compiled code has no signature
        pass
    if inspect.isclass(code) and not any("__call__" in vars(each) for each in code.__mro__):
        raise InputError(f"The class {name} needs a method __call__(self, question).")


def _import(where: str) -> ModuleType:
    """As `python FILE.py` and `python -m MODULE` would: what lies beside it can be imported."""
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise InputError("there is no such file", where)
    sys.path.insert(0, str(Path(where).resolve().parent if is_file else Path.cwd()))
    importlib.invalidate_caches()
    try:
        return _run_file(Path(where)) if is_file else importlib.import_module(where)
    except CAUGHT as error:
        raise InputError(f"can't be imported.\n{traceback_of(error)}", where) from None


def _run_file(path: Path) -> ModuleType:
    # Dataclasses and pickle look a module up by its name, but a user's `json.py` must not replace the real one.
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "camebench_system"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.resolve())
    # Not through importlib, whose cached bytecode can miss an edit made within the same second.
    exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def traceback_of(error: BaseException) -> str:
    """From the user's own code on."""
    frames, ours = error.__traceback__, (str(Path(__file__).parent), "<frozen importlib", importlib.__file__)
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
