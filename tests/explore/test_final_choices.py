import pytest

from camebench_core.explore.final_choices import is_uncertain, slot_checks
from camebench_core.explore.sides import choices, sides
from camebench_core.formats.loading import open_paths
from tests.support.builders import TRIP, benchmark_of, trajectory_files


def trip_asked(*asked, script=TRIP):
    rows = [(f"q{number}", *row) for number, row in enumerate(asked)]
    return benchmark_of(trajectory_files(script=script, asked=rows)).trajectories["traj-0"]


def test_every_final_choice_of_the_sample_is_checked_and_agrees(samples):
    checks = slot_checks(open_paths([samples / "encoded_benchmark_codec"]).trajectories["traj-0"])
    assert (len(checks), [check for check in checks.values() if check.other_golds]) == (10, [])


@pytest.mark.parametrize(
    "asked",
    [
        (1, "What is the final hotel for Day 1?", "Café Río Lodge", [2, 7]),
        (3, "Which hotel did we end up in?", "Café Río Lodge", [2, 7]),
        (4, "The plan for day 1?", "Stay at Café Río Lodge; Lunch at Fig Tree Kitchen", [7, 9]),
    ],
)
def test_a_choice_that_the_gold_contradicts_is_uncertain(asked):
    trip = trip_asked(asked)
    assert (is_uncertain(trip, "day-1", "hotel"), is_uncertain(trip, "day-1", "lunch")) == (True, False)
    assert (choices(trip)["day-1", "Elm Court Hotel"], choices(trip)["day-1", "Fig Tree Kitchen"]) == (
        "uncertain",
        "final",
    )


@pytest.mark.parametrize(
    "text",
    [
        "List all hotels chosen at any point for Day 1, including intermediate and final decisions.",
        "Which hotel was chosen first for day 1?",
        "Which hotels were discussed for day 1?",
    ],
)
def test_a_question_for_more_than_the_last_word_checks_nothing(text):
    assert slot_checks(trip_asked((1, text, "Café Río Lodge", [2, 7]))) == {}


def test_a_choice_read_into_the_wrong_slot_leaves_both_in_doubt():
    trip = trip_asked((1, "What is the final restaurant for day 1's dinner?", "Fig Tree Kitchen", [8, 9]))
    assert [is_uncertain(trip, "day-1", slot) for slot in ("dinner", "lunch", "hotel")] == [True, True, False]
    assert sides(trip)["day-1"].rows["dinner"] == []
