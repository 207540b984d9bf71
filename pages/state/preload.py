"""Imports the app while the browser is still loading Streamlit's own scripts."""

from functools import cache
from importlib import import_module
from threading import Thread


@cache
def preload() -> Thread:
    thread = Thread(target=import_module, args=("pages.panels.shell",), daemon=True)
    thread.start()
    return thread
