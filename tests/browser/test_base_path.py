"""The app as a proxy serves it: under a path, and by another name."""

import http.client
import re
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pages.render.server import _token


def test_under_a_base_path_pages_charts_and_downloads_work(serve, visit):
    tab = visit(serve(STREAMLIT_SERVER_BASE_URL_PATH="/lab/came"), "lab/came")
    for name, shown in (("Flows", ".sankey-node"), ("Overview", "tr.row"), ("Timeline", ".point")):
        tab.go(name)
        expect(tab.page.locator(shown).first).to_be_attached()
    tab.choose("Trajectory", "traj-1")
    tab.key("ArrowRight")
    tab.page.reload()
    tab.is_at_turn(17)
    assert urlsplit(tab.page.url).path == "/lab/came/timeline"
    tab.go("Overview")
    tab.choose("Data", "Demo")
    tab.go("Runs")
    tab.press("Add runs")
    assert b"question_id" in tab.download("Example file").read_bytes()


def status_of(server, path="/", method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status


def test_behind_a_proxy_nothing_is_served_without_the_printed_token(serve, visit, tmp_path):
    server = serve(STREAMLIT_SERVER_ALLOWED_HOSTS="lab.example 127.0.0.1")
    assert status_of(server) == 403
    token = re.search(r"\?token=(\S{20,})", server.output())[1]
    for path in ("/runs", "/?token=", f"/?token={token}x", "/vendor/plotly.js", "/media/a.csv", "/_stcore/health"):
        assert status_of(server, path) == 403, path
    assert status_of(server, "/_stcore/upload_file/a/b", "PUT") == 403
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
    upgrade["Sec_WebSocket_Key"] = "A" * 22 + "=="
    assert [status_of(server, f"/_stcore/stream{query}", **upgrade) for query in ("", f"?token={token}")] == [403, 101]
    home = f"/?token={token}"
    assert status_of(server, home, Host="lab.example", Origin="https://lab.example") == 200
    assert status_of(server, home, Host="other.example") == 403
    assert status_of(server, home, Host="lab.example", Origin="https://other.example") == 403

    tab = visit(server, f"runs?token={token}&run=demo-bm25")
    assert (token in tab.page.url, tab.query["run"]) == (False, "demo-bm25")
    tab.press("Add runs")
    (tmp_path / "mine.jsonl").write_bytes(tab.download("Example file").read_bytes())
    tab.upload(tmp_path / "mine.jsonl")
    tab.open().shows("Download CAME-Bench")
    expect(tab.page.get_by_label("Path on this machine")).to_have_count(0)


@pytest.mark.parametrize(
    ("address", "variable", "expected"),
    [
        ("127.0.0.1", "", ""),
        ("127.0.0.1", "mine", "mine"),
        ("0.0.0.0", "", r"[\w-]{32}"),
        (None, "", r"[\w-]{32}"),
        ("0.0.0.0", "mine", "mine"),
        ("0.0.0.0", "off", ""),
    ],
)
def test_beyond_loopback_there_is_a_token_unless_it_is_turned_off(monkeypatch, address, variable, expected):
    options = {"server.address": address, "server.allowedHosts": ["localhost"]}
    monkeypatch.setattr("pages.render.server.st.get_option", options.get)
    monkeypatch.setenv("CAMEBENCH_TOKEN", variable)
    assert re.fullmatch(expected, _token.__wrapped__())
