"""Text stays text, and nobody else gets in."""

import csv
import http.client
import json
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from camebench_core.services.launch import is_loopback
from tests.support.builders import jsonl, write

MARKUP = '=1+1 <img src=planted><b id="planted">b</b> ![i](planted) **md** $a$ and $b$ "\'{{7*7}}%{x}'
PLANTED = '#planted, img[src*="planted"], a[href="planted"], .katex, strong:text-is("md")'


def text(name):
    return f"{MARKUP} {name}"


def hostile_files():
    entities = [text("first"), text("second")]
    turns = [
        {
            "id": text(f"turn{n}"),
            "role": text(f"role{n % 2}"),
            "content": f"{text('said')} {entities[n % 2]}",
            "partition": ["all", text(f"part{n // 3}")],
            "action": text("act"),
            "action_object": [entities[n % 2]],
        }
        for n in range(6)
    ]
    questions = [
        {
            "id": text(f"q{n}"),
            "type": text("type"),
            "content": text("asked"),
            "answer": entities[0],
            "answer_turn_ids": [turns[0]["id"]],
            "date": text("date"),
        }
        for n in range(2)
    ]
    note = {"turn_id": turns[0]["id"], "utterance": text("note"), "target": entities[1], text("key"): text("value")}
    files = {
        "data/benchmark_meta.json": json.dumps(
            [{"id": MARKUP.replace("/", ""), "task": text("task"), text("key"): text("value")}]
        ).encode()
    }
    files |= {
        f"data/{MARKUP.replace('/', '')}/{name}.jsonl": jsonl(rows)
        for name, rows in (("turns", turns), ("questions", questions))
    }
    for run, answer in enumerate(entities):
        rows = [
            {
                "id": q["id"],
                "prediction": answer,
                "reasoning": text("why"),
                "turn_ids": [turns[run]["id"]],
                "memory_snippets": [json.dumps(note)],
                text("field"): 1,
            }
            for q in questions
        ]
        files[f"{MARKUP.replace('/', '')}{run}.jsonl"] = jsonl([*rows, {"id": text("unknown"), "prediction": "x"}])
    return files


def stays_text(tab):
    tab.settle()
    expect(tab.page.locator(PLANTED)).to_have_count(0)
    tab.shows("<img src=planted>", "body")


def test_markup_in_every_field_stays_text_everywhere(serve, visit, tmp_path):
    write(tmp_path, hostile_files())
    tab = visit(serve("--data", tmp_path / "data"))
    stays_text(tab)
    tab.go("Runs")
    for run in sorted(tmp_path.glob("*.jsonl")):
        tab.upload(run)
        stays_text(tab)
        tab.press("Keep this run")
    tab.go("Failures")
    tab.key("e")
    tab.page.get_by_label("Note", exact=True).fill(MARKUP)
    tab.page.keyboard.press("Enter")
    stays_text(tab)
    tab.shows(MARKUP, ".review")
    rows = list(csv.reader(tab.download("Questions as CSV").read_text(encoding="utf-8-sig").splitlines()))
    assert f"'{MARKUP}" in rows[1]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    tab.page.keyboard.press("Escape")
    for name in ("Memory", "Compare", "Experiments", "Partitions", "Questions", "Timeline", "Flows", "Runs"):
        tab.go(name)
        stays_text(tab)
        if name in ("Timeline", "Flows"):
            tab.shows("<img src=planted>", ".cb-chart")
    report = tmp_path / "report.html"
    report.write_bytes(tab.download("HTML report").read_bytes())
    for address in ("flows?view=objects", "flows?view=lives"):
        tab.open(address).shows("<img src=planted>", ".cb-chart")
    tab.page.mouse.move(*tab.middle_of(tab.page.locator(".point").first))
    tab.shows("<img src=planted>", ".hovertext")
    stays_text(tab.open("timeline?trajectory=" + MARKUP.replace("%", "%25")))
    tab.page.goto(report.as_uri())
    tab.shows(text("asked"), "#question")
    tab.page.locator(".figure").scroll_into_view_if_needed()
    tab.shows("<img src=planted>", ".figure")
    expect(tab.page.locator(PLANTED)).to_have_count(0)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Origin": "http://evil.example"}, 403),
    ],
)
def test_on_loopback_only_local_names_are_answered(demo_app, headers, status):
    connection = http.client.HTTPConnection("127.0.0.1", demo_app.port)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_the_app_listens_on_loopback_only(demo_app):
    addresses = {
        each.laddr.ip for each in psutil.Process(demo_app.process.pid).net_connections() if each.status == "LISTEN"
    }
    assert addresses == {"127.0.0.1"}


def test_the_host_is_passed_on(camebench, monkeypatch):
    started = []
    monkeypatch.setattr("os.execve", lambda program, command, environment: started.append(command) or sys.exit(0))
    for host in ("0.0.0.0", "localhost"):
        camebench("serve", "--host", host)
    assert [command[command.index("--server.address") + 1] for command in started] == ["0.0.0.0", "localhost"]
    assert [is_loopback(host) for host in ("::1", "127.0.0.2", "", None, "192.0.2.1", "localhost.example")] == [
        True,
        True,
        False,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("address", "hosts", "trusted"),
    [("127.0.0.1", ["localhost"], True), ("0.0.0.0", ["*"], False), ("127.0.0.1", ["lab.example"], False)],
)
def test_only_a_local_visitor_may_name_a_path_or_an_endpoint(monkeypatch, address, hosts, trusted):
    monkeypatch.setattr(
        "pages.render.server.st.get_option", {"server.address": address, "server.allowedHosts": hosts}.get
    )
    app = AppTest.from_file(str(Path(__file__).with_name("panels_driver.py")), default_timeout=60).run()
    labels = {box.label for box in app.text_input}
    assert (list(app.exception), "Model" in labels) == ([], True)
    assert ("Path on this machine" in labels, "Endpoint" in labels) == (trusted, trusted)
