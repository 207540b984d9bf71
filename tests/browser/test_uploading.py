"""Journeys on the way in: many runs at once, a run before its data, and data that moves or is removed."""

import json
from pathlib import Path

from playwright.sync_api import expect

from camebench_core.services.workspace import Workspace
from camebench_core.workspace.runs import RunInfo
from tests.support.builders import ASKED, jsonl, trajectory_files, write


def answers(field="prediction", **more):
    return jsonl({"trajectory": "traj-0", "question_id": name, field: gold, **more} for name, _, _, gold, _ in ASKED)


def test_a_folder_of_runs_is_previewed_mapped_by_file_and_kept(serve, visit, tmp_path):
    write(tmp_path / "data", trajectory_files())
    write(tmp_path / "study", {"bm25_k5.jsonl": answers(), "bm25_k10.jsonl": answers(draft="Nowhere")})
    tab = visit(serve("--data", tmp_path / "data"), "runs")
    tab.upload(tmp_path / "study")
    tab.shows("2 runs recognised")
    tab.tick("These files are one run")
    tab.shows("Matched4")
    tab.tick("These files are one run")
    tab.tick("Which field is which")
    tab.choose("File", "bm25_k10")
    tab.choose("Prediction", "draft")
    for name, score in (("bm25_k10", "0.000"), ("bm25_k5", "1.000")):
        expect(tab.page.locator(".uploaded tr", has_text=name).first).to_contain_text(score)
    tab.choose("Reasoning", "draft")
    tab.shows("“draft” has several roles")
    tab.press("Undo my choices")
    tab.press("Keep these 2 runs")
    tab.shows("Experiments", "nav [aria-current]")
    tab.shows("1.000")
    tab.page.go_back()
    tab.shows("Runs", "nav [aria-current]")
    tab.shows("bm25_k5", ".all-runs")
    tab.shows("bm25_k10", ".all-runs")


def test_a_reading_in_doubt_is_chosen_and_a_damaged_zip_is_not_in_the_way(serve, visit, tmp_path):
    judged = [
        {"id": name, "prediction": gold, "judge_a": True, "judge_b": name == "hotel"} for name, _, _, gold, _ in ASKED
    ]
    write(tmp_path, {**trajectory_files("data/traj-0"), "bad.zip": b"PK\x03\x04", "mine.jsonl": jsonl(judged)})
    Workspace().runs.keep(RunInfo("earlier", "earlier", kept=True), [("earlier.jsonl", jsonl(judged[:2]))])
    tab = visit(serve("--data", tmp_path / "data"), "runs")
    tab.shows("Which reading is right?")
    tab.press("Use this reading")
    tab.shows("0.500", ".tiles")
    tab.press("Add runs")
    tab.page.locator("input[type=file]").first.set_input_files(tmp_path / "bad.zip")
    tab.shows("damaged or cut-off zip")
    tab.upload(tmp_path / "mine.jsonl")
    tab.shows("Which reading is right?")
    expect(tab.page.locator(".reading-choice").last).to_contain_text("0.250")
    tab.press("Use this reading")
    tab.press("Keep this run")
    tab.shows("0.250", ".tiles")
    tab.upload(write(tmp_path, {"new/mine.jsonl": answers()}) / "new/mine.jsonl")
    tab.press("Replace the kept run")
    tab.shows("1.000", ".tiles")
    expect(tab.page.locator(".all-runs .row")).to_have_count(2)


def test_a_benchmark_that_is_dropped_with_its_run_opens_from_the_preview(serve, visit, tmp_path):
    chat = Path(__file__).parents[1] / "cases/benchmarks/locomo.json"
    asked = [each for each in json.loads(chat.read_bytes())[0]["qa"] if "answer" in each]
    write(tmp_path, {"mine.jsonl": jsonl({**each, "response": each["answer"], "llm_score": 1} for each in asked)})
    tab = visit(serve(), "runs")
    expect(tab.page.get_by_text("1GB per file").first).to_be_hidden()
    tab.upload(chat, tmp_path / "mine.jsonl")
    tab.shows("This run's turns aren't in the open data")
    tab.press("Open the benchmark in these files")
    expect(tab.page.get_by_text("in the open data")).to_have_count(0)
    expect(tab.page.get_by_text("Open the benchmark in these files")).to_have_count(0)
    tab.press("Keep this run")
    tab.shows("mine", ".subject")
    tab.go("Overview")
    tab.shows("locomo.json", ".subject")


def test_runs_that_wait_for_their_data_stay_on_the_runs_page(serve, visit, tmp_path):
    write(tmp_path / "study", {"one.jsonl": answers(), "two.jsonl": answers(draft="Nowhere")})
    tab = visit(serve(), "runs")
    tab.upload(tmp_path / "study")
    tab.press("Keep these 2 runs")
    tab.shows("Waits for the data", ".all-runs")


def test_a_run_waits_for_its_data_and_stays_when_that_moves_or_is_removed(serve, visit, tmp_path):
    write(tmp_path, {"mine.jsonl": answers()})
    tab = visit(first := serve(), "runs")
    tab.upload(tmp_path / "mine.jsonl")
    tab.shows("waits for the data that holds traj-0")
    tab.press("Keep this run")
    tab.shows("Waits for the data that holds traj-0", ".all-runs")
    tab.go("Overview")
    tab.type("Path on this machine", str(write(tmp_path / "trip", trajectory_files())))
    tab.go("Runs")
    tab.shows("1.000", ".tiles")
    tab.upload(tmp_path / "mine.jsonl")
    tab.press("Keep this run")

    first.process.kill()
    (tmp_path / "trip").rename(tmp_path / "moved")
    tab = visit(serve())
    tab.shows("trip is no longer there")
    tab.type("Where it is now", str(tmp_path / "moved"))
    tab.go("Runs")
    tab.shows("mine", ".subject")

    tab.go("Overview")
    tab.press("Remove this data from the list")
    tab.shows("It is the data of 1 run: mine", '[role="dialog"]')
    tab.press("Remove it")
    tab.shows("Demo", ".subject")
    tab.go("Runs")
    tab.shows("Waits for moved", ".all-runs")
    expect(tab.page.get_by_text("Show it with")).to_have_count(0)
