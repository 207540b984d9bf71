"""Intervals and tests. Questions count as independent draws.

Wilson's interval and the permutation test are ours: scipy.stats takes a second to import, and its permutation test
is 20 times slower and draws other p-values. The tests hold ours to scipy's.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from camebench_core.scoring import TIE

Interval = tuple[float, float]
MOST_FOR_EXACT_TEST = 20
_RESAMPLES = 20_000
_Z = 1.959963984540054


def mean(values: Iterable[float | None]) -> float | None:
    """Of the values that are known; None if none is."""
    known = [value for value in values if value is not None]
    return math.fsum(known) / len(known) if known else None


def score_interval(scores: Sequence[float]) -> Interval | None:
    """95% for the mean of scores from 0 to 1: Student's t, or Wilson's where scores are all-or-nothing or all equal."""
    if not scores:
        return None
    if max(scores) - min(scores) > TIE and any(TIE < score < 1 - TIE for score in scores):
        return _t_interval(scores, 0.0)
    size, share = len(scores), math.fsum(scores) / len(scores)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    half = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def difference_interval(differences: Sequence[float]) -> Interval:
    """95% Student's t interval for the mean of paired differences.

    Equal differences have no spread to go by, so their interval allows for as many reversals as Wilson's does.
    """
    if len(differences) < 2:
        return -1.0, 1.0
    if max(differences) - min(differences) > TIE:
        return _t_interval(differences, -1.0)
    same = math.fsum(differences) / len(differences)
    low, high = sorted((same, same * (2 / (1 + _Z**2 / len(differences)) - 1)))
    return low + 0.0, high + 0.0


def _t_interval(values: Sequence[float], lowest: float) -> Interval:
    from scipy.special import stdtrit

    centre = math.fsum(values) / len(values)
    half = float(stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(len(values)))
    return max(lowest, centre - half), min(1.0, centre + half)


def permutation_p_value(differences: Sequence[float]) -> float:
    """Two-sided: how often random signs on the differences give a sum at least as far from 0.

    Exact up to `MOST_FOR_EXACT_TEST` differences that are not ties, and from seeded draws beyond.
    """
    sizes = np.sort([abs(difference) for difference in differences if abs(difference) > TIE])
    observed = abs(math.fsum(difference for difference in differences if abs(difference) > TIE)) - 10 * TIE
    if len(sizes) <= MOST_FOR_EXACT_TEST:
        sums = np.zeros(1)
        for size in sizes:
            sums = np.concatenate((sums + size, sums - size))
        return float(np.mean(np.abs(sums) >= observed))
    random = np.random.default_rng(0)
    as_far = 0
    for _ in range(_RESAMPLES // 1000):
        signs = random.integers(0, 2, (1000, len(sizes)), dtype=np.int8) * 2 - 1
        as_far += int(np.sum(np.abs(signs @ sizes) >= observed))
    return (as_far + 1) / (_RESAMPLES + 1)
