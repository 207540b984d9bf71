import csv
import re

import pytest
from playwright.sync_api import expect

from camebench_core.services.workspace import Workspace
from tests.support.servers import judge_server
from tests.support.studies import write_study

STUDY = {
    "runs/notes_k=5_seed1.jsonl": "111111000000",
    "runs/notes_k=5_seed2.jsonl": "111111110000",
    "runs/notes_k=20_seed1.jsonl": "111111111110",
    "runs/graph_k=5_seed1.jsonl": "100000000000",
    "runs/crashed.jsonl": "11",
}


@pytest.fixture
def study(serve, visit, tmp_path):
    data = write_study(tmp_path, STUDY)
    return visit(serve("--data", data, *(f"--run={tmp_path / name}" for name in STUDY)), "experiments")


def rows(tab):
    return tab.page.locator(".standings .main")


def test_from_a_folder_of_runs_to_the_table_and_its_questions(study):
    study.shows("because of crashed (2 graded)")
    study.click("Leave out crashed")
    expect(rows(study)).to_have_text(["notes k=20", "notes k=5", "graph k=5"])
    expect(study.page.locator(".standings .near")).to_contain_text("0.583 ± 0.118")
    study.choose("Baseline", "graph k=5")
    expect(study.page.locator(".standings .best")).to_contain_text("+0.833*")
    with study.download("Table as CSV").open(encoding="utf-8-sig") as file:
        assert [row["difference"][:6] for row in csv.DictReader(file)] == ["0.8333", "0.5", ""]
    study.key("Escape")

    study.page.mouse.click(*study.middle_of(study.page.locator(".scatterlayer .trace").first.locator(".point").last))
    expect(study.page.locator(".subject")).to_contain_text("notes_k=20_seed1against the baseline graph_k=5_seed1")
    study.go("Experiments")
    study.click("seed", within=".grouping")
    expect(rows(study)).to_have_count(4)

    study.click("By question")
    study.click("Every system fails")
    study.page.mouse.click(*study.middle_of(study.page.locator(".hm image")))
    study.shows("the 11th time", within=".detail")


def test_charts_download_and_the_study_opens_offline(study, tmp_path):
    def saved(form):
        with study.page.expect_download() as download:
            study.page.locator(".save").get_by_role("button", name=form).click()
        return download.value.path().read_bytes()

    study.click("Leave out crashed")
    assert b"over the 12 questions" in saved("SVG")
    assert saved("PNG").startswith(b"\x89PNG")
    study.choose("Break down by", "stage")
    study.shows("Lost: can't tell", within=".standings")
    assert b'"all","graph k=5",0.91666' in saved("CSV")
    (file := tmp_path / "study.html").write_bytes(study.download("Study as HTML").read_bytes())
    study.open("timeline")
    assert saved("CSV").decode("utf-8-sig").startswith('"lane","turn","turns","action"')

    page, asked = study.page.context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{file.as_uri()}#trajectory=traj-0&question=q7")
    expect(page.locator("#question h3")).to_have_text("Which hotel was chosen, the 7th time?")
    expect(page.locator("#question h3")).to_be_in_viewport()
    expect(page.locator("#question .answer .text")).to_have_text(["Elm Court Hotel", "Birch Bay Inn"] * 2)
    page.get_by_label("outcome").select_option("Every run fails")
    expect(page.locator("#list > a")).to_have_text([re.compile("the 11th time")])
    page.get_by_label("outcome").select_option("")
    page.get_by_label("Search").fill("TIME 3th")
    expect(page.locator("#list > a")).to_have_count(1)
    page.get_by_role("link", name="Figures").click()
    expect(page.locator(".figure").first).to_contain_text("notes k=20")
    assert asked == [file.as_uri()]


def test_one_judge_grades_the_whole_study(study):
    with judge_server() as judge:
        study.go("Runs")
        study.press("Grade with an LLM")
        study.type("Endpoint", judge.url)
        study.press("Start judging")
        study.shows("graded by the LLM judge", within=".subject")
        study.go("Experiments")
        study.shows("No other run has these scores.")
        study.press("Grade with an LLM")
        study.shows("one of the 5 runs", within='[role="dialog"]')
        study.press("Start judging")
        expect(rows(study)).to_have_count(4)
    study.shows("by the LLM judge", within=".grouping")
    assert len(judge.requests) == 11 + 11  # the distinct right answers and the distinct wrong ones, of 50


def test_compare_says_when_it_shows_one_of_several_repeats(study):
    study.click("Leave out crashed")
    study.click("notes k=5", within=".standings")
    study.shows("notes_k=5_seed1against", within=".subject")
    study.click("notes_k=5_seed2", within=".repeats")
    study.shows("notes_k=5_seed2against the baseline notes_k=20_seed1", within=".subject")


def test_a_setting_is_edited_in_the_grid(study):
    study.press("Settings")
    study.type("More settings, by name", "note")
    canvas = study.page.get_by_test_id("data-grid-canvas")
    box = canvas.bounding_box()
    study.page.mouse.dblclick(box["x"] + box["width"] - 30, box["y"] + 50)
    study.page.locator("#portal textarea").fill("7")
    study.page.keyboard.press("Enter")
    study.page.wait_for_timeout(500)
    study.press("Save")
    study.shows("note=7", within=".cb-chart")
    assert [settings["note"] for settings in Workspace().runs.settings().values()] == [7]


def test_compare_keeps_its_list_and_its_roles(serve, visit, tmp_path):
    data = write_study(tmp_path, {"new.jsonl": "111111100000", "old.jsonl": "100000010000"})
    tab = visit(serve("--data", data, "--run", tmp_path / "new.jsonl", "--run", tmp_path / "old.jsonl"), "compare")
    tab.click("fixed", within="#changes")
    for cell, shown in ((".question", "Elm Court Hotel"), ("td:nth-child(3) a", "Birch Bay Inn")):
        tab.page.locator(f".changes {cell}").first.click()
        tab.shows("1 of 6", within=".count")
        tab.shows(shown, within=".answers")
        tab.key("j")
        tab.shows("2 of 6", within=".count")
        tab.go("Timeline")
        tab.go("Compare")
        expect(tab.page.locator(".subject")).to_contain_text("newagainst the baseline old")
        expect(tab.page.locator("#changes .on")).to_have_text("fixed")


@pytest.mark.parametrize(
    ("page", "boxes"), [("compare", ".gaps > div"), ("runs", ".all-runs"), ("experiments", ".standings")]
)
def test_the_tables_fit_a_narrow_window(demo_app, visit, page, boxes):
    tab = visit(demo_app, f"{page}?run=demo-tracker&baseline=demo-bm25")
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    expect(tab.page.locator(boxes).first).to_be_attached()
    assert set(tab.page.locator(boxes).evaluate_all("all => all.map(box => box.scrollWidth - box.clientWidth)")) == {0}
