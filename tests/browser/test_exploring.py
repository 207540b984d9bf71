import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.builders import jsonl, trajectory_files, write

PAGES = [
    "Timeline",
    "Partitions",
    "Flows",
    "Questions",
    "Runs",
    "Failures",
    "Retrieval",
    "Memory",
    "Compare",
    "Experiments",
    "Overview",
]


def test_one_hotel_was_chosen_on_both_days_and_one_on_neither(real_app, visit):
    tab = visit(real_app)
    tab.go("Partitions")
    hotels = tab.page.locator(".slots tr", has_text="Daphne")
    expect(hotels.locator(".final")).to_contain_text(["Apollo Seaside Resort"] * 2)
    expect(hotels.locator(".chip:not(.final, .replaced)")).to_have_text(["Daphne Laurel Hotel"] * 2)
    expect(hotels).to_be_in_viewport()
    tab.click("Daphne Laurel Hotel", ".entities")
    expect(tab.page.locator(".transcript > header")).to_contain_text(["4 turns", "12 turns"])
    expect(tab.page.locator(".transcript").first).to_be_in_viewport()


def test_from_a_question_to_the_decision_and_on_to_the_proposal(real_app, visit):
    tab = visit(real_app, "questions?question=Q5-Day2")
    tab.click("What is the final hotel chosen for Day 1?")
    tab.click("turn 161", ".about")
    tab.is_at_turn(161)
    tab.click("introduced in turn 43", ".turn.selected")
    tab.is_at_turn(43)
    expect(tab.page.locator(".turn.selected mark.gold")).to_have_text("Apollo Seaside Resort")
    tab.page.go_back()
    tab.is_at_turn(161)
    visit(real_app, tab.page.url).is_at_turn(161)
    tab.tick("Gold not in its cited turns")
    tab.shows("15 questions")
    tab.shows(re.compile(r"No cited turn states “\$76.22”.\s+It is stated in\s+turn 24"))


def test_who_attacked_and_who_defended_a_piece_of_evidence(real_app, visit):
    tab = visit(real_app, "flows")
    tab.choose("Trajectory", "traj-1")
    tab.choose("Entity", "KFF (2024)")
    expect(tab.page.locator(".history tr")).to_contain_text(
        ["pro-side-debaterattack", "con-side-debaterdefend", "background_supply"]
    )
    first = tab.page.locator(".turn").first
    expect(first.locator("mark").first).to_be_visible()
    expect(first.locator(".rest").last).to_be_hidden()
    first.locator("[data-unfold]").click()
    expect(first.locator(".rest").last).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_shows_the_demo_and_says_that_it_is_synthetic(demo_app, visit, scheme):
    tab = visit(demo_app, color_scheme=scheme)
    for name in PAGES:
        tab.go(name)
        tab.shows("Synthetic data, not CAME-Bench", '[data-testid="stSidebar"]')
        assert tab.page.locator(".dead-end, .notice.error").all_inner_texts() == [], name


def test_the_timeline_clicks_zooms_pages_and_jumps(demo_app, visit):
    tab = visit(demo_app, "timeline?trajectory=traj-2")
    marks = tab.page.locator(".point")
    expect(marks.first).to_be_attached()
    plot = tab.page.locator(".plot").first.bounding_box()
    tab.page.mouse.move(plot["x"] + plot["width"] * 0.5, plot["y"] + 30)
    tab.page.mouse.down()
    tab.page.mouse.move(plot["x"] + plot["width"] * 0.55, plot["y"] + 40, steps=5)
    tab.page.mouse.up()
    tab.shows("A mark is one turn")
    first, last = map(int, tab.query["range"].split("-"))
    assert 340 < first < last < 420
    tab.page.wait_for_timeout(500)
    tab.page.mouse.click(*tab.middle_of(marks.nth(1)))
    tab.page.wait_for_url(re.compile("turn="))
    chosen = int(tab.query["turn"])
    assert first <= chosen <= last
    tab.is_at_turn(chosen)
    tab.key("ArrowRight")
    tab.is_at_turn(chosen + 16)
    tab.click("time", ".tabs >> nth=1")
    tab.is_at_turn(chosen + 16)
    tab.type("Go to turn", "700")
    tab.is_at_turn(700)
    tab.page.reload()
    tab.is_at_turn(700)
    assert (tab.query["axis"], tab.query["range"]) == ("time", f"{first}-{last}")


