import json

from camebench_core.diagnosis.notes.beliefs import belief_lanes, beliefs
from tests.support.builders import benchmark_of, graded_path, ids, run_of


def run_with(benchmark, *notes):
    keys = ("turn_id", "target", "segment")
    turns = [{"utterance": "Noted.", **dict(zip(keys, (*ids(turn), *rest), strict=True))} for turn, *rest in notes]
    return run_of([{"id": "hotel", "prediction": "A", "memory_snippets": [json.dumps({"turns": turns})]}], benchmark)


def test_lanes_hold_the_systems_own_labels_and_mark_where_they_are_wrong():
    benchmark = benchmark_of()
    run = run_with(
        benchmark,
        (1, "elm court hotel", "first day"),
        (2, "Café Río Lodge", "first day"),
        (5, "Birch Bay Inn", "first day"),
        (7, "Elm Court Hotel", "first day"),
        (8, "lunch plans", "food"),
    )
    found = belief_lanes(run, benchmark.trajectories["traj-0"])
    assert found.lanes["entity"] == {
        0: ("Elm Court Hotel",),
        1: ("Café Río Lodge",),
        4: ("Birch Bay Inn",),
        6: ("Elm Court Hotel",),
        7: ("lunch plans",),
    }
    assert found.disagreeing == {"segment": {4}, "entity": {6}}


def test_a_run_without_labels_or_about_other_data_has_no_lanes():
    benchmark = benchmark_of()
    plain = run_of([{"id": "hotel", "prediction": "A", "memory_snippets": ["Elm Court Hotel"]}], benchmark)
    assert belief_lanes(plain, benchmark.trajectories["traj-0"]) is None
    labelled = run_with(benchmark, (1, "Elm Court Hotel", "first day"))
    assert belief_lanes(labelled, benchmark_of().trajectories["traj-0"]) is None


def test_a_note_on_a_hotel_should_be_about_a_hotel(samples):
    own = beliefs(graded_path(samples / "runs/stitch-traj-9").run)["traj-9"]
    on_154 = [belief for belief in own.listed if belief.position == own.memory.trajectory.locate("154")]
    assert {(belief.wrong_entity, belief.true_entities) for belief in on_154} == {
        ("Daphne Laurel Hotel", ("Erato Lyric House",))
    }
