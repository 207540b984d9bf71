"""The app as a proxy serves it: under a path, and by another name."""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

from playwright.sync_api import expect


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
    assert b"question_id" in tab.download("Example file").read_bytes()


def test_a_proxys_name_is_answered_once_it_is_allowed_and_its_visitors_name_no_path(serve, visit):
    server = serve(STREAMLIT_SERVER_ALLOWED_HOSTS="lab.example 127.0.0.1")

    def status(**headers):
        with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("GET", "/", headers=headers)
            return connection.getresponse().status

    assert status(Host="lab.example", Origin="https://lab.example") == 200
    assert status(Host="other.example") == status(Host="lab.example", Origin="https://other.example") == 403
    tab = visit(server)
    tab.shows("Download CAME-Bench")
    expect(tab.page.get_by_label("Path on this machine")).to_have_count(0)
