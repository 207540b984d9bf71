"""Imports the app while the browser is still loading Streamlit's own scripts."""

import gc
from functools import cache
from importlib import import_module
from threading import Thread


@cache
def preload() -> Thread:
    thread = Thread(target=_import_the_app, daemon=True)
    thread.start()
    return thread


def _import_the_app() -> None:
    """Modules are never garbage, so the collector needn't search them, now or on any later click."""
    gc.disable()
    try:
        import_module("pages.panels.shell")
    finally:
        gc.freeze()
        gc.enable()
