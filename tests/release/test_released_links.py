"""Links and a workspace from release 1.0 still show what they showed then.

`workspace_1_0.sql` is the dump of a workspace that commit c9cf9c2 wrote through its own shelves and judge job, from
invented data, with verdicts from the stand-in judge on loopback. Only the folder of the one remembered path was
replaced, by `$FILES`. `old_links.json` holds that commit's links, each with texts that it `shows` and `hides`;
`changes` says that the page must differ from the one before. Never regenerate or edit either: users hold such
workspaces and links, and if a test here fails, they have lost something.
"""

import json
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from benchmarks.driving import chromium, chromium_path, serve_command, serving
from tests.release.released import DATA, FILES, HARNESS, NEWER, OLDER
from tests.support.browsing import Tab

HERE = Path(__file__).parent
LINKS = json.loads((HERE / "old_links.json").read_text(encoding="utf-8"))
_VISIBLE_TEXT = """() => [
    document.body.innerText,
    ...[...document.querySelectorAll("input, textarea")].filter((box) => box.checkVisibility()).map((box) => box.value),
].join(" ")"""
_GO_AS_HISTORY_DOES = "(url) => { history.pushState({}, '', url); dispatchEvent(new PopStateEvent('popstate')); }"


def restore(home):
    home.mkdir(parents=True, exist_ok=True)
    dump = (HERE / "workspace_1_0.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.executescript(dump.replace("$FILES", FILES.as_posix().replace("'", "''")))


def plain(text):
    return " ".join(text.split()).casefold()


def is_shown(wanted, text):
    """A figure may be rounded to three decimals."""
    return plain(wanted) in text or bool(re.fullmatch(r"0\.\d{4}", wanted) and f"{float(wanted):.3f}" in text)


def faults_of(tab, old, before, patience):
    """What is wrong with the page, once it is right or the patience is spent."""
    deadline = time.monotonic() + patience
    while True:
        tab.settle()
        text = plain(tab.page.evaluate(_VISIBLE_TEXT))
        faults = [f"lacks {wanted!r}" for wanted in old["shows"] if not is_shown(wanted, text)]
        faults += [f"shows {unwanted!r}" for unwanted in old.get("hides", ()) if is_shown(unwanted, text)]
        faults += ["is unchanged"] if old.get("changes") and text == before else []
        if not faults or time.monotonic() > deadline:
            return faults


def lost(tab, links):
    """Goes to each link as Back and Forward do, which is quick. One that fails so is loaded afresh before it counts."""
    for old in links:
        before = plain(tab.page.evaluate(_VISIBLE_TEXT))
        tab.page.evaluate(_GO_AS_HISTORY_DOES, f"{tab.server.url}/{old['link']}")
        if faults_of(tab, old, before, 2) and (faults := faults_of(tab.open(old["link"]), old, before, 4)):
            yield f"/{old['link']} {', '.join(faults)}"


def with_upload_box(tab, page):
    tab.open(page).page.locator("input[type=file]:not([webkitdirectory])").first.wait_for(state="attached")
    return tab


def journey(server):
    with chromium() as browser:
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.route(lambda url: not url.startswith(server.url), lambda route: route.abort())
        tab = Tab(context, server).open()
        faults = list(islice(lost(tab, [*LINKS["kept"], *LINKS["pages"]]), 8))  # each takes seconds to confirm

        # A colleague's link works once the same files are uploaded.
        tab.open("runs").add_run(FILES / "to-upload.jsonl")
        with_upload_box(tab, "").upload(FILES / "to-upload-chat.json")
        tab.press("Open the upload")
        return [*faults, *lost(tab, LINKS["uploads"])]


def test_old_links_show_their_reviews_verdicts_figures_and_selections(home):
    if chromium_path() is None:
        pytest.skip("no Chromium on PATH; install it, or name a browser in CAMEBENCH_CHROMIUM")
    restore(home)
    command = serve_command("--data", DATA, "--run", NEWER, "--run", OLDER, "--run", HARNESS)
    # A thread can hold one Playwright, and the other browser tests keep theirs open on the main one.
    with ThreadPoolExecutor(1) as thread, serving(command, home) as server:
        faults = thread.submit(journey, server).result()
    assert not faults, "\n".join(faults)


def test_the_links_cover_every_review_and_verdict_in_the_workspace(home):
    restore(home)
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        texts = connection.execute(
            "SELECT json_extract(verdict, '$.reason') FROM verdicts UNION SELECT json_extract(review, '$.note') "
            "FROM reviews WHERE number IN (SELECT max(number) FROM reviews GROUP BY run_id, question)"
        ).fetchall()
    assert {text for (text,) in texts if text} <= {text for old in LINKS["kept"] for text in old["shows"]}
