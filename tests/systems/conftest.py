import sys
import textwrap

import pytest

from tests.support.builders import rows_in, trajectory_files, write
from tests.support.servers import reader_server


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds two trajectories in `data`, and is the working directory."""
    write(tmp_path / "data", {**trajectory_files(), **trajectory_files("traj-1", prefix="trip-b")})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


@pytest.fixture
def run(camebench, folder):
    """Runs a built-in system, or source code that defines `system`. The result has the file's `rows`."""

    def run_system(system, *options, status=0, data="data", out="out.jsonl"):
        if "system" in system and ":system" not in system:
            (folder / "mine.py").write_text(textwrap.dedent(system))
            system = "mine.py:system"
        result = camebench("run", system, "--data", data, "--out", out, *options, status=status)
        result.rows = rows_in(folder / out)
        return result

    return run_system


@pytest.fixture
def reader(monkeypatch):
    with reader_server("Elm Court Hotel", "Café Río Lodge") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
