"""How well a grader agrees with a person, from a random sample that was reviewed without its verdicts."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pvariance

from camebench_core.files.sources import fingerprint
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.statistics import Interval, score_interval
from camebench_core.reviews.review import AuditPlan, Reviews
from camebench_core.scoring import TIE


@dataclass(frozen=True)
class Agreement:
    reviewed: int
    share: float
    share_interval: Interval | None
    kappa: float | None
    """None where both gave one and the same verdict throughout."""
    false_passes: tuple[Result, ...]
    false_fails: tuple[Result, ...]
    passes: int
    corrected: float
    corrected_interval: Interval


@dataclass(frozen=True)
class Audit:
    seed: int
    sample: Sequence[Result]
    open: Sequence[Result]
    """Those still to be reviewed."""
    agreement: Agreement | None

    def open_after(self, result: Result) -> Result | None:
        """The next question without a verdict: further down the sample, or else one that was skipped."""
        later = set(self.sample[self.sample.index(result) + 1 :])
        others = [each for each in self.open if each is not result]
        return next((each for each in others if each in later), next(iter(others), None))


def is_pass(score: float, measure: str) -> bool:
    """Token F1 is a degree, on which a right answer seldom reaches 1."""
    return score >= (0.5 if measure == "token F1" else 1) - TIE


def draw(evaluation: Evaluation, plan: AuditPlan) -> list[Result]:
    """In random order. Each question draws its own lot, so a larger sample starts with the smaller one."""
    uses: Counter[str] = Counter()
    lots = {}
    for result in evaluation.results:
        uses[result.key.id] += 1  # a trajectory's name can change when the run is joined with its benchmark
        if result.f1 is not None:
            lots[result] = fingerprint((str(plan.seed), result.key.id, str(uses[result.key.id])))
    return sorted(lots, key=lots.__getitem__)[: plan.size]


def audit_of(evaluation: Evaluation, reviews: Reviews) -> Audit | None:
    if reviews.audit is None or not (sample := draw(evaluation, reviews.audit)):
        return None
    given = {each: score for each in sample if (score := reviews.of(each.key).counted.blind_score) is not None}
    still_open = [result for result in sample if result not in given]
    return Audit(reviews.audit.seed, sample, still_open, _agreement(evaluation, given) if given else None)


def _agreement(evaluation: Evaluation, given: dict[Result, float]) -> Agreement:
    verdicts = {
        result: (is_pass(result.f1 or 0, evaluation.measure), is_pass(score, evaluation.measure))
        for result, score in given.items()
    }
    agreed = [float(grader == person) for grader, person in verdicts.values()]
    by_grader, by_person = map(fmean, zip(*verdicts.values(), strict=True))
    by_chance = by_grader * by_person + (1 - by_grader) * (1 - by_person)
    differences = [score - (result.f1 or 0) for result, score in given.items()]
    corrected, interval = corrected_score(evaluation.summary.f1 or 0, differences, evaluation.summary.graded)
    return Agreement(
        reviewed=len(given),
        share=fmean(agreed),
        share_interval=score_interval(agreed),
        kappa=(fmean(agreed) - by_chance) / (1 - by_chance) if by_chance < 1 else None,
        false_passes=tuple(result for result, verdict in verdicts.items() if verdict == (True, False)),
        false_fails=tuple(result for result, verdict in verdicts.items() if verdict == (False, True)),
        passes=sum(grader for grader, _ in verdicts.values()),
        corrected=corrected,
        corrected_interval=interval,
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
