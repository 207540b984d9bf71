"""Starts a server on loopback and a browser to visit it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, sync_playwright

CAMEBENCH = (sys.executable, "-m", "camebench_core")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


@dataclass(frozen=True)
class Server:
    port: int
    process: "subprocess.Popen[bytes]"
    log: IO[bytes]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def output(self) -> str:
        self.log.seek(0)
        return self.log.read().decode(errors="replace")


def chromium_path() -> str | None:
    names = (os.environ.get("CAMEBENCH_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET)
        yield browser
        browser.close()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    command: Sequence[str | Path], home: Path, environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Runs a command that takes a port as its last argument, in `home` and with that as its workspace."""
    port = free_port()
    home.mkdir(parents=True, exist_ok=True)
    variables = {**os.environ, "CAMEBENCH_HOME": str(home), **(environment or {})}
    with tempfile.TemporaryFile("a+b") as log:
        process = subprocess.Popen([*command, str(port)], cwd=home, env=variables, stdout=log, stderr=log)
        server = Server(port, process, log)
        try:
            _wait_until_listening(server)
            yield server
        finally:
            process.kill()
            process.wait()


def serve_command(*options: str | Path) -> list[str | Path]:
    return [*CAMEBENCH, "serve", *options, "--no-browser", "--port"]


def _wait_until_listening(server: Server) -> None:
    deadline = time.monotonic() + 120
    while server.process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", server.port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"the server didn't start:\n{server.output()}")
