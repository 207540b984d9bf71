import csv
import json
import re
import threading

from playwright.sync_api import expect

from tests.support.builders import harness_files, jsonl, trajectory_files, write
from tests.support.servers import hub_server, judge_server


def test_from_an_upload_to_the_turn_that_the_wrong_answer_came_from(serve, visit, samples):
    tab = visit(serve())
    tab.type("Path on this machine", str(samples / "encoded_benchmark_codec"))
    tab.shows("encoded_benchmark_codec", ".subject")
    tab.go("Runs")
    tab.upload(samples / "runs/samples/bm25_flan_t5.jsonl")  # click 1
    tab.shows("Matched48")
    tab.press("Keep this run")  # 2
    tab.click("Another entity's value")  # 3
    tab.shows("$76.22", ".gold-items")
    tab.shows("$33.94", ".model-items")
    tab.is_at_turn(36)
    expect(tab.page.locator(".transcript .selected mark.wrong")).to_have_text("$33.94")
    tab.page.locator(".strip .missed").last.click()
    tab.is_at_turn(24)
    tab.key("j")
    tab.shows("2 of 7", ".count")
    tab.key("k")
    tab.shows("1 of 7", ".count")
    tab.choose("Stage", "retrieval")
    for _ in range(4):  # faster than the page redraws, and straight after a filter
        tab.page.keyboard.press("j")
    tab.shows("5 of 6", ".count")
    tab.go("Runs")
    tab.press("Add runs")
    tab.add_run(samples / "runs/samples-wordy.jsonl")
    tab.click("List them", "li:has-text('unclear and scored by a best guess')")
    tab.shows("unclear", ".entry.selected")
    tab.shows("The reply is unclear")


def test_a_harness_run_alone_shows_its_main_loss_and_its_wrong_notes(serve, visit, samples):
    tab = visit(serve(), "runs")
    tab.upload(samples / "runs/stitch-traj-9")
    tab.shows("dataset_description.txt: skipped")
    tab.press("Keep this run")
    tab.shows("F10.711", ".tiles")
    tab.shows("Hotel questions are the main loss", ".findings")
    tab.click("Read them", ".findings")
    tab.shows("Stage: memory")
    wrong_note = tab.page.locator(".stored .note", has_text="turn 194")
    expect(wrong_note).to_contain_text("filed under Daphne Laurel Hotel")
    expect(wrong_note).to_be_in_viewport()
    wrong_note.get_by_role("link", name="in memory").click()
    tab.shows("should be Charis Grace Hotel", ".notes .selected")


def test_two_locomo_runs_are_compared_and_a_question_is_read_beside_its_evidence(serve, visit, samples):
    tab = visit(serve("--data", samples / "locomo/locomo10.json"), "runs")
    for name in ("memobase_eval_0710_3000", "zep_locomo_grades"):
        tab.add_run(samples / f"locomo/runs/{name}.json")
    tab.shows("1,157of 1,540 questions", ".tiles")
    tab.shows("including all of adversarial (446)")
    tab.go("Compare")
    tab.shows("1,540 questions in 10 trajectories can't tell these apart")
    tab.shows(re.compile("Wins209.*Ties1,112.*Losses219", re.S), ".tiles")
    tab.click("fixed", "#changes")
    tab.page.locator(".changes a.question").first.click()
    tab.shows("1 of 209", ".count")
    tab.shows("correct", ".detail .status")
    tab.shows(re.compile("memobase_eval_0710_3000.*(wrong|abstained)"), ".others")
    expect(tab.page.locator(".transcript .turn.selected")).to_contain_text("answers")
    expect(tab.page.locator(".transcript .turn.selected header")).to_be_in_viewport()


def test_a_run_gains_its_transcript_and_all_survives_a_restart(serve, visit, tmp_path):
    write(tmp_path / "data", trajectory_files())
    write(tmp_path, harness_files({"hotel": ("Birch Bay Inn", 0, [5]), "price": ("1250", 0, [4])}, "mine"))
    tab = visit(first := serve(), "runs")
    tab.add_run(tmp_path / "mine")
    tab.press("Rename or delete")
    tab.type("New name", " ")
    tab.shows("A run needs a name.", "body")
    tab.type("New name", "my system")
    tab.shows("my system", ".subject")
    tab.page.keyboard.press("Escape")
    tab.click("disagree on 1 of 2")
    tab.shows("By the fuzzy grader, F1 is 1.00")
    tab.shows("aren't loaded", ".stored")
    tab.page.keyboard.type("eThe judge was strict\n")
    for score in ("1", "50%"):
        tab.page.keyboard.type(f"s{score}\n")
        tab.settle()
    tab.shows("Score 0.50", ".review")

    other = visit(first, "runs")
    tab.go("Overview")
    tab.upload(tmp_path / "data")
    tab.press("Open the upload")
    tab.shows("traj-0", ".subject")
    other.go("Overview")
    other.shows("Demo", ".subject")

    first.process.kill()
    tab = visit(serve(), f"failures?data={tab.query['data']}&review=reviewed")
    tab.is_at_turn(4)
    tab.key("u")
    tab.shows("✎ right", ".entry.selected")
    (row,) = csv.DictReader(tab.download("Questions as CSV").read_text(encoding="utf-8-sig").splitlines())
    assert (row["id"], row["f1"], row["review_score"], row["review_note"]) == (
        "price",
        "0.0",
        "1.0",
        "The judge was strict",
    )
    tab.go("Runs")
    tab.shows(re.compile("F10.000.*Reviewed F10.500", re.S), ".tiles")
    tab.press("Rename or delete")
    tab.tick("Delete its files and reviews for good")
    tab.press("Delete run")
    tab.shows("There is no run yet")


