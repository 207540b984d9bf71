import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from camebench_core.problems import InputError
from camebench_core.results.comparison import compare, paired
from camebench_core.results.statistics import difference_interval, permutation_p_value, score_interval
from tests.support.builders import benchmark_of, graded, harness_files, ids, trajectory_files


@settings(max_examples=30)
@given(st.lists(st.sampled_from([-1, -0.5, 0, 0.25, 1 / 3, 1]), min_size=2, max_size=9))
def test_the_exact_test_agrees_with_scipy(differences):
    expected = stats.permutation_test(
        [differences],
        lambda x, axis: np.abs(np.sum(x, axis)).round(9),
        permutation_type="samples",
        alternative="greater",
    )
    assert permutation_p_value(differences) == pytest.approx(expected.pvalue)


def test_the_sampled_test_is_seeded_and_close_to_the_sign_test():
    differences = [1.0] * 60 + [-1.0] * 40
    assert permutation_p_value(differences) == permutation_p_value(differences[::-1])
    assert permutation_p_value(differences) == pytest.approx(stats.binomtest(60, 100).pvalue, abs=0.005)


@pytest.mark.parametrize("count", [21, 64, 203])
def test_the_sampled_test_is_that_of_plain_seeded_draws(count):
    differences = np.random.default_rng(count).choice([-1, -0.25, 1 / 3, 1], count)
    sums = (np.random.default_rng(0).integers(0, 2, (20_000, count), dtype=np.int8) * 2 - 1) @ np.sort(abs(differences))
    assert permutation_p_value(differences) == (np.sum(abs(sums) >= abs(differences.sum()) - 1e-8) + 1) / 20_001


def test_intervals_agree_with_scipy():
    values = [0.2, 0.5, 0.4, 0.7, 0.3]
    assert (
        score_interval(values)
        == difference_interval(values)
        == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert score_interval([1.0] * 6) == pytest.approx(stats.binomtest(6, 6).proportion_ci(method="wilson"))
    assert score_interval([]) is None


def test_the_verdict_is_put_in_words():
    assert paired([(0, 1)] * 3 + [(1, 1)] * 3).in_words("F1").startswith("6 questions can't tell these apart")
    assert "worse than the baseline by 1.0000" in paired([(1, 0)] * 6).in_words("F1")
    assert paired([(2 / 3, 0.6666667)]).ties == 1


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
    assert [warning.partition(":")[0] for warning in comparison.warnings] == [
        "Coverage differs",
        "Retrieval depth differs",
    ]
    assert [(shift.value, shift.baseline, shift.run) for shift in comparison.shifts["stage"]] == [("reader", 1, 0)]


def test_runs_join_by_content_and_not_by_a_shared_name():
    answers = {"hotel": ("X", 0, [1])}
    before, after = (graded(harness_files(answers, folder, "travel_planning")) for folder in ("before", "after"))
    assert compare(before, after).score.ties == 1
    with pytest.raises(InputError, match="no graded question in common"):
        compare(graded(harness_files(answers)), graded(harness_files(answers, prefix="trip-z")))


def test_retrieval_only_runs_compare_on_recall():
    benchmark = benchmark_of(trajectory_files())
    comparison = compare(*(graded([{"id": "hotel", "turn_ids": turns}], benchmark) for turns in (ids(2), ids(1))))
    assert (comparison.score, comparison.recall.difference, comparison.shared[0].outcome) == (None, 0.5, "fixed")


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
