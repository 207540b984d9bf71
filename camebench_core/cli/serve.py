"""Starts the app."""

import os
import subprocess
import sys
from pathlib import Path

import click

from camebench_core.cli.terminal import DATA_HELP, PATH, flush_notes
from camebench_core.services.launch import Launch, is_loopback


@click.command()
@click.option("--data", type=PATH, multiple=True, help=DATA_HELP)
@click.option("--run", "runs", type=PATH, multiple=True, help="A run's file or folder. Repeat it for several runs.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address. Beyond loopback, visitors need a token.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="The port. By default the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
def serve(data: tuple[Path, ...], runs: tuple[Path, ...], host: str, port: int | None, no_browser: bool) -> None:
    """Open the app."""
    if data or runs:
        _check(data, runs)
    flush_notes()
    command = [sys.executable, "-m", "streamlit", "run", str(_app_script()), "--server.address", host]
    command += ["--server.port", str(port)] if port else []
    command += ["--server.headless", "true"] if no_browser else []
    if host not in ("127.0.0.1", "localhost"):
        command += ["--server.allowedHosts", host if is_loopback(host) else "*", "--server.allowedHosts", "localhost"]
    launch = Launch(*(tuple(os.path.abspath(path.expanduser()) for path in paths) for paths in (data, runs)))
    environment = os.environ | launch.as_environment()
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    sys.exit(subprocess.call(command, env=environment))


def _check(data: tuple[Path, ...], runs: tuple[Path, ...]) -> None:
    """Bad input should end here, with a message and status 1, and not in a browser tab."""
    from camebench_core.cli.data import open_data
    from camebench_core.runs.discovery import find_runs_at

    benchmark = open_data(data, with_notes=False) if data else None
    for found in find_runs_at(runs, {}).runs:
        if benchmark:
            found.joined(benchmark)


def _app_script() -> Path:
    """The wheel's copy of the app, or else the checkout's."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"
