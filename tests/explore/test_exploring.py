from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from camebench_core.demo.travel import write_trip
from camebench_core.explore import flows, sides, timeline
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.explore.references import introductions
from camebench_core.explore.search import find_turn, search
from camebench_core.formats.loading import open_paths
from camebench_core.model import DEBATE, Step
from camebench_core.results.evaluation import retrieval_of
from camebench_core.results.retrieval import retrieval_summary
from camebench_core.retrieval.measures import CITED, SUPPORTING
from camebench_core.reviews.facets import select
from tests.support.builders import benchmark_of, graded, ids, jsonl, turn_rows


def trajectory_of(script):
    return benchmark_of({"traj-0/turns.jsonl": jsonl(turn_rows(script))}).trajectories["traj-0"]


@pytest.fixture
def trip():
    return benchmark_of().trajectories["traj-0"]


def test_search_is_exact_or_forgives_typos_and_marks_the_original_text(trip):
    assert search(trip, "CAFE rio").hits == (1, 6)
    assert search(trip, "cafe rio").spans("ß… Café Río!") == [(3, 11)]
    assert search(trip, "kitchne").hits == ()
    assert search(trip, "tree kitchne", typos=True).hits == (7, 8)
    assert search(trip, "$1,250.00 (").hits == ()


@pytest.mark.parametrize("query", ["legal-imigration", "Apolo's", "rule's", "(apolo's legl-immigration)"])
def test_typos_are_forgiven_beside_punctuation(query):
    said = trajectory_of([("user", "day-1", "INQUIRE", "Oak Inn", "See (Apollo’s legal-immigration) rules.")])
    assert (search(said, query).hits, search(said, query, typos=True).hits) == ((), (0,))


def test_two_debaters_never_share_a_step():
    script = [(side, "round-1", "ATTACK", "CSIS (2023)", "That study is flawed.") for side in ("pro", "con", "con")]
    debate = replace(trajectory_of(script), domain=DEBATE)
    assert [(step.start, step.role) for step in debate.steps] == [(0, "pro"), (1, "con")]


def test_a_pointer_leads_to_the_turn_that_introduced_its_entity(trip):
    assert [introductions(trip, index) for index in (0, 9)] == [{}, {"Elm Court Hotel": 0}]


def test_filters_combine(trip):
    assert timeline.TurnFilter(partitions=("day-1",), actions=("DECIDE", "INQUIRE"), speakers=("user",)).positions(
        trip
    ) == [2, 6, 8, 9]


def test_a_huge_timeline_has_few_marks_loses_no_turn_and_zooms_to_single_turns():
    huge = benchmark_of({"t/turns.jsonl": jsonl(write_trip(Random(0), 41_050, 4).turns)}).trajectories["t"]
    for by_time in (False, True):
        whole = timeline.timeline(huge, range(41_050), "partition", by_time=by_time)
        assert whole.lanes == [f"day-{day}" for day in range(1, 51)]
        assert len(whole.marks) <= 750
        assert sum(sum(mark.actions.values()) for mark in whole.marks) == 41_050
    zoomed = timeline.timeline(huge, timeline.within(range(41_050), 100, 119), "entity", by_time=False)
    assert {(mark.first, mark.last) for mark in zoomed.marks} == {(index, index) for index in range(100, 120)}


def test_turns_without_labels_still_have_a_lane():
    bare = benchmark_of(
        {"t/turns.jsonl": jsonl({"id": n, "role": "", "content": "Hi"} for n in range(3))}
    ).trajectories["t"]
    assert timeline.lane_kinds(bare) == ["speaker"]
    assert len(timeline.timeline(bare, range(3), "speaker", by_time=False).marks) == 3


def test_flows_count_steps_and_lead_to_their_turns(trip):
    counted = flows.selection(trip, "day-1").action_flows
    assert {pair: len(found) for pair, found in counted.items()} == {
        ("PROPOSE", "PROPOSE"): 1, ("PROPOSE", "INQUIRE"): 1, ("INQUIRE", "PROPOSE"): 1,
        ("DECIDE", "PROPOSE"): 1, ("PROPOSE", "DECIDE"): 1, ("DECIDE", "DECIDE"): 1,
    }  # fmt: skip
    assert flows.turns_behind(counted, "PROPOSE", "INQUIRE") == [1, 2, 3]


def test_with_a_filter_only_true_successions_are_counted(trip):
    counted = flows.selection(trip, speaker="travel_agent").action_flows
    assert {pair: len(found) for pair, found in counted.items()} == {
        ("INQUIRE", "PROPOSE"): 1,
        ("INQUIRE", "DECIDE"): 1,
    }
    assert all(first.stop == second.start for found in counted.values() for first, second in found)


@pytest.mark.parametrize(
    ("said", "starts"),
    [
        (["user: Price?", "agent: $5.", "agent: Cheap.", "user: Rating?", "agent: 4."], [0, 3]),
        (["user: Price?", "agent: $5.", "user: Tell me the rating.", "agent: 4."], [0, 2]),
        (["user: Price?", "agent: $5.", "user: And the rating?"], [0, 2]),
        (["user: Price?", "agent: $5.", "user: Thanks."], [0]),
        (["user: Price?", "user: In dollars?", "agent: $5."], [0]),
    ],
)
def test_a_step_ends_where_its_opener_makes_a_new_request(said, starts):
    script = [(role, "day-1", "INQUIRE", "Oak Inn", text) for role, text in (line.split(": ") for line in said)]
    assert [step.start for step in trajectory_of(script).steps] == starts


