"""Intervals and tests.

Questions of one trajectory, and answers under one seed, go right or wrong together. So each figure is worked out with
the questions as independent, and again allowing for trajectories and seeds, and the more cautious one holds.

Wilson's interval and the permutation test are ours: scipy.stats takes a second to import, and its permutation test
is 20 times slower and draws other p-values. The tests hold ours to scipy's.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from camebench_core.scoring import TIE

Interval = tuple[float, float]
Array = NDArray[np.float64]
SIGNIFICANCE = 0.05
FEWEST_TRAJECTORIES = 6
"""With fewer, not even winning all of them is rare enough to be significant. A result then holds for these alone."""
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


@dataclass(frozen=True)
class Sample:
    """A score, or a paired difference of scores, for each question."""

    values: Array
    trajectories: NDArray[np.intp]
    """Each question's, numbered from 0."""
    repeats: Sequence[Array] = ()
    """For each side that is a mean over seeds: its scores, with a row for each seed."""

    @classmethod
    def of(cls, values: Iterable[float], trajectories: Iterable[Hashable]) -> "Sample":
        return cls(np.fromiter(values, float), numbered(trajectories))

    @cached_property
    def mean(self) -> float:
        return math.fsum(self.values.tolist()) / len(self.values)

    def score_interval(self) -> Interval:
        return self._widened(score_interval(self.values.tolist()) or (0.0, 1.0), 0.0)

    def difference_interval(self) -> Interval:
        return self._widened(difference_interval(self.values.tolist()), -1.0)

    def p_value(self, negligible: float = 1e-9, ample: float = 1.0) -> float:
        """Two-sided, for a mean difference of 0: the largest of the permutation test's and the clustered tests'.

        For speed, it is only a bound where it lies below `negligible` or above `ample`.
        """
        from scipy.special import stdtr

        others = max((2 * float(stdtr(freedom, -abs(self.mean) / error)) for error, freedom in self._errors), default=0)
        return others if others > ample else max(permutation_p_value(self.values, negligible), others)

    def _widened(self, interval: Interval, lowest: float) -> Interval:
        if not self._errors:
            return interval
        from scipy.special import stdtrit

        half = max(float(stdtrit(freedom, 0.975)) * error for error, freedom in self._errors)
        return max(lowest, min(interval[0], self.mean - half)), min(1.0, max(interval[1], self.mean + half))

    @cached_property
    def _errors(self) -> list[tuple[float, float]]:
        """Standard errors of the mean that allow for trajectories and seeds, with their degrees of freedom."""
        size, sizes = len(self.values), np.bincount(self.trajectories)
        sides = [(*_between_seeds(runs), len(runs) - 1) for runs in self.repeats if len(runs) > 1 and size > 1]
        seeds = sum(max(0.0, whole - noise) for whole, noise, _ in sides)
        sources = [(float(self.values.var(ddof=1)) / size, size - 1.0)] if seeds else []
        if is_clustered(size, count := len(sizes)):
            # The jackknife, which is the usual clustered error at equal sizes and holds up better at unequal ones.
            without_each = (self.values.sum() - np.bincount(self.trajectories, self.values)) / (size - sizes)
            variance = float(((without_each - self.mean) ** 2).sum()) * (count - 1) / count
            sources.append((variance, max(1.0, size**2 / float(sizes @ sizes) - 1)))
        # Each source's freedom counts by its share of the variance. Satterthwaite's rule is too bold with three seeds.
        of_seeds = (
            sum(whole**2 / freedom for whole, _, freedom in sides) / sum(each[0] for each in sides) if seeds else 0.0
        )
        return [
            (math.sqrt(total), max(1.0, total / (variance / freedom + of_seeds)))
            for variance, freedom in sources
            if (total := variance + seeds) > TIE**2
        ]


def numbered(names: Iterable[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def _between_seeds(runs: Array) -> tuple[float, float]:
    """The mean's variance between seeds, and the part of it that is noise in single answers, and so counted already."""
    seeds, size = runs.shape
    means = runs.mean(axis=1)
    noise = ((runs - runs.mean(axis=0) - means[:, None] + means.mean()) ** 2).sum() / (seeds - 1) / (size - 1)
    return float(means.var(ddof=1) / seeds), float(noise / size / seeds)


def is_clustered(questions: int, trajectories: int) -> bool:
    return FEWEST_TRAJECTORIES <= trajectories < questions


def scope_note(trajectories: int) -> str:
    """Limits a finding to its trajectories, where they are too few to speak for others."""
    these = " on this trajectory" if trajectories == 1 else f" on these {trajectories} trajectories"
    return these if trajectories < FEWEST_TRAJECTORIES else ""


def method_note(questions: int, trajectories: int) -> str:
    """What the intervals and p-values on so many questions and trajectories say."""
    if is_clustered(questions, trajectories):
        return (
            f"Intervals and p-values are clustered by the {trajectories:,} trajectories, "
            "and never claim more than a test over single questions does."
        )
    if trajectories >= FEWEST_TRAJECTORIES:
        return "Intervals and p-values are over questions, each of which has its own trajectory."
    these = "this one trajectory" if trajectories == 1 else f"these {trajectories} trajectories"
    return f"Intervals and p-values are over questions, and hold for {these}: too few to speak for others."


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
