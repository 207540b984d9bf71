import pytest

from camebench_core.demo.baselines import BASELINES
from camebench_core.demo.files import baseline_files, benchmark_files
from camebench_core.diagnosis.notes.beliefs import belief_lanes
from camebench_core.explore.evidence import evidence_by_question
from tests.support.builders import benchmark_of, graded


def test_the_seed_decides_the_bytes():
    assert dict(benchmark_files(seed=5)) == dict(benchmark_files(seed=5)) != dict(benchmark_files(seed=6))


@pytest.mark.parametrize("seed", range(4))
def test_every_gold_item_is_stated_by_a_cited_turn(seed):
    benchmark = benchmark_of(dict(benchmark_files(seed=seed)))
    assert (benchmark.synthetic, benchmark.problems) == (True, ())
    assert not any(e.uncited for t in benchmark.trajectories.values() for e in evidence_by_question(t).values())


def test_the_demo_has_the_real_difficulties(demo):
    trip = demo.trajectories["traj-0"]
    days = [step.partitions for step in trip.steps if step.action == "SET_DAY"]
    assert len(days) > len(set(days))
    assert {question.type for question in trip.questions} == {"type_1", "type_2", "type_3", "type_4"}
    assert any(len({trip.turns[index].partitions for index in own}) > 1 for own in trip.entities.values())
    assert sum(any(name not in turn.text for name in turn.entities) for turn in trip.turns) > len(trip.turns) / 2
    assert {trajectory.domain for trajectory in demo.trajectories.values()} == {"travel_planning", "debate"}


def test_both_baselines_make_mistakes_of_their_own(demo):
    simple, tracking = (graded(baseline_files(demo, name), demo) for name in ("bm25", "tracker"))
    assert 0 < simple.summary.f1 < tracking.summary.f1 < 1
    failures = [result for evaluation in (simple, tracking) for result in evaluation.results if result.failed]
    assert {result.stage.name for result in failures} == {"memory", "retrieval", "reader", "unknown"}
    assert "superseded" in {result.causes[0].kind for result in failures}


def test_the_note_taker_shows_alignment_its_store_and_its_beliefs(demo):
    evaluation = graded(baseline_files(demo, "notetaker"), demo)
    stages = [result.stage for result in evaluation.results if result.failed]
    assert {stage.reason for stage in stages} >= {"never_stored", "not_retrieved"}
    assert any(proof.note for stage in stages if stage.name == "memory" for proof in stage.proofs)
    lanes = [belief_lanes(evaluation.run, trajectory) for trajectory in demo.trajectories.values()]
    assert all(any(each.disagreeing[kind] for each in lanes) for kind in ("segment", "entity"))


def test_the_baselines_never_see_gold_or_labels(demo):
    files = {
        name: data.replace(b'"free_form_answer":"', b'"free_form_answer":"x')
        .replace(b'"action":', b'"hidden":')
        .replace(b'"action_object":', b'"gone":')
        for name, data in benchmark_files()
    }
    for name in BASELINES:
        assert baseline_files(benchmark_of(files), name) == baseline_files(demo, name)


def test_the_benchmark_size_has_the_real_shape():
    files = dict(benchmark_files("benchmark"))
    trajectories = benchmark_of(files).trajectories.values()
    assert (sum(len(t.questions) for t in trajectories), max(len(t.turns) for t in trajectories)) == (373, 4105)
    assert [t.scale for t in trajectories] == ["small"] * 6 + ["medium"] * 6 + ["large"] * 2
    assert sum(map(len, files.values())) == pytest.approx(37e6, rel=0.05)


def test_times_multiplies_the_turns(demo):
    assert [len(t.turns) for t in benchmark_of(dict(benchmark_files(times=2))).trajectories.values()] == [
        2 * len(t.turns) for t in demo.trajectories.values()
    ]
