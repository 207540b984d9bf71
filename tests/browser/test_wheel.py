import subprocess
import sys
from pathlib import Path

import psutil
from playwright.sync_api import expect

from benchmarks.driving import serving

PROJECT = Path(__file__).parents[2]


def test_the_built_wheel_serves_the_app_with_its_theme_from_any_folder(visit, tmp_path, home):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, PROJECT],
        check=True,
        capture_output=True,
    )
    target = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", target, *tmp_path.glob("*.whl")],
        check=True,
        capture_output=True,
    )
    with serving([target / "bin/camebench", "--no-browser", "--port"], home, {"PYTHONPATH": str(target)}) as server:
        assert any(str(target) in part for part in psutil.Process(server.process.pid).cmdline()[3:])
        tab = visit(server, "failures")
        expect(tab.page.locator(".gold-items")).to_be_visible()
        expect(tab.page.locator(".stApp")).to_have_css("color", "rgb(28, 36, 48)")
        tab.go("Runs")
        assert "holds benchmark text" in tab.download("HTML report").read_text(encoding="utf-8")


def test_streamlit_run_works_from_the_checkout(visit, home):
    with serving(
        [sys.executable, "-m", "streamlit", "run", PROJECT / "app.py", "--server.headless=true", "--server.port"], home
    ) as server:
        visit(server, "timeline?turn=5").is_at_turn(5)
