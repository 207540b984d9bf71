import random

import pytest

from camebench_core.export.report import html_report
from camebench_core.reviews.audit import audit_of, corrected_score, draw
from camebench_core.reviews.edits import SetScore
from camebench_core.reviews.review import AuditPlan
from camebench_core.workspace.store import Workspace
from tests.support.builders import graded
from tests.support.reviewing import review, reviews_of


def judged(count, passes=lambda number: number % 2):
    rows = [{"id": f"q{n}", "question": f"{n}?", "gold": "a", "prediction": "b"} for n in range(count)]
    return graded([row | {"llm_score": passes(n)} for n, row in enumerate(rows)])


def ids(results):
    return [result.key.id for result in results]


def audited(evaluation, size, verdict):
    kept = Workspace().reviews
    kept.plan_audit(evaluation.run, "a", AuditPlan(size, 3))
    for number, result in enumerate(draw(evaluation, AuditPlan(size, 3))):
        if (score := verdict(number, result)) is not None:
            kept.change(evaluation.run, "a", result.key, SetScore(score, blind=True))
    return audit_of(evaluation, reviews_of(evaluation))


def test_a_sample_depends_on_its_seed_alone_and_holds_only_graded_questions():
    evaluation, sample = judged(200), ids(draw(judged(200), AuditPlan(40, 1)))
    assert ids(draw(judged(200, lambda number: 0), AuditPlan(60, 1)))[:40] == sample
    assert len(set(sample) & set(ids(draw(evaluation, AuditPlan(40, 2))))) < 20
    assert 10 < sum(result.f1 for result in draw(evaluation, AuditPlan(40, 1))) < 30
    assert len(draw(judged(20, lambda number: 1 if number < 5 else None), AuditPlan(40, 1))) == 5


def test_the_figures_of_a_known_table():
    """20 both pass, 5 only the grader, 10 only the reviewer and 15 neither: the usual example of a κ of 0.4."""
    evaluation = judged(50, lambda number: int(number < 25))
    audit = audited(evaluation, 50, lambda _, result: float(5 <= int(result.key.id[1:]) < 35))
    it = audit.agreement
    assert (it.share, len(it.false_passes), len(it.false_fails), audit.open) == (0.7, 5, 10, [])
    assert (it.kappa, it.corrected, *it.corrected_interval) == pytest.approx((0.4, 0.6, 0.6, 0.6))
    assert "5 of 25" in html_report(evaluation, reviews_of(evaluation))


def test_only_the_samples_blind_verdicts_count():
    evaluation = judged(60)
    for result in evaluation.results:
        review(evaluation, result.key.id, score=1 - result.f1)
    audit = audited(evaluation, 20, lambda number, result: result.f1 if number < 12 else None)
    review(evaluation, audit.sample[0].key.id, score=0.5)
    again = audit_of(evaluation, reviews_of(evaluation))
    assert (again.agreement.reviewed, again.agreement.share, len(again.open)) == (12, 1, 8)
    low, high = again.agreement.corrected_interval
    assert low < again.agreement.corrected == 0.5 < high


def test_kappa_is_unknown_where_everything_passes():
    assert audited(judged(9, lambda number: 1), 5, lambda *_: 1.0).agreement.kappa is None


@pytest.mark.parametrize("size", [20, 50, 200])
@pytest.mark.parametrize(("false_passes", "false_fails"), [(10, 0), (60, 10), (200, 20), (150, 150)])
def test_the_interval_holds_the_fully_reviewed_score(size, false_passes, false_fails):
    corrections = [-1.0] * false_passes + [1.0] * false_fails + [0.0] * (1000 - false_passes - false_fails)
    truth, chance = 0.7 + sum(corrections) / 1000, random.Random(0)
    intervals = [corrected_score(0.7, chance.sample(corrections, size), 1000)[1] for _ in range(400)]
    assert sum(low <= truth <= high for low, high in intervals) >= 0.93 * 400
