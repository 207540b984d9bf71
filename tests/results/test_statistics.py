import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from camebench_core.results.statistics import Sample, difference_interval, permutation_p_value, score_interval

UNEQUAL = np.repeat(np.arange(14), [42, 6, 42, 6, 42, 6, 50, 6, 50, 6, 50, 6, 55, 6])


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


def test_the_clustered_test_agrees_with_statsmodels():
    random, groups = np.random.default_rng(1), np.repeat(np.arange(10), 20)
    values = random.normal(0.1, 0.2, 10)[groups] + random.normal(0, 0.1, 200)
    fit = sm.OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    sample = Sample(values, groups)
    assert sample.difference_interval() == pytest.approx(fit.conf_int()[0])
    assert sample.p_value() == pytest.approx(fit.pvalues[0])


def test_winning_two_trajectories_and_losing_one_is_no_win():
    groups = np.repeat(np.arange(10), 40)
    values = np.array([1.0, 1, -1, 0, 0, 0, 0, 0, 0, 0])[groups]
    assert permutation_p_value(values) < 0.001
    assert Sample(values, groups).p_value() > 0.5
    assert Sample(values, groups).difference_interval()[0] < 0


def test_clustering_never_claims_more_than_the_questions_do():
    values, groups = np.tile([1.0, 1, -1, -1, 0.2], 8), np.repeat(np.arange(8), 5)
    sample = Sample(values, groups)
    assert sample.p_value() == permutation_p_value(values) > 0.5
    assert sample.difference_interval() == difference_interval(values.tolist())


def simulated(random, groups, seeds, by_trajectory, by_seed):
    """One system's verdicts under each seed. Every system's true accuracy is a half."""
    chance = random.normal(0, by_trajectory, groups.max() + 1)[groups] + random.normal(0, by_seed, (seeds, 1))
    return (random.normal(size=chance.shape) < chance).astype(float)


@pytest.mark.parametrize(
    ("groups", "seeds", "by_trajectory", "by_seed"),
    [
        (np.repeat(np.arange(10), 30), 1, 0, 0),
        (np.repeat(np.arange(10), 30), 1, 0.5, 0),
        (UNEQUAL, 1, 0.5, 0),
        (np.repeat(np.arange(10), 30), 3, 0.3, 0.3),
        (np.zeros(300, int), 3, 0, 0.3),
    ],
    ids=["independent", "trajectories", "unequal trajectories", "trajectories and seeds", "seeds"],
)
def test_false_wins_stay_near_5_and_coverage_near_95_percent(groups, seeds, by_trajectory, by_seed):
    random, wins, covered, trials = np.random.default_rng(0), 0, 0, 1000
    for _ in range(trials):
        one, other = (simulated(random, groups, seeds, by_trajectory, by_seed) for _ in range(2))
        wins += Sample(one.mean(0) - other.mean(0), groups, [one, other]).p_value(0.01) < 0.05
        low, high = Sample(one.mean(0), groups, [one]).score_interval()
        covered += low <= 0.5 <= high
    print(f"false wins {wins / trials:.1%}, coverage {covered / trials:.1%}")
    assert 0.005 <= wins / trials <= 0.075
    assert 0.92 <= covered / trials <= 0.99
