import pytest

from camebench_core.problems import InputError
from camebench_core.results.comparison import compare, paired
from camebench_core.results.evaluation import retrieval_of
from camebench_core.results.statistics import difference_interval
from tests.support.builders import benchmark_of, graded, harness_files, ids, run_of, trajectory_files


def test_the_verdict_is_put_in_words():
    assert paired([(0, 1, "a")] * 3 + [(1, 1, "a")] * 3).in_words("F1").startswith("6 questions can't tell these apart")
    assert paired([(1, 0, "a"), (1, 0, "b")] * 3).in_words("F1") == (
        "The run is worse than the baseline by 1.000 F1, which is unlikely to be chance on these 2 trajectories."
    )
    assert paired([(2 / 3, 0.6666667, "a")]).ties == 1


def test_only_questions_graded_in_both_count_and_differences_are_warned_of():
    benchmark = benchmark_of()
    baseline = graded(
        [{"id": "hotel", "prediction": "X", "turn_ids": ids(1, 10, 2)}, {"id": "price", "prediction": "1250"}],
        benchmark,
    )
    run = graded(
        [{"id": "hotel", "prediction": "Elm Court Hotel", "turn_ids": ids(1)}, {"id": "plan", "prediction": "X"}],
        benchmark,
    )
    comparison = compare(baseline, run)
    assert (comparison.score.questions, comparison.score.difference, comparison.recall.difference) == (1, 1, -0.5)
    assert comparison.warnings[0].endswith("Only the 1 graded in both is compared.")
    assert [warning.partition(":")[0] for warning in comparison.warnings] == [
        "Coverage differs",
        "Context size differs",
    ]
    assert [(shift.value, shift.baseline, shift.run) for shift in comparison.shifts["stage"]] == [("reader", 1, 0)]


def test_stages_are_not_compared_with_a_run_that_has_none_known():
    row, benchmark = {"id": "hotel", "prediction": "X"}, benchmark_of()
    silent, recording = graded([row], benchmark), graded([row | {"turn_ids": ids(2)}], benchmark)
    assert [shift.value for shift in compare(recording, recording).shifts["stage"]] == ["retrieval"]
    for comparison in (compare(silent, recording), compare(recording, silent)):
        assert comparison.shifts["stage"] == []
        assert comparison.shifts["cause"]


def test_runs_join_by_content_and_not_by_a_shared_name():
    answers = {"hotel": ("X", 0, [1])}
    before, after = (graded(harness_files(answers, folder, "travel_planning")) for folder in ("before", "after"))
    assert compare(before, after).score.ties == 1
    with pytest.raises(InputError, match="no graded question in common"):
        compare(graded(harness_files(answers)), graded(harness_files(answers, prefix="trip-z")))


def test_retrieval_only_runs_compare_on_recall():
    benchmark = benchmark_of(trajectory_files())
    comparison = compare(
        *(retrieval_of(run_of([{"id": "hotel", "turn_ids": turns}], benchmark)) for turns in (ids(2), ids(1)))
    )
    assert (comparison.measure, comparison.score.difference, comparison.pairs[0].outcome) == (
        "answer-turn recall",
        0.5,
        "fixed",
    )


def test_equal_differences_do_not_give_a_certain_interval():
    low, high = difference_interval([-1.0] * 3)
    assert low == -1 < 0 < high
    assert difference_interval([0.0] * 3) == (0, 0)


def test_different_measures_get_no_verdict():
    runs = (
        graded([{"id": "hotel", "prediction": "A", **score}], benchmark_of())
        for score in ({"grade": True}, {"f1": 0.5})
    )
    assert "can't say which is better" in compare(*runs).verdict[0]
