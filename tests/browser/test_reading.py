import re
import threading

from playwright.sync_api import expect

from tests.support.builders import ids, jsonl, trajectory_files, write
from tests.support.servers import reader_server

DIALOG = '[role="dialog"]'
ROWS = [
    {"id": "hotel", "prediction": "Birch Bay Inn", "turn_ids": ids(2, 5)},
    {"id": "hotels", "prediction": "Elm Court Hotel", "turn_ids": ids(1)},
]


def start(serve, folder):
    write(folder, {**trajectory_files(), "mine.jsonl": jsonl(ROWS)})
    return serve("--data", folder / "traj-0", "--run", folder / "mine.jsonl", OPENAI_API_KEY="sk-from-environment")


def test_a_reader_answers_a_run_across_a_cancel_and_compare_shows_the_ceiling(serve, visit, tmp_path):
    released = threading.Event()
    with reader_server("Elm Court Hotel") as reader:
        fair = reader.behave
        reader.behave = lambda request: (len(reader.requests) == 1 or released.wait(60)) and fair(request)
        tab = visit(start(serve, tmp_path), "runs")
        tab.press("Answer with a reader")
        tab.type("Endpoint", reader.url)
        tab.type("Model", "small")
        tab.tick("Add the evidence")
        tab.shows(re.compile(rf"2 requests will go to 127.0.0.1:{reader.server_port}, with about \d+ tokens"), DIALOG)
        tab.press("Start answering")
        tab.shows("Answering mine: 1 of 2")
        tab.press("Cancel")
        tab.shows("cancelled. 1 of 2")
        tab = visit(start(serve, tmp_path), "runs")  # another process, which knows only the workspace
        tab.press("Answer with a reader")
        expect(tab.page.get_by_label("Endpoint", exact=True)).to_have_value(reader.url)
        expect(tab.page.get_by_label("Model", exact=True)).to_have_value("small")
        tab.tick("Add the evidence")
        tab.shows("1 stored reply will be reused", DIALOG)
        tab.press("Start answering")
        tab.go("Timeline")
        tab.shows("Answering mine: 0 of 1")
        released.set()
        tab.click("See the result")
        tab.shows("mine + evidence · small", ".subject")
    assert [request["authorization"] for request in reader.requests] == ["Bearer none"] * 3
    tab.click("See what the evidence gained")
    tab.shows("Perfect retrieval would gain 0.500 F1")


def test_a_question_asked_again_stands_beside_the_old_answer_and_changes_no_figure(serve, visit, tmp_path):
    with reader_server("Elm Court Hotel", "Café Río Lodge") as reader:
        tab = visit(start(serve, tmp_path), "failures?question=hotel")
        tab.press("Ask again")
        tab.type("Endpoint", reader.url)
        tab.type("Model", "![small](planted)")
        released, fair = threading.Event(), reader.behave
        reader.behave = lambda request: released.wait(60) and fair(request)
        tab.page.get_by_role("button", name="Ask", exact=True).click()
        tab.shows("Asking again: 0 of 1", DIALOG)
        tab.press("Cancel")
        tab.shows("Cancelled.", DIALOG)
        released.set()
        tab.page.get_by_role("button", name="Ask", exact=True).click()
        tab.shows(re.compile(r"evidence added.*Elm Court Hotel; Café Río Lodge.*partial", re.S), DIALOG)
        tab.tick("Leave out one note")
        tab.page.get_by_role("button", name="Ask", exact=True).click()
        tab.shows(re.compile("all but turn 2.*I don't know.*abstained", re.S), DIALOG)
        tab.shows(re.compile("the run's own answer.*Birch Bay Inn.*wrong", re.S), DIALOG)
    assert len(reader.requests) == 2
    tab.open("failures?question=hotel")
    tab.shows(re.compile(r"!\[small\].*partial.*abstained", re.S), ".second-answers")
    expect(tab.page.locator(".second-answers")).not_to_contain_text("Birch Bay Inn")
    tab.go("Runs")
    tab.shows("F10.333", ".tiles")


def test_asking_again_says_why_the_evidence_cant_be_added(serve, visit, tmp_path):
    row = {
        "question": "Who?",
        "gold": "Ada",
        "prediction": "Bo",
        "memory_snippets": ["Bo came"],
        "reasoning": "A hunch",
    }
    tab = visit(serve("--run", write(tmp_path, {"alone.jsonl": jsonl([row])}) / "alone.jsonl"), "failures")
    tab.shows("A hunch", ".reasoning")
    expect(tab.page.locator(".seen")).not_to_contain_text("A hunch")
    tab.press("Ask again")
    tab.shows("The evidence can't be added, as the turns aren't loaded", DIALOG)


def test_many_other_runs_fold_into_one_line(serve, visit, tmp_path):
    answers = ["Birch Bay Inn", "Elm Court Hotel", "Café Río Lodge", "Fig Tree Kitchen", "The Mirage"]
    runs = {f"run{n}.jsonl": jsonl([ROWS[0] | {"prediction": answer}]) for n, answer in enumerate(answers)}
    write(tmp_path, trajectory_files() | runs)
    options = [part for name in runs for part in ("--run", tmp_path / name)]
    tab = visit(serve("--data", tmp_path / "traj-0", *options), "failures?question=hotel")
    tab.shows(re.compile("[01] of 4 other runs got it"), ".others summary")
    expect(tab.page.locator(".others .chip:visible")).to_have_count(0)
    tab.page.locator(".others summary").click()
    expect(tab.page.locator(".others .chip:visible")).to_have_count(4)
