"""The real client against a stand-in Hub."""

import time

import pytest

from benchmarks.driving import free_port
from camebench_core.formats import codec
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.workspace import Workspace
from tests.support.builders import trajectory_files
from tests.support.servers import hub_server


@pytest.fixture
def hub(demo_folder, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # the client's own waits between its retries
    with hub_server(demo_folder) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


def test_fetch_takes_only_the_encoded_files_and_makes_them_the_default(hub, home, camebench, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    assert camebench("fetch").stdout.strip() == str(home / "encoded_benchmark_codec")
    downloads = [(name.partition("/")[0], token) for method, name, token in hub.requests]
    assert set(downloads) == {("encoded_benchmark_codec", "Bearer hf_test")}
    assert not any(b"travel_agent" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    hub.requests.clear()
    catalog = BenchmarkCatalog(Workspace())
    assert (len(catalog.get(catalog.default_id()).trajectories), catalog.default_id(), hub.requests) == (
        3,
        "came-bench",
        [],
    )


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (401, "Set HF_TOKEN"),
        (403, "refused"),
        (429, "limiting requests"),
        (500, "HTTP 500"),
        ("hang up", "interrupted"),
        ("cut off", "interrupted"),
    ],
)
def test_a_failure_gives_the_manual_route_and_trying_again_completes(hub, camebench, fault, said):
    def fetched():
        return [name for method, name, _ in hub.requests if method == "GET" and name.endswith(".b64")]

    hub.fault = lambda method, name: fault if len(set(fetched())) >= 3 else None
    message = camebench("fetch", status=1).stderr
    assert said in message
    assert "huggingface.co/datasets/Seattleyrz/CAME-Bench" in message
    assert BenchmarkCatalog(Workspace()).default_id() == "demo"
    whole = fetched()[:2]
    hub.requests.clear()
    hub.fault = lambda method, name: None
    camebench("fetch")
    assert (len(fetched()), set(whole) & set(fetched())) == (5, set())


def test_no_network(hub, camebench, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert "can't be reached" in camebench("fetch", status=1).stderr


def test_a_damaged_download_is_never_the_default_and_is_replaced(hub, camebench):
    name = next(name for name in hub.files if name.endswith(".b64"))
    whole, hub.files[name] = hub.files[name], b"AAAA" + hub.files[name][4:]
    assert "checksum" in camebench("fetch", status=1).stderr
    assert BenchmarkCatalog(Workspace()).default_id() == "demo"
    hub.files[name] = whole
    camebench("fetch")
    assert BenchmarkCatalog(Workspace()).default_id() == "came-bench"


@pytest.mark.parametrize("fault", ["web page", "no files", "half way", "damaged blob"])
def test_a_second_download_replaces_the_first_only_when_it_is_whole(hub, home, camebench, fault):
    def trajectories():
        catalog = BenchmarkCatalog(Workspace())
        return list(catalog.get(catalog.default_id()).trajectories), catalog.default_id()

    camebench("fetch")
    newer = {f"{codec.ENCODED_FOLDER}/{name}": data for name, data in codec.encoded_files(trajectory_files().items())}
    *_, last_blob, manifest = newer
    broken = {
        "web page": {manifest: b"<!DOCTYPE html><title>Sign in</title>"},
        "no files": {manifest: b'{"files": []}'},
        "damaged blob": {last_blob: b"AAAA" + newer[last_blob][4:]},
    }
    hub.files = newer | broken.get(fault, {})
    hub.fault = lambda method, name: "cut off" if fault == "half way" and name == last_blob else None
    camebench("fetch", status=1)
    assert trajectories() == (["traj-0", "traj-1", "traj-2"], "came-bench")
    hub.files, hub.fault = newer, lambda method, name: None
    camebench("fetch", "--out-dir", home)
    assert trajectories() == (["traj-0"], "came-bench")
    assert not (home / ".downloading").exists()


def test_a_download_becomes_the_default_although_other_data_was_used_before(hub, camebench):
    BenchmarkCatalog(Workspace()).last_used.note("demo")
    camebench("fetch")
    assert BenchmarkCatalog(Workspace()).default_id() == "came-bench"
    BenchmarkCatalog(Workspace()).last_used.note("demo")
    assert BenchmarkCatalog(Workspace()).default_id() == "demo"
