"""Reviewing on the Failures page, by keyboard."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

from camebench_core.services.workspace import Workspace
from tests.support.builders import jsonl, write


@pytest.fixture
def run(tmp_path):
    """Sixty questions that stand alone, more than a page of the list. Every third is passed."""
    rows = [
        {
            "id": f"q{number}",
            "question": f"Who lives in house {number}?",
            "gold": f"Owner {number}",
            "prediction": f"Tenant {number}",
            "llm_score": int(number % 3 == 0),
        }
        for number in range(60)
    ]
    return write(tmp_path, {"run.jsonl": jsonl(rows)}) / "run.jsonl"


def saved():
    return {each.subject.id: each.review for each in Workspace().reviews.current()}


def test_keys_pressed_in_a_rush_all_reach_their_own_questions(serve, visit, run):
    tab = visit(serve("--run", run), "failures?status=all&review=not+reviewed")
    tab.shows("1 of 60", ".count")
    keys = "".join("rw"[number % 2] + ("ejust right\ntodd one\ng" if number == 7 else "") + "j" for number in range(55))
    tab.page.keyboard.type(keys)
    tab.shows("56 of 60", ".count")
    reviews = saved()
    assert {name: each.score for name, each in reviews.items()} == {f"q{n}": 1 - n % 2 for n in range(55)}
    assert [(name, each.note, each.tags) for name, each in reviews.items() if each.gold_looks_wrong] == [
        ("q7", "just right", ("odd one",))
    ]

    tab.page.keyboard.type("rjrx")
    tab.go("Runs")  # at once: what was decided goes out first
    assert (saved()["q55"].score, saved()["q56"].score) == (1, None)
    tab.open("failures?tag=odd+one").shows("1 of 1", ".count")
    tab.page.keyboard.type("u")
    expect(tab.page.get_by_role("button", name="Doubt gold")).to_have_attribute("aria-pressed", "false")

    tab.open("failures?q=nowhere").shows("No question passes")
    tab.key("r")
    assert (tab.page.locator(".review").count(), len(saved())) == (0, 57)
    (header,) = csv.reader(tab.download("Questions as CSV").read_text(encoding="utf-8-sig").splitlines())
    assert "review_note" in header


def test_a_typed_note_survives_another_tab_and_a_full_disk(serve, visit, run, home):
    resource = pytest.importorskip("resource")
    server = serve("--run", run)
    first, second = visit(server, "failures"), visit(server, "failures")
    first.page.keyboard.type("efrom the first")
    second.page.keyboard.type("efrom the second\n")
    second.shows("from the second", ".remarks")
    first.page.keyboard.press("Enter")
    first.shows(re.compile("changed elsewhere.*from the first", re.S), ".unsaved")
    first.shows("from the second", ".remarks")
    first.press("Keep both")
    first.shows(re.compile(r"from the second\sfrom the first"), ".remarks")

    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit a running server's files")
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, usual[1]))
    first.page.keyboard.type("je")
    first.page.get_by_label("Note", exact=True).fill("long thought " * 300)
    first.page.keyboard.press("Enter")
    first.shows(re.compile("disk is full.*long thought", re.S), ".unsaved")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    first.press("Save 1 change again")
    first.shows("long thought", ".remarks")
    expect(first.page.locator(".answers")).to_be_in_viewport(ratio=1)


def test_an_audit_hides_every_verdict_and_is_taken_up_again(serve, visit, run, tmp_path):
    tab = visit(server := serve("--run", run), "failures")
    tab.click("Audit")
    tab.page.get_by_label("Seed").fill("1")
    tab.type("Questions", "10")
    tab.shows("1 of 10", ".count")
    shapes = set()
    for number in range(2, 8):
        tab.page.keyboard.type("w")
        tab.shows(f"{number} of 10", ".count")
        shapes.add(re.sub(r'\d+|href="[^"]*"', "", tab.page.locator(".reviewed").inner_html()))
    assert len(shapes) == 1
    assert {int(name[1:]) % 3 == 0 for name in saved()} == {True, False}
    assert tab.page.locator(".status").count() == 0

    server.process.kill()
    run.write_text(run.read_text() + "\n")  # which gives the run another id
    tab = visit(serve("--run", run), "failures?audit=1")
    tab.shows("7 of 10", ".count")
    tab.page.keyboard.type("w" * 4)
    tab.shows("False passes", ".tiles")
    passed = sum(int(name[1:]) % 3 == 0 for name in saved())
    tab.shows(f"Agreement{1 - passed / 10:.2f}", ".tiles")


def test_a_verdict_in_an_audit_moves_on_and_undo_goes_back(serve, visit, run):
    def verdicts():
        given = (each.review.blind_score for each in Workspace().reviews.current())
        return sorted(score for score in given if score is not None)

    tab = visit(serve("--run", run), "failures?audit=1")
    tab.type("Questions", "5")
    tab.shows("1 of 5", ".count")
    tab.page.keyboard.type("urwu")
    tab.page.keyboard.type("jws0.5\n")  # skips the second
    tab.shows("5 of 5", ".count")
    assert verdicts() == [0, 0.5, 1]
    tab.page.keyboard.type("r")
    tab.shows("2 of 5", ".count")
    tab.page.keyboard.type("r")
    tab.shows("By this grader, the run's accuracy is 0.333", ".audit")
    assert verdicts() == [0, 0.5, 1, 1, 1]
    tab.page.keyboard.type("uu")
    tab.shows("5 of 5", ".count")
    assert verdicts() == [0, 0.5, 1]


def test_reviews_leave_by_the_app_and_arrive_in_another_workspace(serve, visit, run, tmp_path):
    tab = visit(serve("--run", run), "failures")
    tab.key("r")
    tab.open("runs").press("Share reviews")
    tab.type("Your name in the file", "Ada")
    exported = tab.download("Export reviews")
    assert json.loads(exported.read_text().splitlines()[1])["reviewer_name"] == "Ada"

    tab = visit(serve("--run", run, CAMEBENCH_HOME=str(tmp_path / "other")), "failures")
    tab.key("w")
    tab.open("runs").press("Share reviews")
    tab.page.locator(".st-key-reviews-file input").set_input_files(exported)
    tab.shows("Imported 1 review", '[role="dialog"]')
    tab.page.keyboard.press("Escape")
    tab.click("1 where reviewers differ")
    tab.shows(re.compile("The reviewers differ.*By Ada.*Right", re.S), ".remarks")
    tab.open("runs").press("Share reviews")
    tab.tick("I made these")
    expect(tab.page.get_by_role("button", name="Claim as mine")).to_be_visible()
    tab.press("Remove")
    expect(tab.page.get_by_text("1 where reviewers differ")).to_have_count(0)
