import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from camebench_core.services.workspace import Workspace
from camebench_core.workspace.migration import FORMAT_VERSION
from camebench_core.workspace.runs import RunInfo


@pytest.fixture
def old(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    return home / "workspace.sqlite"


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], list(connection.iterdump())


def python(code):
    start = "from camebench_core.workspace import migration, runs\nfrom camebench_core.services import workspace\n"
    return subprocess.Popen([sys.executable, "-c", start + code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test_a_migration_leaves_a_backup_and_the_tables_of_a_new_workspace(old, tmp_path):
    before = contents(old)
    assert [run.name for run in Workspace().runs.listed()] == ["my run"]
    assert contents(old.with_name("workspace.format-1.sqlite")) == before
    assert sorted(path.name for path in old.parent.iterdir()) == ["workspace.format-1.sqlite", "workspace.sqlite"]
    Workspace(tmp_path / "new").database.check_writable()
    migrated, new = (
        (version, [line.split() for line in dump if line.startswith("CREATE")])
        for version, dump in map(contents, (old, tmp_path / "new" / old.name))
    )
    assert (migrated[0], migrated) == (FORMAT_VERSION, new)
    assert not (tmp_path / "new" / "workspace.format-1.sqlite").exists()


def test_a_migration_that_is_killed_half_way_changes_nothing_and_is_done_again(old):
    before = contents(old)
    halting = (
        "whole = migration._statements\n"
        "def halting(script):\n"
        "    yield from whole(script)\n"
        "    yield 'CREATE TABLE spilt AS SELECT zeroblob(20000000)'\n"
        "    print(flush=True); import time; time.sleep(60)\n"
        "migration._statements = halting\n"
    )
    with python(halting + "workspace.Workspace().runs.listed()") as process:
        process.stdout.readline()
        process.kill()
    assert old.stat().st_size > 1_000_000
    assert [run.name for run in Workspace().runs.listed()] == ["my run"]
    assert (contents(old)[0], contents(old.with_name("workspace.format-1.sqlite"))) == (FORMAT_VERSION, before)


def test_a_full_disk_is_reported_as_one_and_loses_nothing():
    pytest.importorskip("resource")
    Workspace().runs.keep(RunInfo("a", "first"), [])
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))\n"
    with python(limited + "workspace.Workspace().runs.keep(runs.RunInfo('b', ''), [('f', bytes(10**6))])") as process:
        said = process.stdout.read().decode().splitlines()[-1]
    assert "the disk is full" in said
    assert "Restore" not in said
    assert [run.name for run in Workspace().runs.listed()] == ["first"]
