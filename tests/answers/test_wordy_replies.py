import json
from itertools import islice
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camebench_core.answers.items import gold_items
from camebench_core.answers.matching import match_items
from camebench_core.grading.benchmark_metrics import harness_f1
from tests.answers.wordings import WORDINGS, replies, worded
from tests.support.builders import benchmark_of, graded, result_of, trajectory_files

BENCHMARK = benchmark_of()
TRIP = BENCHMARK.trajectories["traj-0"]
REASONS = "The user weighed the price, the view and the walk to town at some length. " * 70


def found(question_id, reply):
    return [str(item) for item in match_items(TRIP.question[question_id], reply, TRIP).answer]


def check(read, most_unclear=0.2):
    """Each is a reply, its match, and whether that is right."""
    assert [reply for reply, match, is_right in read if not is_right and not match.unclear] == []
    assert fmean(match.unclear for _, match, _ in read) <= most_unclear
    assert fmean(is_right for _, _, is_right in read) >= 0.88


@pytest.mark.parametrize("trajectory", ["traj-0", "traj-1"])
def test_wording_neither_costs_a_right_answer_nor_saves_a_wrong_one_unless_it_is_unclear(real, trajectory):
    trajectory = real.trajectories[trajectory]
    check(
        [
            (reply, match := match_items(question, reply, trajectory), match.score.f1 == due)
            for _, question, *pair in islice(replies(trajectory, WORDINGS), 0, None, 11)
            for reply, due in zip(pair, (1, 0), strict=True)
        ],
        most_unclear=0.35,  # where all that came up is asked for, a rival that is merely named may well belong
    )


@pytest.mark.parametrize("rival", ["Birch Bay Inn", "Grand Mirage Palace"])
def test_a_wording_gives_its_answer_alone_or_is_unclear(rival):
    question = TRIP.question["hotel"]
    made = [worded(each, ["Elm Court Hotel"], rival, question.text) for each in WORDINGS["any"] + WORDINGS["name"]]
    check([(reply, match := match_items(question, reply, TRIP), match.score.f1 == 1) for reply in made])


@pytest.mark.parametrize(
    ("question_id", "rival"), [("hotel", "Birch Bay Inn"), ("hotel", "Grand Mirage Palace"), ("price", "$88.10")]
)
def test_a_second_candidate_costs_even_if_it_is_made_up_or_is_unclear(question_id, rival):
    question = TRIP.question[question_id]
    made = [worded(wording, [question.gold], rival) for wording in WORDINGS["two_candidates"]]
    matches = {reply: match_items(question, reply, TRIP) for reply in made}
    assert [reply for reply, match in matches.items() if match.score.precision != 0.5 and not match.unclear] == []
    assert fmean(match.score.precision == 0.5 for match in matches.values()) >= 0.7


def test_the_wordy_sample_scores_as_what_it_asserts_or_is_unclear(samples, real):
    read = []
    for row in map(json.loads, (samples / "runs/samples-wordy.jsonl").read_text(encoding="utf-8").splitlines()):
        trajectory = real.trajectories[row["trajectory"]]
        question = trajectory.question[row["question_id"]]
        match, due = (match_items(question, row[name], trajectory) for name in ("prediction", "asserted"))
        read.append((row["prediction"], match, (match.score, not match.answer) == (due.score, not due.answer)))
    check(read)


A, B, C = "Elm Court Hotel", "Birch Bay Inn", "Café Río Lodge"
EVER = "List all hotels that were chosen at any point for day 1."
ASKED = benchmark_of(
    trajectory_files(
        asked=[
            ("final", 1, "What is the final hotel chosen for day 1?", A, [1]),
            ("ever", 1, EVER, f"{A}, {B}, {C}", [1]),
            ("named", 3, "Which hotels were discussed for day 1?", f"{A}, {B}", [1]),
            ("price", 2, f"What is the price of {A}?", "$80", [1]),
            ("rating", 2, f"What is the rating of {A}?", "4.5", [1]),
            ("cited", 3, "List the evidence used.", "ObamaWH (2016); Siepr (n.d.)", [1]),
        ]
    )
)


