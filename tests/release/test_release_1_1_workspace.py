"""A workspace and a review file from release 1.1 still show what they showed then.

`workspace_1_1.sql` is the dump of a workspace that commit a20bc2d wrote from the invented data in `files/`, with a
stand-in judge and reader. Only the folder of the one remembered path was replaced, by `$FILES`. That commit exported
`files/1.1/reviews.jsonl` from it, and gave the scores, replies and links in `shown_by_1_1.json`. Never regenerate or
edit any of them: users hold such files, and if a test here fails, they have lost something.
"""

import json
import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.driving import chromium, chromium_path, serve_command, serving
from tests.release.released import DATA, FILES
from tests.release.test_released_links import lost
from tests.support.browsing import Tab
from tests.support.servers import judge_server

HERE = Path(__file__).parent
SHOWN = json.loads((HERE / "shown_by_1_1.json").read_text(encoding="utf-8"))
REVIEW_FILE = FILES / "1.1/reviews.jsonl"


@pytest.fixture
def restored(home):
    home.mkdir(parents=True)
    dump = (HERE / "workspace_1_1.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.executescript(dump.replace("$FILES", FILES.as_posix().replace("'", "''")))
    return home


@pytest.fixture
def endpoint(monkeypatch):
    """Replies are stored under the endpoint's URL. A stand-in on any port gets that URL's requests as their proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with judge_server() as server:
        server.behave = lambda request: (401, {"error": {"message": "This was paid for already."}})
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
        yield server


def reviews_in(path):
    """What each reviewer said about each answer."""
    rows = [row for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()) if "review" in row]
    return {
        (row["reviewer"], row["reviewer_name"], row["subject"]["id"], row["subject"]["answer"]): row["review"]
        for row in rows
    }


@pytest.mark.usefixtures("restored")
@pytest.mark.parametrize("run", SHOWN["judged"])
def test_verdicts_keep_their_scores_and_are_not_paid_for_again(camebench, endpoint, run):
    then = SHOWN["judged"][run]
    judge = ("--grader", "llm", "--model", "stand-in-judge")
    for _ in ("as stored", "as converted"):
        now = camebench("score", FILES / run, "--data", FILES / then["data"], *judge, "--json")
        assert endpoint.requests == []
        for question in now["questions"]:
            f1, reason = then["questions"][question["id"]]
            assert question["f1"] == pytest.approx(f1), question["id"]
            assert reason is None or reason in question["explanation"]
        assert now["summary"]["f1"] == pytest.approx(then["f1"])


@pytest.mark.usefixtures("restored")
def test_a_readers_replies_are_not_paid_for_again(camebench, endpoint, tmp_path):
    out = tmp_path / "read.jsonl"
    camebench("answer", FILES / "1.1/terse.jsonl", "--data", DATA, "--reader", "stand-in-reader", "--out", out)
    rows = map(json.loads, out.read_text(encoding="utf-8").splitlines())
    assert ({row["question_id"]: row["prediction"] for row in rows}, endpoint.requests) == (SHOWN["replies"], [])


@pytest.mark.parametrize("source", ["workspace", "review file"])
def test_every_review_is_exported_again(camebench, request, tmp_path, source):
    if source == "workspace":
        request.getfixturevalue("restored")
    else:
        camebench("reviews", "import", REVIEW_FILE)
    camebench("reviews", "export", "--out", tmp_path / "again.jsonl")
    now = reviews_in(tmp_path / "again.jsonl")
    for about, review in reviews_in(REVIEW_FILE).items():
        assert review.items() <= now[about].items()


def lost_figures(tab, old):
    """A figure may be shown with any number of decimals from two."""
    numbers = re.findall(r"\d\.\d{2,}", tab.page.inner_text("body"))
    for figure in old.get("figures", ()):
        if not any(abs(float(number) - figure) <= 0.51 * 10 ** (2 - len(number)) for number in numbers):
            yield f"/{old['link']} lacks {figure}"


def journey(server):
    with chromium() as browser:
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.route(lambda url: not url.startswith(server.url), lambda route: route.abort())
        tab, faults = Tab(context, server).open(), []
        for old in SHOWN["links"]:
            faults += lost(tab, [old])
            if list(lost_figures(tab, old)):  # the page may not have been whole yet
                faults += lost_figures(tab.open(old["link"]), old)
        return faults


def test_links_show_their_runs_settings_reviews_audit_verdicts_and_second_answers(restored):
    if chromium_path() is None:
        pytest.skip("no Chromium on PATH; install it, or name a browser in CAMEBENCH_CHROMIUM")
    with ThreadPoolExecutor(1) as thread, serving(serve_command(), restored) as server:
        faults = thread.submit(journey, server).result()
    assert not faults, "\n".join(faults)