def test_the_example_file_uploads_and_any_table_can_be_mapped(serve, visit, tmp_path):
    tab = visit(serve(), "runs")
    tab.press("Add runs")
    example = tab.download("Example file")
    tab.upload(example)
    tab.shows("Matched3")
    tab.press("Discard")
    asked = json.loads(example.read_text().splitlines()[0])["question_id"]
    tab.upload(write(tmp_path, {"odd.csv": f"key,dialogue,said\n{asked},traj-0,Nowhere\n".encode()}) / "odd.csv")
    tab.shows("has no predictions")
    for role, field in (("Question id", "key"), ("Trajectory", "dialogue"), ("Prediction", "said")):
        tab.choose(role, field)
    tab.shows("Matched1")
    tab.press("Keep this run")
    tab.page.reload()
    tab.go("Failures")
    tab.shows("Nowhere", ".model-items")


def test_a_retrieval_only_run_and_a_damaged_workspace_still_show(serve, visit, tmp_path, home):
    write(tmp_path, trajectory_files() | {"run.jsonl": jsonl([{"id": "hotel", "turn_ids": ["trip-a-turn-1"]}])})
    write(home, {"workspace.sqlite": b"not a database" * 100})
    tab = visit(serve("--data", tmp_path / "traj-0", "--run", tmp_path / "run.jsonl"), "runs")
    tab.shows("is damaged")
    tab.shows("Answer-turn recall0.500", ".tiles")
    tab.go("Failures")
    tab.shows("answer turn, missed")


def test_the_judge_is_announced_can_be_cancelled_and_resumes(serve, visit):
    released = threading.Event()
    with judge_server() as judge:
        judge.behave = lambda request: None if len(judge.requests) < 4 else released.wait(60) and None
        tab = visit(serve(OPENAI_BASE_URL=judge.url, OPENAI_API_KEY="sk-from-environment"), "runs")
        tab.press("Grade with an LLM")
        tab.shows(re.compile(rf"\d+ requests will go to 127.0.0.1:{judge.server_port}"), '[role="dialog"]')
        planned = int(re.search(r"(\d+) requests", tab.page.get_by_role("dialog").inner_text())[1])
        assert judge.requests == []
        tab.press("Start judging")
        tab.shows(re.compile("Judging .*: 3 of"))
        tab.go("Timeline")
        tab.press("Cancel")
        tab.shows("stopping")
        released.set()
        tab.shows("cancelled. 7 of")
        tab.go("Runs")
        tab.press("Grade with an LLM")
        tab.press("Start judging")
        tab.shows(f"{planned - 7} of {planned - 7} verdicts arrived")
        assert len(judge.requests) == planned
    tab.shows("graded by the LLM judge gpt-4.1-mini", ".subject")
    assert "sk-from" not in tab.page.content() + tab.page.url + tab.server.output()
    tab.choose("Grader", "fuzzy grader")
    tab.shows(re.compile(r"By the LLM judge .*,\s+F1 is"))
    visit(serve(), "runs").shows("graded by the fuzzy grader", ".subject")


def test_the_download_button_opens_the_benchmark_and_makes_it_the_default(serve, visit, demo_folder):
    with hub_server(demo_folder) as hub:
        hub.fault = lambda method, name: 401
        tab = visit(serve(HF_ENDPOINT=hub.url))
        assert hub.requests == []
        tab.press("Download CAME-Bench")
        tab.shows("refused the download")
        expect(tab.page.get_by_text("Downloading")).to_have_count(0)
        hub.fault = lambda method, name: None
        tab.press("Download CAME-Bench")
        expect(tab.page.locator(".subject")).to_have_text("CAME-Bench")
    expect(visit(serve()).page.locator(".subject")).to_have_text("CAME-Bench")


def test_a_first_visit_leads_from_a_pattern_to_its_proof_and_on_to_the_timeline(demo_app, visit):
    tab = visit(demo_app, "runs?run=demo-notetaker")
    tab.page.locator(".fixes tr", has_text="its own note").get_by_role("link").click()
    tab.shows("Stage: memory")
    expect(tab.page.locator(".proof mark.wrong").first).to_be_in_viewport()
    tab.shows(re.compile("the reader (never )?got it"), ".proof")
    tab.go("Memory")
    tab.click("Turns with no note")
    tab.shows("Questions that cite it")
    tab.click("See them on the timeline")
    tab.shows("notetaker (demo) on turn", ".turn-notes")


def test_a_single_note_takes_a_singular_verb(serve, visit, tmp_path):
    notes = ["The Birch Bay Inn was proposed for day 2.", "Zebras graze quietly."]
    row = {"id": "hotel", "prediction": "Elm Court Hotel", "memory_snippets": notes}
    write(tmp_path, trajectory_files() | {"run.jsonl": jsonl([row])})
    tab = visit(serve("--data", tmp_path / "traj-0", "--run", tmp_path / "run.jsonl"), "memory")
    tab.shows("1 is matched to its turn by shared words, and 1 matches no turn.")


def test_a_run_that_no_judge_can_grade_is_refused_in_the_dialog(serve, visit, tmp_path):
    row = {"question": "Where?", "gold": "Bergen", "response": "Bergen", "output": "A kite", "correct": True}
    (tmp_path / "run.jsonl").write_bytes(jsonl([row | {"question_id": f"q{number}"} for number in range(4)]))
    tab = visit(serve("--run", tmp_path / "run.jsonl"), "runs")
    tab.press("Grade with an LLM")
    tab.shows("“output” and “response” hold different answers", '[role="dialog"]')
    expect(tab.page.get_by_role("button", name="Start judging")).to_have_count(0)
