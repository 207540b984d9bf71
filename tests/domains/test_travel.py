from camebench_core.domains import travel
from tests.support.builders import benchmark_of, trajectory_files


def candidates(*script):
    trajectory = benchmark_of(trajectory_files(script=[("user", "day-1", *row) for row in script])).trajectories[
        "traj-0"
    ]
    return [
        (candidate.entity, candidate.slot, candidate.is_final) for candidate in travel.candidates(trajectory)["day-1"]
    ]


def test_one_restaurant_can_be_a_candidate_for_two_meals():
    assert candidates(
        ("PROPOSE", "Fig", "Fig for lunch?"),
        ("PROPOSE", "Oak", "Oak for lunch?"),
        ("PROPOSE", "Fig", "Or Fig for dinner."),
        ("DECIDE", "Fig", "Book it."),
    ) == [("Fig", "lunch", False), ("Oak", "lunch", False), ("Fig", "dinner", True)]


def test_a_hotel_that_serves_breakfast_is_still_a_hotel():
    assert candidates(
        ("PROPOSE", "Oak House", "Oak House is good for breakfast too."),
        ("DECIDE", "Oak House", "The first hotel I raised."),
    ) == [("Oak House", "hotel", True)]


def test_a_second_activity_does_not_replace_the_first_but_another_first_does():
    script = [
        ("DECIDE", name, f"{name} as the {place} activity.")
        for name, place in (("Zoo", "1st"), ("Pier", "second"), ("Cave", "first"))
    ]
    assert candidates(*script) == [
        ("Zoo", "attraction", False),
        ("Pier", "attraction", True),
        ("Cave", "attraction", True),
    ]


def test_a_choice_that_comes_back_is_final_again():
    script = [("DECIDE", name, "For our stay.") for name in ("Ash Inn", "Oak Inn", "Ash Inn")]
    assert candidates(*script) == [("Ash Inn", "hotel", True), ("Oak Inn", "hotel", False)]


def test_a_slot_that_the_text_does_not_tell_stays_unknown():
    assert candidates(("PROPOSE", "Zed", "Zed?")) == [("Zed", "", False)]
