"""Imports the app, and makes the demo, while the browser is still loading Streamlit's own scripts."""

import gc
from functools import cache
from importlib import import_module
from threading import Thread

from camebench_core.services.launch import Launch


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
        import_module("pages.panels.open_data")
        if not Launch.from_environment().data:
            import_module("camebench_core.demo.files").demo_benchmark()
    finally:
        gc.freeze()
        gc.enable()