def test_the_sample_asks_for_a_price_and_then_for_a_rating(samples):
    trip = open_paths([samples / "encoded_benchmark_codec"]).trajectories["traj-0"]
    assert [(step.start + 1, step.stop) for step in trip.steps if 167 <= step.start < 173] == [(168, 170), (171, 173)]


@pytest.mark.parametrize("seed", range(20))
def test_a_crowded_life_keeps_every_decision_and_no_mark_covers_another(seed):
    random = Random(seed)
    actions = random.choices(["INQUIRE", "COMPARE", "DECIDE"], (10, 10, 1), k=150)
    starts = sorted(random.sample(range(600), 150))
    steps = [
        Step(start, start + 1, action, ("Oak",), (), "user") for start, action in zip(starts, actions, strict=True)
    ]
    drawn = flows.stacked(steps, 30)
    assert {step for step in steps if step.action == "DECIDE"} | {steps[0], steps[-1]} <= {step for step, _ in drawn}
    assert len(drawn) < len(steps)
    assert all(row != other or b.start - a.start >= 30 for (a, row), (b, other) in combinations(drawn, 2))


@pytest.mark.parametrize("typed", ["5", " turn 5 ", "#5", "Turn #5", "turn-5", "05", "５", "trip-a-turn-5"])
def test_a_turn_is_found_as_people_type_it(trip, typed):
    assert find_turn(trip, typed) == 4


def test_a_number_is_a_place_only_where_turns_have_no_numbers():
    def with_ids(names):
        rows = ({"id": name, "role": "a", "content": "Hi"} for name in names)
        return benchmark_of({"t/turns.jsonl": jsonl(rows)}).trajectories["t"]

    sessions, gapped = with_ids(f"D{n // 20 + 1}:{n % 20 + 1}" for n in range(1300)), with_ids(["turn-0", "turn-7"])
    assert [find_turn(sessions, typed) for typed in ("1,204", "turn d2:1", "0", "1301")] == [1203, 20, None, None]
    assert [find_turn(gapped, typed) for typed in ("#7", "2", "", "turn")] == [1, None, None, None]


def test_hits_are_stepped_through_within_the_filter(trip):
    decisions = timeline.TurnFilter(actions=("DECIDE",)).positions(trip)
    inside, outside = timeline.among(search(trip, "elm court").hits, decisions)
    assert (inside, outside) == ([9], [0, 2, 3])
    assert [timeline.stepper(outside, selected) for selected in (0, 1, 3)] == [
        timeline.Stepper(3, 1, 3, 2),
        timeline.Stepper(3, None, 0, 2),
        timeline.Stepper(3, 3, 2, 0),
    ]


def test_search_folds_the_dashes_quotes_and_spaces_that_models_write():
    texts = ["long-term plan's", "Long\u2011term\u202fplan’s", "long–term\u00a0plan‘s", "long term plans"]
    found = search(trajectory_of([("user", "", "", "", text) for text in texts]), "long-term plan's")
    assert (found.hits, found.spans(texts[1])) == ((0, 1, 2), [(0, 16)])


def test_a_systems_lanes_stand_under_the_true_ones_with_its_disagreements(trip):
    believed = timeline.Believed("Its segments", {0: ("hotels",), 4: ("hotels",), 7: ("food",)}, {4})
    true, own = timeline.panels(trip, range(10), "partition", by_time=False, believed=believed)
    assert (true.lanes, own.lanes) == (["day-1", "day-2"], ["hotels", "food"])
    assert [(mark.first, mark.first_hit) for mark in own.marks] == [(0, None), (4, 4), (7, None)]


def test_the_long_tail_of_objects_is_grouped():
    script = [("user", "", "PROPOSE", f"Place {number}", "Hm.") for number in range(40)]
    counted = flows.selection(trajectory_of(script)).object_flows
    assert (len(counted), len(counted["PROPOSE", flows.OTHERS])) == (21, 20)


def test_sides_mark_final_and_earlier_choices(trip):
    hotels = sides.sides(trip)["day-1"].rows["hotel"]
    assert [(entry.entity, entry.state) for entry in hotels] == [
        ("Elm Court Hotel", "final"),
        ("Café Río Lodge", "replaced"),
    ]


def test_a_debate_has_its_speakers_as_sides(demo):
    assert list(sides.sides(demo.trajectories["traj-1"])) == ["pro-side-debater", "con-side-debater"]


def test_evidence_has_a_distance_a_spread_and_look_alikes(trip):
    evidence = evidence_by_question(trip)["hotel"]
    assert (evidence.distance, evidence.spread, [alike.entity for alike in evidence.look_alikes()]) == (
        9,
        10,
        ["Café Río Lodge"],
    )


def test_a_retrieval_only_run_gets_the_retrieval_analysis():
    evaluation = graded(
        [{"id": "hotel", "turn_ids": ids(10, 5, 6)}, {"id": "price", "turn_ids": ids(4, 5, 6)}], benchmark_of()
    )
    retrieval = retrieval_summary(retrieval_of(evaluation.run))
    assert (evaluation.summary.f1, retrieval.value(CITED), retrieval.value(SUPPORTING)) == (None, 0.25, 0.75)
    assert [(row.k, row.values[CITED]) for row in retrieval.curve] == [(1, 0.25), (2, 0.25), (3, 0.25)]
    assert [(row.action, row.found) for row in retrieval.by_action if row.type == "type_1"] == [
        ("DECIDE", 1),
        ("PROPOSE", 0),
    ]
    assert [result.key.id for result in select(evaluation, {"missed": ["PROPOSE"]})] == ["hotel"]
