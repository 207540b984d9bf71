"""What `camebench serve` tells the app that it starts."""

import ipaddress
import json
import os
from typing import NamedTuple

_VARIABLE = "_CAMEBENCH_LAUNCH"


class Launch(NamedTuple):
    data: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()

    def as_environment(self) -> dict[str, str]:
        return {_VARIABLE: json.dumps(self)}

    @classmethod
    def from_environment(cls) -> "Launch":
        return cls(*map(tuple, json.loads(os.environ.get(_VARIABLE, "[]"))))


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False
