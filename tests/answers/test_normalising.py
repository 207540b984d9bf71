import pytest

from camebench_core.answers.free_text import FreeText
from camebench_core.answers.matching import match_items
from tests.support.builders import benchmark_of, result_of

BENCHMARK = benchmark_of()
TRIP = BENCHMARK.trajectories["traj-0"]


@pytest.mark.parametrize(
    ("question_id", "reply"),
    [
        ("hotel", "\x1b[32mElm Court Hotel\x1b[0m"),
        ("hotels", "\x1b[1;32mElm Court Hotel\x1b[0m; \x1b[38;5;2mCafé Río Lodge\x1b[m\x1b[K"),
        ("price", "$\x1b[1;36m1\x1b[0m,\x1b[1;36m250.00\x1b[0m"),
        ("price", "＄１，２５０．００"),
        ("hotel", "For day ２ they chose Birch Bay Inn. For day １ they chose Elm Court Hotel."),
    ],
)
def test_colours_and_wide_digits_cost_nothing(question_id, reply):
    assert result_of(BENCHMARK, question_id, reply).f1 == 1


def test_the_graded_part_is_marked_in_the_reply_as_it_came():
    reply, question = "\x1b[2mLet me see.\x1b[0m\nFinal answer: \x1b[1mElm Court Hotel\x1b[0m", TRIP.question["hotel"]
    for match in (match_items(question, reply, TRIP), FreeText().match(question, reply, TRIP)):
        assert [reply[slice(*part)] for part in match.parts] == [match.answer[0].text] == ["Elm Court Hotel"]


@pytest.mark.parametrize("space", " \u00a0\u202f")
def test_a_pointer_is_one_with_any_space(space):
    assert result_of(BENCHMARK, "hotel", f"the second{space}hotel").causes[0].kind == "unresolved_reference"