def test_search_and_filters_survive_a_visit_to_another_page(demo_app, visit):
    tab = visit(demo_app, "timeline")
    tab.type("Search all turns", "brekfast")
    tab.shows("No turn holds")
    tab.tick("Forgive typos")
    tab.shows("hit 1 of")
    tab.key("n")
    tab.shows("hit 2 of")
    expect(tab.page.locator(".turn.selected mark.hit").first).to_have_text("breakfast")
    tab.choose("Action", "DECIDE")
    before = tab.query
    tab.go("Runs")
    tab.go("Timeline")
    assert tab.query.items() >= before.items() >= {"action": "DECIDE", "q": "brekfast"}.items()
    expect(tab.page.get_by_label("Search all turns")).to_have_value("brekfast")


def test_hits_follow_the_filter_and_the_keys_work_straight_after_a_search(real_app, visit):
    tab = visit(real_app, "timeline?action=DECIDE")
    tab.page.get_by_label("Search all turns").fill("Apolo")
    tab.page.keyboard.press("Enter")
    tab.click("Forgiving typos finds 5 turns")
    tab.shows("hit 1 of 5")
    tab.is_at_turn(142)
    tab.page.get_by_label("Search all turns").fill("Apollo")
    tab.page.keyboard.press("Enter")
    tab.page.keyboard.press("n")
    tab.shows("hit 2 of 5")
    tab.click("21 more outside")
    tab.shows("hit 1 of 26")
    tab.type("Go to turn", "turn #5")
    tab.is_at_turn(5)


def test_filters_are_chosen_and_cleared_by_keyboard_and_by_their_chips(demo_app, visit):
    tab = visit(demo_app, "timeline?action=DECIDE")
    tab.page.get_by_role("combobox", name="Action").focus()
    tab.page.keyboard.type("e")
    expect(tab.page.get_by_role("option")).to_have_count(5)
    for key in ("ArrowDown", "Enter"):
        tab.page.keyboard.press(key)
    expect(tab.page.locator(".taken")).to_have_text(["DECIDE ✕", "PROPOSE ✕"])
    tab.page.get_by_title("Remove DECIDE").click()
    expect(tab.page.locator(".taken")).to_have_text(["PROPOSE ✕"])
    assert set(tab.page.locator(".turn .action").all_inner_texts()) == {"PROPOSE"}


def test_each_mark_of_a_crowded_life_opens_its_own_turn(real_app, visit):
    tab = visit(real_app, "flows?trajectory=traj-1&view=lives")
    tab.page.set_viewport_size({"width": 1024, "height": 900})
    marks = tab.page.locator(".point")
    points = json.loads(tab.page.locator("[data-points]").get_attribute("data-points"))
    own = [index for index, point in enumerate(points) if "KFF (2024)" in point]
    for index, turn in zip(own, (24, 25, 26), strict=True):
        tab.settle()
        tab.page.mouse.click(*tab.middle_of(marks.nth(index)))
        tab.is_at_turn(turn)


def test_a_disagreement_opens_the_note_with_its_turn(demo_app, visit):
    tab = visit(demo_app, "timeline")
    tab.click("entities", ".tabs >> nth=2")
    tab.shows("disagreement 1 of")
    tab.page.mouse.click(*tab.middle_of(tab.page.locator(".point.disagreement").last))
    tab.page.wait_for_url(re.compile("turn="))
    tab.is_at_turn(tab.query["turn"])
    tab.shows(re.compile(r"disagreement \d+ of"))
    expect(tab.page.locator(".turn-notes")).to_be_visible()


def test_a_restart_opens_what_was_used_last(serve, visit, tmp_path):
    tab = visit(serve())
    tab.type("Path on this machine", str(write(tmp_path / "my-trip", trajectory_files())))
    expect(tab.page.locator(".subject")).to_have_text("my-trip")
    expect(visit(serve()).page.locator(".subject")).to_have_text("my-trip")


