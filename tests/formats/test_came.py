import json
from datetime import UTC, datetime

import pytest

from tests.support.builders import ASKED, benchmark_of, jsonl, messages, trajectory_files, turn_rows


def test_the_cards_spelling_loads():
    times = {"day-1": "2024-01-01T00:00:00Z", "trip-x": "2024-01-15T10:30:00Z"}
    turn = {
        "id": "trip-x-turn-1",
        "role": "user",
        "content": "Hi",
        "timestamp_mapping": times,
        "partition": ["trip-x", "day-1"],
    }
    questions = [
        {"id": 7, "type": "Type 1", "content": "?", "answer": {"free_form_answer": '["Hotel A"]'}, "date": "2024"},
        {"id": 8.0, "type": 2, "content": "?", "answer": {"multiple_choice_ids": {"choice_ids": ["a", "c"]}}},
    ]
    (trajectory,) = benchmark_of(
        {"a/turns.jsonl": jsonl([turn]), "a/questions.jsonl": jsonl(questions)}
    ).trajectories.values()
    assert (trajectory.turns[0].time, trajectory.turns[0].partitions) == (
        datetime(2024, 1, 15, 10, 30, tzinfo=UTC),
        ("day-1",),
    )
    assert [(q.id, q.type, q.gold) for q in trajectory.questions] == [
        ("7", "type_1", '["Hotel A"]'),
        ("8", "type_2", '["a", "c"]'),
    ]


@pytest.mark.parametrize("stamp", [" ----TIMESTAMP: 2025-05-15T08:00", "----TIMESTAMP:2025-05-15T08:00"])
def test_a_timestamp_is_lifted_out_of_the_text(stamp):
    (turn,) = (
        benchmark_of({"a/turns.jsonl": jsonl([{"id": 1, "role": "u", "content": f"Hi{stamp}"}])})
        .trajectories["a"]
        .turns
    )
    assert (turn.text, turn.time) == ("Hi", datetime(2025, 5, 15, 8))


def test_objects_split_into_entities_except_inside_a_name():
    script = [
        ("user", "", "PROPOSE", "Salt, Smoke & Co", "Try Salt, Smoke & Co."),
        ("user", "", "COMPARE", "Salt, Smoke & Co, Fig Tree", "Which is better?"),
        ("user", "", "SET_DAY", "", "Next."),
    ]
    turns = benchmark_of(trajectory_files(script=script, asked=ASKED[:1])).trajectories["traj-0"].turns
    assert [turn.entities for turn in turns] == [("Salt, Smoke & Co",), ("Salt, Smoke & Co", "Fig Tree"), ()]


def test_evidence_takes_the_name_that_its_turns_cite_and_never_a_rivals():
    one, two, three = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "123")
    script = [
        ("pro-side-debater", "", "attack", one, 'A “small” effect, says "Acme (2020)".'),
        ("con-side-debater", "", "defend", two, 'Unlike "Acme (2020)", “Zed Lab (n.d.)” is sound.'),
        ("con-side-debater", "", "attack", one, '"Acme (2020)" is weak.'),
        ("con-side-debater", "", "background_supply", three, "Some background."),
    ]
    trajectory = benchmark_of(trajectory_files(script=script)).trajectories["traj-0"]
    assert (trajectory.domain, list(trajectory.entities)) == (
        "debate",
        ["Acme (2020)", "Zed Lab (n.d.)", "evidence 33333333"],
    )


def test_metadata_gives_domain_and_scale_and_is_kept():
    meta = [{"id": "traj-0", "task": "debate", "num_tokens": 300_000, "colour": "red"}, {"id": "traj-5"}]
    benchmark = benchmark_of({**trajectory_files(), "benchmark_meta.json": json.dumps(meta).encode()})
    trajectory = benchmark.trajectories["traj-0"]
    assert (trajectory.domain, trajectory.scale, trajectory.meta["colour"]) == ("debate", "large", "red")
    assert "have no files: traj-5" in messages(benchmark)


def test_a_lost_line_does_not_renumber_the_turns_and_is_noticed_by_its_questions():
    benchmark = benchmark_of({**trajectory_files(), "traj-0/turns.jsonl": jsonl(turn_rows()[1:])})
    assert benchmark.trajectories["traj-0"].labels[0] == "2"
    assert "questions.jsonl, line 1: question hotel cites 1 unknown turn" in messages(benchmark)


def test_trajectories_are_in_natural_order():
    assert list(benchmark_of(trajectory_files("traj-10") | trajectory_files("traj-2")).trajectories) == [
        "traj-2",
        "traj-10",
    ]


def test_the_samples_give_their_figures(samples, camebench):
    record = camebench("inspect", "--data", samples / "samples", "--json")
    debate, travel = record["trajectories"]
    assert record["problems"] == []
    assert (travel["id"], travel["domain"], travel["turns"], len(travel["entities"])) == (
        "travel_planning",
        "travel_planning",
        186,
        11,
    )
    assert travel["partitions"] == {"day-1": 86, "day-2": 100}
    assert travel["actions"] == {"PROPOSE": 73, "INQUIRE": 49, "DECIDE": 24, "COMPARE": 22, "SET_DAY": 18}
    assert (travel["first_timestamp"], travel["last_timestamp"]) == ("2025-05-15T08:00:00", "2025-05-15T08:52:00")
    assert travel["question_types"] == {"type_1": 15, "type_2": 15, "type_3": 10, "type_4": 2}
    assert (debate["turns"], debate["partitions"], debate["question_types"]) == (53, {}, {"type_3": 6})
    assert [sum(part in name for name in debate["entities"]) for part in ("_contention_", " (", "")] == [10, 10, 20]


def test_files_of_different_trajectories_are_not_paired():
    files = trajectory_files() | trajectory_files("traj-1")
    benchmark = benchmark_of({name: files[name] for name in ("traj-0/turns.jsonl", "traj-1/questions.jsonl")})
    assert [(len(t.turns), len(t.questions)) for t in benchmark.trajectories.values()] == [(10, 0), (0, 4)]
