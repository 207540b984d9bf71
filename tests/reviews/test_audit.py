import random

import pytest

from camebench_core.export.study.page import html_report
from camebench_core.reviews.audit import audit_of, audits_of, between_reviewers, corrected_score, draw
from camebench_core.reviews.edits import SetScore
from camebench_core.reviews.import_export import as_review_file, read_review_file
from camebench_core.reviews.review import NO_REVIEWS, AuditPlan, Review, reviewed_figures
from camebench_core.services.workspace import Workspace
from tests.support.builders import graded, jsonl
from tests.support.reviewing import review, reviews_of, said_of


def judged(count, passes=lambda number: number % 2, grader="auto", answer="b", name="run"):
    rows = [{"id": f"q{n}", "question": f"{n}?", "gold": "a", "prediction": answer} for n in range(count)]
    return graded(
        {f"{name}.jsonl": jsonl([row | {"llm_score": passes(n)} for n, row in enumerate(rows)])}, None, grader
    )


def audited(evaluation, size, verdict, home=None, seed=3):
    kept = Workspace(home).reviews
    kept.plan_audit(evaluation.run, "a", draw(evaluation, reviews_of(evaluation, home=home), size, seed))
    for number, result in enumerate(audit_of(evaluation, reviews_of(evaluation, home=home)).sample):
        if (score := verdict(number, result)) is not None:
            kept.change(evaluation.run, "a", result.key, SetScore(score, blind=True))
    return audit_of(evaluation, reviews_of(evaluation, home=home))


def test_a_sample_depends_on_its_seed_alone_and_holds_only_graded_questions():
    def sample(evaluation, size, seed):
        return draw(evaluation, NO_REVIEWS, size, seed).sample

    evaluation = judged(200)
    assert sample(judged(200, lambda number: 0), 60, 1)[:40] == sample(evaluation, 40, 1)
    assert 10 < sum(result.f1 for result in audited(evaluation, 40, lambda *_: None).sample) < 30
    other = audited(evaluation, 40, lambda *_: None, seed=1).sample
    assert len(set(other) & set(audited(evaluation, 40, lambda *_: None, seed=2).sample)) < 20
    assert len(sample(judged(20, lambda number: 1 if number < 5 else None), 40, 1)) == 5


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


def test_an_audits_verdict_and_a_score_never_change_each_other():
    evaluation, kept = judged(1), Workspace().reviews
    about = (evaluation.run, "a", evaluation.results[0].key)
    review(evaluation, "q0", score=2 / 3)
    audited(evaluation, 1, lambda *_: 0.0)
    assert said_of(evaluation, "q0").mine == Review(2 / 3, blind_score=0.0)
    kept.change(*about, SetScore(None, blind=True))
    assert said_of(evaluation, "q0").mine == Review(2 / 3)
    kept.undo(*about, in_audit=True)
    for _ in range(2):
        kept.undo(*about)
        assert said_of(evaluation, "q0").mine == Review(blind_score=0.0)
    assert reviewed_figures(evaluation, reviews_of(evaluation)) is None


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_finished_audit_stays_finished_under_another_grader_and_in_a_grown_run(is_recorded):
    def passes(number):
        return number % 2 if number % 3 else None

    evaluation = judged(60, passes)
    sample = [result.key for result in audited(evaluation, 20, lambda *_: 1.0).sample]
    if not is_recorded:  # as format 2 had it
        Workspace().reviews.plan_audit(evaluation.run, "a", AuditPlan(20, 3))
    for other in (judged(60, passes, "fuzzy"), judged(200, passes)):
        audit = audit_of(other, reviews_of(other))
        assert ([result.key for result in audit.sample], audit.open, audit.agreement.reviewed) == (sample, [], 20)
        assert audit.agreement.corrected is None  # the sample says nothing about the questions that it couldn't hold
        assert "Audit of" in html_report(other, reviews_of(other))


@pytest.mark.parametrize("with_plan", [True, False])
def test_an_imported_audit_has_its_result_and_a_second_reviewer_audits_blind(tmp_path, with_plan):
    evaluation, ada = judged(60), tmp_path / "ada"
    theirs = audited(evaluation, 10, lambda number, result: result.f1 if number else 1 - result.f1, ada)
    Workspace(ada).reviewers.rename("Ada")
    lines = as_review_file(Workspace(ada).reviewers.export()).splitlines(keepends=True)
    Workspace().reviewers.receive(read_review_file("ada.jsonl", b"".join(lines if with_plan else lines[:-1])))
    renamed = judged(60, name="renamed")
    (imported,) = audits_of(renamed, reviews_of(renamed, "b"))
    assert (imported.plan.by, imported.plan.seed, imported.agreement.share) == ("Ada", 3 if with_plan else None, 0.9)
    assert imported.agreement.corrected == pytest.approx(theirs.agreement.corrected)
    other_system = judged(60, answer="c", name="other")
    assert audits_of(other_system, reviews_of(other_system, "c")) == []

    begun = audited(evaluation, 10, lambda number, result: None if number else result.f1)
    assert (begun.sample, len(begun.open)) == (theirs.sample, 9)
    assert between_reviewers(audits_of(evaluation, reviews_of(evaluation))) == []
    audited(evaluation, 10, lambda number, result: result.f1 if number != 1 else 1 - result.f1)
    ((first, second, it),) = between_reviewers(audits_of(evaluation, reviews_of(evaluation)))
    assert (first, second, it.reviewed, it.share) == ("you", "Ada", 10, 0.8)
    assert "Between you and Ada, agreement is 0.80" in html_report(evaluation, reviews_of(evaluation))


@pytest.mark.parametrize("with_plan", [True, False])
def test_a_claimed_audit_is_ones_own(tmp_path, with_plan):
    evaluation, ada = judged(60), Workspace(tmp_path / "ada")
    audited(evaluation, 10, lambda number, result: result.f1, ada.home)
    file = ada.reviewers.export()
    Workspace().reviewers.receive(file if with_plan else file._replace(audits=[]))
    Workspace().reviewers.claim(ada.reviews.own_reviewer()[0])
    (audit,) = audits_of(evaluation, reviews_of(evaluation))
    assert (audit.plan.by, len(audit.sample), audit.open) == ("you", 10, [])