def test_back_undoes_a_widget_and_then_a_change_of_page(demo_app, visit):
    tab = visit(demo_app)
    tab.go("Partitions")
    tab.choose("Trajectory", "traj-1")
    tab.shows("pro-side-debater")
    tab.page.go_back()
    tab.shows("Candidates, slot by slot")
    expect(tab.page.get_by_role("combobox", name="Trajectory")).to_have_value(re.compile("traj-0"))
    tab.page.go_back()
    tab.shows("Question types")


def test_keys_and_links_keep_their_place(demo_app, visit):
    tab = visit(demo_app, "questions?over=all&question=day1-hotel-ever")
    first = tab.page.locator(".about .chip.on").inner_text()
    tab.key("n")
    expect(tab.page.locator(".about .chip.on")).not_to_have_text(first)
    tab.key("p")
    expect(tab.page.locator(".about .chip.on")).to_have_text(first)
    tab.click("next ›")
    tab.key("j")
    tab.shows("51–98 of 98")
    expect(tab.page.get_by_role("combobox", name="Trajectory")).to_have_value(re.compile("traj-2"))

    tab.open("timeline?range=500-600").shows("has no turns 500 to 600")
    tab.page.locator(".control.search input").fill("hotel")
    tab.click("Later")
    expect(tab.page).to_have_url(re.compile("(?=.*=hotel)(?=.*turn=)"))

    tab.open("flows?trajectory=traj-2&view=lives")
    entity = tab.page.locator(".ytick text").last.text_content()
    tab.open(f"flows?trajectory=traj-2&entity={entity}")
    expect(tab.page.locator(".ytick .selected")).to_have_text(entity)
    expect(tab.page.locator(".ytick .selected")).to_be_in_viewport()
    expect(tab.open("partitions?left_turn=30").page.locator(".transcript > header").first).to_be_in_viewport()


def test_a_damaged_zip_does_not_spoil_the_next_upload(serve, visit, tmp_path):
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 cut off")
    tab = visit(serve())
    tab.upload(tmp_path / "broken.zip")
    tab.press("Open the upload")
    tab.shows("broken.zip", ".notice.error")
    tab.upload(write(tmp_path / "data", trajectory_files()))
    tab.press("Open the upload")
    tab.shows("traj-0", ".subject")


def test_a_flow_leads_to_its_turns(demo_app, visit):
    tab = visit(demo_app, "flows?view=objects")
    node = tab.page.locator(".sankey-node", has_text="DECIDE").locator(".node-rect")
    expect(node).to_be_visible()
    tab.page.wait_for_timeout(700)
    tab.page.mouse.click(*tab.middle_of(node))
    tab.shows("DECIDE → any", ".transcript")
    assert set(tab.page.locator(".turn .action").all_inner_texts()) == {"DECIDE"}
    tab.click("Action → next action")
    tab.page.get_by_label("PROPOSE → INQUIRE").click()
    tab.shows("PROPOSE → INQUIRE", ".transcript")


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("timeline?data=0123", "isn't loaded here. Open the same files"),
        ("timeline?trajectory=traj-99", "doesn't hold the turns of “traj-99”"),
        ("timeline?turn=9999&range=9-1", "has no turn “9999”"),
        ("failures?run=0123", "isn't loaded here. Upload the same files"),
        ("questions?question=nope&page=99", "has no question “nope”"),
    ],
)
def test_a_link_to_what_is_not_loaded_says_what_to_load(demo_app, visit, address, said):
    visit(demo_app, address).shows(said)


def test_turns_without_labels_or_questions_still_show(serve, visit, tmp_path):
    turns = jsonl(
        {"id": f"t{number}", "role": f"speaker {number % 2}", "content": f"Line {number}"} for number in range(6)
    )
    tab = visit(serve("--data", write(tmp_path, {"bare/turns.jsonl": turns}) / "bare"))
    for name, said in {
        "Timeline": "Line 5",
        "Partitions": "no action or entity labels",
        "Flows": "no action labels",
        "Questions": "No question",
        "Runs": "no run yet",
    }.items():
        tab.go(name)
        tab.shows(said)
