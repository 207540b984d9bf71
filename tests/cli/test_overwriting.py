"""A command replaces only what it wrote."""

import shutil

import pytest

from camebench_core.services.workspace import Workspace
from tests.release.released import DATA, NEWER, OLDER
from tests.support.servers import hub_server


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_report_replaces_a_report_and_nothing_else(camebench, tmp_path, home):
    runs, data = tmp_path / "runs", shutil.copytree(DATA, tmp_path / "data")
    runs.mkdir()
    shutil.copy(OLDER, runs)
    Workspace().database.check_writable()
    (tmp_path / "paper.html").write_text("<!doctype html><title>Mine</title>")
    (tmp_path / "link.html").symlink_to(runs / OLDER.name)
    before = contents(tmp_path)
    taken = (
        runs / OLDER.name,
        data / "traj-0/turns.jsonl",
        home / "workspace.sqlite",
        *tmp_path.glob("*.html"),
        data / "traj-0",
    )
    for out in taken:
        assert str(out) in camebench("report", runs, "--data", data, "--out", out, status=1).stderr
    assert contents(tmp_path) == before
    for run in (OLDER, NEWER):
        camebench("report", run, "--data", DATA, "--out", tmp_path / "new/report.html")
    assert "<h1>newer" in (tmp_path / "new/report.html").read_text(encoding="utf-8")


def test_encode_replaces_all_of_its_earlier_output(camebench, tmp_path):
    for raw in (DATA, DATA / "traj-1"):
        camebench("encode", "--raw-dir", raw, "--out-dir", tmp_path / "out")
    assert len(contents(tmp_path / "out")) == 3


@pytest.mark.parametrize("name", ["metadata.json", "traj-0/turns.jsonl", "traj-7/turns.jsonl"])
def test_encode_and_decode_neither_overwrite_nor_mix(camebench, tmp_path, name):
    camebench("encode", "--raw-dir", DATA, "--out-dir", tmp_path / "encoded")
    (mine := tmp_path / "out" / name).parent.mkdir(parents=True)
    mine.write_text("{}")
    for command in (("encode", "--raw-dir", DATA), ("decode", "--encoded-dir", tmp_path / "encoded")):
        assert name in camebench(*command, "--out-dir", tmp_path / "out", status=1).stderr
    assert contents(tmp_path / "out") == {name: b"{}"}
    for _ in range(2):
        camebench("decode", "--encoded-dir", tmp_path / "encoded", "--out-dir", tmp_path / "own")


def test_demo_replaces_its_own_files_unless_they_were_edited_or_joined_by_others(camebench, tmp_path, monkeypatch):
    def demo(*names, content=b"1", status=0):
        monkeypatch.setattr("camebench_core.cli.benchmark._demo_files", lambda *_: [(name, content) for name in names])
        camebench("demo", "--out-dir", tmp_path, status=status)
        return {name: held for name, held in contents(tmp_path).items() if not name.startswith(".")}

    (tmp_path / "notes.txt").write_text("mine")
    demo("benchmark/traj-0/turns", "benchmark/traj-9/turns", "runs/a")
    names = ("benchmark/traj-0/turns", "runs/a")
    assert demo(*names, content=b"2") == {"notes.txt": b"mine", **dict.fromkeys(names, b"2")}
    assert not (tmp_path / "benchmark/traj-9").exists()
    (tmp_path / "runs/mine").write_text("mine")
    assert demo(*names, content=b"2") == demo(*names, content=b"3", status=1)
    (tmp_path / "runs/mine").replace(tmp_path / "runs/a")
    assert demo(*names, content=b"2", status=1)["runs/a"] == b"mine"


def test_fetch_leaves_a_benchmark_that_it_did_not_download(camebench, tmp_path, monkeypatch):
    for name in ("hub", "mine"):
        camebench("encode", "--raw-dir", DATA, "--out-dir", tmp_path / name / "encoded_benchmark_codec")
    before = contents(tmp_path / "mine/encoded_benchmark_codec")
    with hub_server(tmp_path / "hub") as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        assert "didn't write it" in camebench("fetch", "--out-dir", tmp_path / "mine", status=1).stderr
    assert contents(tmp_path / "mine/encoded_benchmark_codec") == before