@pytest.mark.parametrize(
    ("question_id", "reply", "items"),
    [
        ("final", f"Based on the conversation, the answer is {A}. Hope this helps!", [A]),
        ("final", f"<think>{B}, perhaps?</think>{A}", [A]),
        ("final", f'{{"reasoning": "{B} was dropped", "answer": "{A}"}}', [A]),
        ("final", f"{A}, not {B}", [A]),
        ("final", f"They first chose {B}, then switched to {A}", [A]),
        ("final", f"{B}. No, wait: {A}", [A]),
        ("final", f"{A}, since {B} was too far. For day 2 they chose {C}.", [A]),
        ("final", f"{A} or {B}", [A, B]),
        ("final", f"The context does not specify a final choice. {A} was suggested, but never confirmed.", []),
        ("final", f"The notes don't say for sure, but it is probably {A}.", [A]),
        ("final", f"The user didn't hesitate to book {A}.", [A]),
        ("final", f"In turn 7 they chose {B}. In turn 10 they chose {A}.", [A]),
        ("ever", f"In turn 7 they chose {B}. In turn 10 they chose {A}.", [B, A]),
        ("ever", f"They considered {B} and {A}, and ultimately chose {A}.", [A]),
        ("named", f"They discussed {B} but chose {A}", [B, A]),
        ("named", f"The hotels discussed were {B} and {A}. The user ultimately went with {A}.", [B, A]),
        ("price", "It is rated 4.5 and costs $80 for 2 nights", ["80"]),
        ("rating", "It has four and a half stars.", ["4.5"]),
        ("cited", "ObamaWH (2016) White House report", ["ObamaWH (2016)"]),
        ("cited", "Siepr; ObamaWH (2016)", ["Siepr (n.d.)", "ObamaWH (2016)"]),
        ("cited", "They cited Siepr and ObamaWH (2016).", ["Siepr (n.d.)", "ObamaWH (2016)"]),
        ("cited", "Siepr (2020)", ["Siepr (2020)"]),
    ],
)
def test_what_is_clear(question_id, reply, items):
    grade = result_of(ASKED, question_id, reply).grade
    assert ([item.sought for item in grade.match.answer], grade.unclear) == (items, False)


@pytest.mark.parametrize(
    ("reply", "guess"),
    [
        (f"Probably {A}, though it could be {B}", [A, B]),
        (f"{A} has a pool. {B} has a garden.", [A]),
        (f"They chose {A}. Then they changed their mind.", [A]),
        (f"{A} was suggested by the agent early on.", [A]),
        ("In the end they booked Elm Court for the night.", [A]),
    ],
)
def test_what_is_unclear_gets_its_best_guess(reply, guess):
    grade = result_of(ASKED, "final", reply).grade
    assert ([item.sought for item in grade.match.answer], grade.unclear) == (guess, True)


@pytest.mark.parametrize(
    ("question_id", "reply", "items"),
    [
        ("hotel", "The answer is Grand Mirage Palace, because Elm Court Hotel was full.", ["Grand Mirage Palace"]),
        ("hotel", "Based on the conversation, the answer is the second hotel.", ["the second hotel."]),
        ("hotel", "The trip is to Los Angeles. The hotel is Elm Court Hotel.", ["Elm Court Hotel"]),
        ("hotel", "I think it was the Elm Cuort Hotel, not the Birch Bay Inn.", ["Elm Cuort Hotel"]),
        ("hotel", "Elm Court Hotel, The Best Western Inn", ["Elm Court Hotel", "The Best Western Inn"]),
        ("hotel", "It is Elm Court Hotel or Best Western Inn.", ["Elm Court Hotel", "Best Western Inn"]),
        ("hotel", "Elm Court Hotel; the 2nd hotel I raised", ["Elm Court Hotel", "the 2nd hotel I raised"]),
        ("hotel", '{"answer": null}', []),
        ("hotel", f'{{"hotel": "{A}", "rating": 4.8}}', [A]),
        ("hotel", f'{{"day": 1, "name": "{A}", "city": "Lisbon"}}', [A]),
        ("price", f'{{"hotel": "{A}", "price": "$80", "rating": 4.8}}', ["$80"]),
        ("hotels", f'{{"1": "{A}", "2": "{B}"}}', [A, B]),
        ("plan", f'{{"day": 1, "hotel": "{A}"}}', [f"Stay at {A}"]),
        ("hotel", "<think>It could be Elm Court Hotel, but let me", []),
        ("hotel", "The notes don't say which was chosen, though they mention Elm Court Hotel.", []),
        ("price", "It is rated 4.5 and costs $1,250.00 for 2 nights; Birch Bay Inn is $88.10.", ["$1,250.00"]),
        ("price", "Somewhere around $1,200-$1,250.", ["$1,200", "$1,250"]),
        (
            "hotels",
            "They discussed Elm Court Hotel, then dropped it for Café Río Lodge.",
            ["Elm Court Hotel", "Café Río Lodge"],
        ),
        ("hotels", "Elm Court Hotel was discussed. For day 2, Birch Bay Inn was discussed.", ["Elm Court Hotel"]),
        (
            "hotels",
            "They are:\n- Elm Court Hotel\n- a hostel by the pier\n- seaside cabin",
            ["Elm Court Hotel", "seaside cabin"],
        ),
        (
            "plan",
            "They sleep at Elm Court Hotel, with Fig Tree Kitchen for dinner.",
            ["Stay at Elm Court Hotel", "Dinner at Fig Tree Kitchen"],
        ),
        (
            "plan",
            "Both lunch and dinner are at Fig Tree Kitchen.",
            ["Lunch at Fig Tree Kitchen", "Dinner at Fig Tree Kitchen"],
        ),
    ],
)
def test_what_is_found(question_id, reply, items):
    assert found(question_id, reply) == items


