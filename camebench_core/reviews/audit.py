"""How well a grader agrees with a person, from a random sample that was reviewed without its verdicts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist, fmean, pvariance

from camebench_core.files.sources import fingerprint
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.statistics import Interval, score_interval
from camebench_core.reviews.review import AuditPlan, Reviews
from camebench_core.scoring import TIE


@dataclass(frozen=True)
class Agreement:
    """Between two sets of verdicts on the same questions."""

    reviewed: int
    share: float
    share_interval: Interval | None
    kappa: float | None
    """None where both gave one and the same verdict throughout."""


@dataclass(frozen=True)
class GraderAgreement(Agreement):
    false_passes: tuple[Result, ...]
    false_fails: tuple[Result, ...]
    passes: int
    corrected: float | None
    corrected_interval: Interval | None
    """Both are None where the sample was drawn from only some of the questions that this grader has graded."""


@dataclass(frozen=True)
class Audit:
    plan: AuditPlan
    sample: Sequence[Result]
    verdicts: Mapping[Result, float]
    agreement: GraderAgreement | None

    @property
    def open(self) -> list[Result]:
        """Those still to be reviewed."""
        return [result for result in self.sample if result not in self.verdicts]

    def open_after(self, result: Result) -> Result | None:
        """The next question without a verdict: further down the sample, or else one that was skipped."""
        later = set(self.sample[self.sample.index(result) + 1 :])
        others = [each for each in self.open if each is not result]
        return next((each for each in others if each in later), next(iter(others), None))


def is_pass(score: float, measure: str) -> bool:
    """Token F1 is a degree, on which a right answer seldom reaches 1."""
    return score >= (0.5 if measure == "token F1" else 1) - TIE


def _shuffled(evaluation: Evaluation, seed: int | None) -> dict[str, Result]:
    """By a random key that each question gets on its own, so a larger sample starts with the smaller one."""
    uses: Counter[str] = Counter()
    keyed = {}
    for result in evaluation.results:
        uses[result.key.id] += 1  # a trajectory's name can change when the run is joined with its benchmark
        keyed[fingerprint((str(seed), result.key.id, str(uses[result.key.id])))] = result
    return {key: keyed[key] for key in sorted(keyed)}


def draw(evaluation: Evaluation, reviews: Reviews, size: int, seed: int) -> AuditPlan:
    """A sample of the graded questions. Another reviewer's size and seed give their sample, whatever their grader."""
    for plan in reviews.audits:
        if plan.reviewer and plan.sample and (plan.size, plan.seed) == (size, seed):
            return AuditPlan(size, seed, plan.sample)
    graded = [key for key, result in _shuffled(evaluation, seed).items() if result.f1 is not None]
    return AuditPlan(size, seed, tuple(graded[:size]))


def audit_of(evaluation: Evaluation, reviews: Reviews) -> Audit | None:
    """The user's own."""
    return next((_audit(evaluation, reviews, plan) for plan in reviews.audits if not plan.reviewer), None)


def audits_of(evaluation: Evaluation, reviews: Reviews) -> list[Audit]:
    """Every reviewer's that has a verdict, the user's own first."""
    audits = (_audit(evaluation, reviews, plan) for plan in reviews.audits)
    return [audit for audit in audits if audit and audit.verdicts]


def between_reviewers(audits: Sequence[Audit]) -> list[tuple[str, str, Agreement]]:
    """For each two that share questions. The user's audit counts once it is finished, so that it stays blind."""
    found = []
    for first, second in combinations((audit for audit in audits if audit.plan.reviewer or not audit.open), 2):
        shared = first.verdicts.keys() & second.verdicts.keys()
        if passes := [(first.verdicts[each] == 1, second.verdicts[each] == 1) for each in shared]:
            found.append((first.plan.by, second.plan.by, _agreement(passes)))
    return found


def _audit(evaluation: Evaluation, reviews: Reviews, plan: AuditPlan) -> Audit | None:
    shuffled = _shuffled(evaluation, plan.seed)
    graded = [result for result in shuffled.values() if result.f1 is not None]
    given = {
        result: score
        for result in shuffled.values()
        if (score := reviews.of(result.key).blind_score(plan.reviewer)) is not None
    }
    if plan.sample:
        sample = [shuffled[key] for key in plan.sample if key in shuffled]
    else:  # it was not recorded, but a finished audit's verdicts tell it
        sample = (list(given) if len(given) >= plan.size or plan.seed is None else graded)[: plan.size]
    if not sample:
        return None
    verdicts = {result: given[result] for result in sample if result in given}
    drawn = [result for result in sample if result.f1 is not None]
    is_random = plan.seed is None or drawn == graded[: len(drawn)]
    compared = {result: verdicts[result] for result in drawn if result in verdicts}
    return Audit(plan, sample, verdicts, _with_grader(evaluation, compared, is_random) if compared else None)


def _agreement(passes: Sequence[tuple[bool, bool]]) -> Agreement:
    agreed = [float(first == second) for first, second in passes]
    by_first, by_second = map(fmean, zip(*passes, strict=True))
    by_chance = by_first * by_second + (1 - by_first) * (1 - by_second)
    kappa = (fmean(agreed) - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return Agreement(len(agreed), fmean(agreed), score_interval(agreed), kappa)


def _with_grader(evaluation: Evaluation, given: Mapping[Result, float], is_random: bool) -> GraderAgreement:
    passes = {
        result: (is_pass(result.f1 or 0, evaluation.measure), is_pass(score, evaluation.measure))
        for result, score in given.items()
    }
    differences = [score - (result.f1 or 0) for result, score in given.items()]
    corrected, interval = corrected_score(evaluation.summary.f1 or 0, differences, evaluation.summary.graded)
    return GraderAgreement(
        **vars(_agreement(list(passes.values()))),
        false_passes=tuple(result for result, pair in passes.items() if pair == (True, False)),
        false_fails=tuple(result for result, pair in passes.items() if pair == (False, True)),
        passes=sum(grader for grader, _ in passes.values()),
        corrected=corrected if is_random else None,
        corrected_interval=interval if is_random else None,
    )


def corrected_score(graded_mean: float, differences: Sequence[float], questions: int) -> tuple[float, Interval]:
    """What a review of all the questions would give, with a 95% interval, from a sample's corrections.

    The spread counts one more false pass and one more false fail, since a sample without any doesn't show that the
    grader makes none.
    """
    estimate = min(1.0, max(0.0, graded_mean + fmean(differences)))
    padded = [*differences, -1.0, 1.0]
    unseen = 1 - len(differences) / questions
    half = NormalDist().inv_cdf(0.975) * math.sqrt(unseen * pvariance(padded) / len(differences))
    return estimate, (max(0.0, estimate - half), min(1.0, estimate + half))
