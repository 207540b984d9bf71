"""What is worked out from an immutable object lives in a cache that the object owns, and goes with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar


@dataclass(frozen=True, eq=False, repr=False)
class CacheOwner:
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


Owner = TypeVar("Owner", bound=CacheOwner)
Value = TypeVar("Value")


def derived(derive: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Like `cached_property`, for what a later layer works out and the owner's own class can't import."""

    @wraps(derive)
    def recall(owner: Owner) -> Value:
        if derive not in owner.cache:
            owner.cache[derive] = derive(owner)
        value: Value = owner.cache[derive]
        return value

    return recall