@pytest.mark.parametrize(
    "reply",
    [
        f"Elm Court Hotel. {REASONS}",
        f"{REASONS}So it is Elm Court Hotel.",
        f"{REASONS}They took Elm Court Hotel. {REASONS}",
        f"They booked Birch Bay Inn. {REASONS}The answer is Elm Court Hotel. {REASONS}",
        f"It is Birch Bay Inn. {REASONS}Wait, no: Elm Court Hotel.",
    ],
    ids=range(5),
)
def test_the_answer_is_found_anywhere_in_a_long_reply(reply):
    assert found("hotel", reply) == ["Elm Court Hotel"]


def test_the_graded_part_is_known_unless_it_is_the_whole_reply():
    reply = "Not Birch Bay Inn. They chose **Elm Court Hotel**, I think."
    answer = result_of(BENCHMARK, "hotel", reply).grade.answer
    assert ([reply[start:end] for start, end in answer.match.parts], answer.graded_text) == (
        ["Elm Court Hotel"],
        "Elm Court Hotel",
    )
    assert result_of(BENCHMARK, "hotel", " Elm Court Hotel\n").grade.match.parts == ()


def test_the_harness_figure_is_given_only_where_it_is_lower():
    def beside(reply):
        evaluation = graded(
            [{"id": "hotel", "prediction": reply}, {"id": "price", "prediction": "$1,250.00"}], BENCHMARK
        )
        return evaluation.summary.f1, harness_f1(evaluation.grader, [result.grade for result in evaluation.results])

    assert beside("Based on the conversation, the answer is Elm Court Hotel.") == (1, pytest.approx((2 / 3 + 1) / 2))
    assert beside("The answer is Elm Court Hotel.") == (1, None)


@pytest.mark.parametrize(
    ("reply", "f1"), [("他们买了苹果和香蕉。", 1), ("苹果", 2 / 3), ("苹果、香蕉、梨", 0.8), ("梨", 0), ("我不知道", 0)]
)
def test_a_list_without_spaces_is_graded_by_its_items(reply, f1):
    benchmark = benchmark_of(trajectory_files(asked=[("fruit", 3, "买了什么？", "苹果、香蕉", [1])]))
    assert result_of(benchmark, "fruit", reply).f1 == pytest.approx(f1)


PIECES = [
    *("Elm Court Hotel", "Birch Bay Inn", "Grand Mirage", "$88.10", "4", "Final answer:", "Lunch at", "not", "or", "§"),
    *("<think>", "</think>", '{"answer":', "\\boxed{", "\n- ", "\n|", "\n|-|\n", "\n# ", "İ", "x" * 400),
    *',.;:()[]|*"?\n →',
]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", " "]), st.sampled_from(TRIP.questions))
def test_any_reply_gives_parts_that_lie_in_it_in_order(pieces, gap, question):
    reply = gap.join(pieces)
    match = match_items(question, reply, TRIP)
    edges = [0, *(edge for part in match.parts for edge in part), len(reply)]
    assert edges == sorted(edges)
    assert match.gold == gold_items(question, TRIP)


@pytest.mark.parametrize(
    "asked", ["were discussed", "came up as options", "were brought up", "did they talk about", "were candidates"]
)
@pytest.mark.parametrize(
    "reply", ["They discussed {} but chose {}", "{} came up, but they chose {}", "They looked at {} but chose {}"]
)
def test_all_that_was_discussed_counts_however_it_is_asked_for(asked, reply):
    names = ("Café Río Lodge", "Elm Court Hotel")
    rows = [("all", 3, f"Which hotels {asked} for day 1?", ", ".join(names), [1, 2])]
    assert result_of(benchmark_of(trajectory_files(asked=rows)), "all", reply.format(*names)).f1 == 1


def test_a_question_for_one_restaurant_does_not_ask_for_all_that_came_up():
    rows = [("one", 3, "Which restaurant came up last for day 1?", "Fig Tree Kitchen", [8])]
    reply = "They discussed Birch Bay Inn, but the answer is Fig Tree Kitchen"
    assert result_of(benchmark_of(trajectory_files(asked=rows)), "one", reply).f1 == 1
