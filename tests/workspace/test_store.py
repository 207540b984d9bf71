import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from camebench_core.problems import InputError
from camebench_core.reviews.review import reviewed_figures
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo
from tests.support.builders import benchmark_of, jsonl, run_of, trajectory_files, write

FILES = [("run.jsonl", b"\xff\xfe any bytes")]


def test_a_run_is_kept_as_it_came_renamed_and_deleted():
    Workspace().runs.keep(RunInfo("a", "first"), FILES)
    Workspace().runs.rename("a", "'); DROP TABLE runs; --")
    assert ([run.name for run in Workspace().runs.listed()], Workspace().runs.files("a")) == (
        ["'); DROP TABLE runs; --"],
        FILES,
    )
    Workspace().runs.delete("a")
    assert (Workspace().runs.listed(), Workspace().runs.files("a")) == ([], [])


def test_an_uploaded_benchmark_survives_a_restart_without_its_text_on_disk(home):
    kept = BenchmarkCatalog(Workspace()).add_uploads(list(trajectory_files().items()))
    assert len(BenchmarkCatalog(Workspace()).get(kept).trajectories["traj-0"].turns) == 10
    assert b"Elm Court" not in (home / "workspace.sqlite").read_bytes()


def test_the_data_that_the_app_started_with_is_kept_only_for_a_runs_sake(tmp_path):
    started = BenchmarkCatalog(Workspace(), [str(write(tmp_path / "data", trajectory_files()))])
    data_id = started.default_id()
    started.keep_if_started_with("demo")
    assert data_id not in BenchmarkCatalog(Workspace()).names()
    started.keep_if_started_with(data_id)
    assert len(BenchmarkCatalog(Workspace()).get(data_id).trajectories["traj-0"].turns) == 10


def test_data_that_changed_on_disk_is_not_shown_under_its_old_id(tmp_path):
    kept = BenchmarkCatalog(Workspace()).add_path(str(write(tmp_path / "data", trajectory_files())))
    write(tmp_path / "data", trajectory_files(prefix="trip-b"))
    with pytest.raises(InputError, match="has changed since it was opened"):
        BenchmarkCatalog(Workspace()).get(kept)


def test_a_run_with_only_question_ids_stays_with_the_data_it_was_kept_for():
    uploads = [("run.jsonl", jsonl([{"trajectory": "traj-0", "id": "hotel", "prediction": "X"}]))]
    own, other = benchmark_of(), benchmark_of(trajectory_files(prefix="trip-b"))
    catalog = RunCatalog(Workspace())
    kept = catalog.keep(uploads, {}, run_of(dict(uploads), own), own)
    info = catalog.listed(own.id)[kept]
    assert len(catalog.get(info, own).predictions) == 1
    with pytest.raises(InputError, match="was uploaded for test data"):
        catalog.get(info, other)


def python(code):
    return subprocess.Popen(
        [
            sys.executable,
            "-c",
            f"from camebench_core.services.workspace import *; from camebench_core.workspace.runs import *\n{code}",
        ],
        stdout=subprocess.PIPE,
    )


def test_threads_and_a_process_can_write_at_once():
    with (
        python("for n in range(40): Workspace().runs.keep(RunInfo(f'p{n}', 'x'), [('f', b'1')])") as process,
        ThreadPoolExecutor(2) as pool,
    ):
        list(pool.map(lambda n: Workspace().runs.keep(RunInfo(f"t{n}", "x"), FILES), range(80)))
    assert (process.returncode, len(Workspace().runs.listed())) == (0, 120)


def test_a_kill_in_the_middle_of_a_save_loses_nothing_saved_before(home):
    Workspace().runs.keep(RunInfo("a", "first"), FILES)
    halting = "def files():\n yield 'f', bytes(20_000_000)\n print(flush=True)\n import time; time.sleep(60)\n"
    with python(halting + "Workspace().runs.keep(RunInfo('a', 'second'), files())") as process:
        process.stdout.readline()
        process.kill()
    assert (home / "workspace.sqlite-journal").exists()
    assert ([run.name for run in Workspace().runs.listed()], Workspace().runs.files("a")) == (["first"], FILES)


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (newer, "newer version"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(b"S"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * (path.stat().st_size - 4096)), "damaged"),
    ],
)
def test_a_newer_or_damaged_workspace_is_reported_and_left_untouched(home, damage, said):
    Workspace().runs.keep(RunInfo("a", "first"), FILES)
    damage(path := home / "workspace.sqlite")
    before = path.read_bytes()
    for use in (Workspace().runs.listed, lambda: Workspace().runs.keep(RunInfo("b", "x"), FILES)):
        with pytest.raises(WorkspaceError, match=said):
            use()
    assert path.read_bytes() == before


def test_a_workspace_of_format_1_opens_whole(home):
    """The dump was written by the first release, and must never be regenerated."""
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    workspace = Workspace()
    (data,), (info,) = workspace.benchmarks.listed(), workspace.runs.listed()
    catalog = RunCatalog(workspace)
    fuzzy, judged = catalog.evaluations(catalog.get(info, BenchmarkCatalog(workspace).get(data.id))).values()
    assert (info.name, fuzzy.summary.f1, judged.summary.f1, judged.summary.graded) == ("my run", 0.5, 0, 2)
    assert reviewed_figures(fuzzy, workspace.reviews.of(fuzzy.run, info.id)).f1 == 0.75
