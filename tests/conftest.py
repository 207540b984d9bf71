import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from camebench_core.cli import main
from camebench_core.demo.files import demo_benchmark
from camebench_core.formats.loading import open_paths

settings.register_profile(
    "quick", max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames or hasattr(item.module, "chromium"):
            item.add_marker("browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CAMEBENCH_NO_SKIPS"):
        report.outcome, report.longrepr = (
            "failed",
            f"CAMEBENCH_NO_SKIPS is set, and this test skipped: {report.longrepr}",
        )
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has a workspace of its own, no key, and no way to the real Hub or a real provider."""
    monkeypatch.setenv("CAMEBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-cache"))
    for name in ("HF_ENDPOINT", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "http://unset.invalid:bad-port")
    for name in ("HF_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("CAMEBENCH_SAMPLES"):
        pytest.skip("set CAMEBENCH_SAMPLES to the folder of real benchmark samples and runs")
    return Path(os.environ["CAMEBENCH_SAMPLES"]).resolve()


@pytest.fixture(scope="session")
def real(samples):
    """The travel sample as traj-0 and the debate sample as traj-1."""
    return open_paths([samples / "encoded_benchmark_codec"])


@pytest.fixture(scope="session")
def locomo(samples):
    return open_paths([samples / "locomo/locomo10.json"])


@pytest.fixture(scope="session")
def demo():
    return demo_benchmark()


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    CliRunner().invoke(main, ["demo", "--out_dir", str(folder)], catch_exceptions=False)
    CliRunner().invoke(
        main, ["encode", "--raw_dir", str(folder / "benchmark"), "--out_dir", str(folder / "encoded_benchmark_codec")]
    )
    return folder


@pytest.fixture
def camebench():
    """Runs a command, checks its exit status, and returns its result, or with --json its parsed output."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and status == 0 else result

    return run
