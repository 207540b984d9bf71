"""Trials on real packages and models, too heavy for `make test`. Run them with `make integration`."""

from tests.conftest import camebench, home, samples

__all__ = ["camebench", "home", "samples"]
