"""Intervals and tests. Questions count as independent draws.

Wilson's interval and the permutation test are ours: scipy.stats takes a second to import, and its permutation test
is 20 times slower and draws other p-values. The tests hold ours to scipy's.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from camebench_core.scoring import TIE

Interval = tuple[float, float]
MOST_FOR_EXACT_TEST = 20
_RESAMPLES = 20_000
_BYTE_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0) * 2.0 - 1
"""For each value of a byte, its eight bits as signs."""
_ONES = np.array([byte.bit_count() for byte in range(256)], dtype=np.int32)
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


def permutation_p_value(differences: ArrayLike, negligible: float = 1e-9) -> float:
    """Two-sided: how often random signs on the differences give a sum at least as far from 0.

    Exact up to `MOST_FOR_EXACT_TEST` differences that are not ties, and from seeded draws beyond. Nothing is drawn
    where Hoeffding's bound shows the value to be below `negligible`.
    """
    untied = np.asarray(differences, dtype=float)
    untied = untied[np.abs(untied) > TIE]
    sizes, observed = np.sort(np.abs(untied)), abs(math.fsum(untied.tolist())) - 10 * TIE
    if observed <= 0:
        return 1.0
    if len(sizes) <= MOST_FOR_EXACT_TEST:
        # Every sum is one of each half's, and as many fall below -observed as above observed.
        first, second = _signed_sums(sizes[::2]), np.sort(_signed_sums(sizes[1::2]))
        return 2 * int(np.sum(len(second) - np.searchsorted(second, observed - first))) / 2.0 ** len(sizes)
    is_remote = 2 * math.exp(-(observed**2) / (2 * float(sizes @ sizes))) < negligible
    return (1 + (0 if is_remote else _draws_as_far(sizes.tobytes(), observed))) / (_RESAMPLES + 1)


def _signed_sums(sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate((sums + size, sums - size))
    return sums


@lru_cache(1024)
def _draws_as_far(packed_sizes: bytes, observed: float) -> int:
    """A table of many runs takes hundreds of these tests at a click.

    Most sizes are the largest, a whole question, for which counting the signs will do. What the others fall short of it
    is looked up, a byte of signs at a time.
    """
    sizes = np.frombuffer(packed_sizes)
    count, shortfalls = len(sizes), sizes[-1] - sizes[sizes < sizes[-1]]
    bits, _ = _sign_bits(1 << count.bit_length())
    by_byte = bits[: _RESAMPLES // 8 * count].reshape(-1, count).T
    far = 0
    for draw, balances in enumerate(_balances(count)):
        byte, bit = divmod(draw * count, 8)
        padded = np.zeros(-(-(bit + len(shortfalls)) // 8) * 8)
        padded[bit : bit + len(shortfalls)] = shortfalls
        sums = sizes[-1] * balances
        for shares, signs in zip(padded.reshape(-1, 8) @ _BYTE_SIGNS, by_byte[byte:], strict=False):
            sums -= shares.take(signs)
        far += int(np.count_nonzero(np.abs(sums) >= observed))
    return far


@lru_cache(128)
def _balances(count: int) -> NDArray[np.int32]:
    """Each draw's plus signs less its minus signs. `count` bytes hold eight draws, so a row has every eighth draw."""
    bits, ones_before = _sign_bits(1 << count.bit_length())
    starts = np.arange(_RESAMPLES + 1) * count
    ones = np.diff(ones_before[starts >> 3] + _ONES[bits[starts >> 3] >> 8 - (starts & 7)])
    return np.ascontiguousarray((2 * ones - count).reshape(-1, 8).T)


@cache
def _sign_bits(most: int) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The seeded signs of all the draws in a row, for fewer than `most` differences, and the ones before each byte."""
    random = np.random.PCG64(0)
    bits = np.concatenate([np.packbits(random.random_raw(_RESAMPLES // 8).view(np.int8) < 0) for _ in range(most)])
    return bits, np.cumsum(_ONES[bits], dtype=np.int32) - _ONES[bits]


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false finding among them stays at the chosen level."""
    corrected, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = min(1.0, max(highest, p_values[index] * (len(p_values) - rank)))
    return corrected
