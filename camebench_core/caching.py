"""What is worked out from an immutable object lives in a cache that the object owns, and goes with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple


@dataclass(frozen=True, eq=False, repr=False)
class CacheOwner:
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


Owner = TypeVar("Owner", bound=CacheOwner)
Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")


def derived(derive: Callable[[Owner, *Arguments], Value]) -> Callable[[Owner, *Arguments], Value]:
    """Like `cached_property`, for what a later layer works out and the owner's own class can't import."""

    @wraps(derive)
    def recall(owner: Owner, /, *arguments: *Arguments) -> Value:
        key = (derive, arguments) if arguments else derive
        if key not in owner.cache:
            owner.cache[key] = derive(owner, *arguments)
        value: Value = owner.cache[key]
        return value

    return recall
