"""A memory system: its shape, and which of its calls takes each setting."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError
from camebench_core.systems.version import CodeVersion

Settings = Mapping[str, Any]
_ANY = inspect.signature(lambda *values, **settings: None)


class Arguments(NamedTuple):
    ingestion: Settings
    """Runs that agree in these share one ingestion."""
    search: Settings


@dataclass(frozen=True, eq=False)
class System:
    name: str
    code: Callable[..., Any]
    version: CodeVersion | None = None
    """None for a built-in system, as is all that follows for any other."""
    with_defaults: Callable[[Settings], Settings] = dict
    extras: Mapping[str, Callable[[Trajectory, Sequence[Question]], Any]] = field(default_factory=dict)
    """Further arguments, made for each trajectory from the questions that will be asked."""
    sees_evidence: bool = False

    @cached_property
    def shape(self) -> Literal["function", "history", "add"]:
        """A class takes the whole history in `__init__` and is then called, or has `add` and `search`."""
        if not inspect.isclass(self.code):
            return "function"
        can_add, can_be_called = self._has("add") and self._has("search"), self._has("__call__")
        if not can_add and not can_be_called:
            raise InputError(
                f"The class {self._title} needs a method __call__(self, question), "
                "or the methods add(self, turns) and search(self, question)."
            )
        first = next(iter(_signature(self.code).parameters.values()), None)
        takes_history = first is not None and first.default is first.empty and first.kind <= first.POSITIONAL_OR_KEYWORD
        return "history" if can_be_called and (takes_history or not can_add) else "add"

    @property
    def search_method(self) -> str:
        return "search" if self.shape == "add" else "__call__"

    @property
    def is_async_class(self) -> bool:
        methods = ("add", "search") if self.shape == "add" else ("__call__",)
        members = (inspect.unwrap(getattr(self.code, name)) for name in methods)
        return self.shape != "function" and any(map(inspect.iscoroutinefunction, members))

    def has_optional(self, method: str) -> bool:
        """A class may use the name for something else, which then takes arguments."""
        return self.shape != "function" and self._has(method) and not _mismatch(self._method(method), (), {})

    def arguments(self, settings: Settings) -> Arguments:
        """Refuses settings that nothing takes, except for `seed`, which the reader takes too."""
        first, given = _signature(self.code), {"function": ("question", "history"), "history": ("history",), "add": ()}
        second = None if self.shape == "function" else self._method(self.search_method)
        ingestion, search = {}, {}
        for name, value in settings.items():
            ours, its = _takes(first, name), _takes(second, name) if second else 0
            if self.shape == "history" and ours:
                its = 0
            if its and its >= ours:
                search[name] = value
            if ours >= its and (ours or name != "seed"):
                ingestion[name] = value
        calls = [(self._title, first, given[self.shape], {**ingestion, **self.extras})]
        calls += [(f"{self._title}.{self.search_method}", second, ("question",), search)] if second else []
        calls += [(f"{self._title}.add", self._method("add"), ("turns",), {})] if self.shape == "add" else []
        for title, signature, values, named in calls:
            if fault := _mismatch(signature, values, named):
                call = ", ".join((*values, *(f"{name}=…" for name in named)))
                raise InputError(f"{title} can't be called as {title}({call}): {fault}.")
        return Arguments(ingestion, search)

    @property
    def _title(self) -> str:
        return self.name.rpartition(":")[2]

    def _has(self, method: str) -> bool:
        return any(method in vars(each) for each in getattr(self.code, "__mro__", ())) and callable(
            getattr(self.code, method)
        )

    def _method(self, name: str) -> inspect.Signature:
        """Without `self`."""
        member = inspect.getattr_static(self.code, name)
        return _signature(member.__get__(object()) if inspect.isfunction(member) else getattr(self.code, name))


def _signature(code: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(code)
    except ValueError:  # compiled code has none
        return _ANY


def _takes(signature: inspect.Signature, name: str) -> int:
    """2 where it names the setting, 1 where it takes any, else 0."""
    if name in signature.parameters:
        return 2
    return int(any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()))


def _mismatch(signature: inspect.Signature, values: Sequence[str], named: Settings) -> str:
    try:
        signature.bind(*values, **named)
    except TypeError as error:
        return str(error)
    return ""
