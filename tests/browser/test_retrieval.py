import re

from playwright.sync_api import expect

from tests.support.servers import reader_server


def test_from_a_miss_to_a_trial_that_is_compared_and_answered(serve, visit, camebench, demo_folder, tmp_path):
    data = demo_folder / "benchmark"
    camebench("run", "bm25", "--data", data, "--out", tmp_path / "floor.jsonl", "--trajectory", "traj-0")
    with reader_server("Inn") as reader:
        tab = visit(serve("--data", data, "--run", tmp_path / "floor.jsonl", OPENAI_BASE_URL=reader.url), "runs")
        tab.shows("Answer-turn recall", within=".tiles")
        tab.click("See the trials")
        tab.click("Next to a hit")
        tab.click("turn", within=".listed")
        tab.shows("Next to a hit. Missed turn", within=".why")
        tab.choose("Measure", "MRR")
        tab.shows("MRR", within=".detail")
        tab.choose("Measure", "Answer-turn recall")

        tab.go("Retrieval")
        tab.click("Switch to the built-in hybrid retriever")
        tab.shows("camebench run hybrid", within=".how")
        tab.press("Compare")
        tab.shows("The run is better than the baseline by", within=".verdict")
        tab.shows("floor + hybrid")
        tab.page.go_back()
        tab.shows("camebench run hybrid", within=".how")
        tab.press("Answer with a reader")
        tab.press("Start answering")
        expect(tab.page.get_by_role("combobox", name="Run")).to_have_value(re.compile(r"floor \+ hybrid · "))
        assert reader.requests
