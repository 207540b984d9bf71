"""A table's own verdicts, scores and stated totals are read rightly, or said to be in doubt."""

import pytest

from camebench_core.problems import InputError
from tests.support import wild
from tests.support.builders import benchmark_of, graded, run_of
from tests.support.result_tables import ACCURACY, either, first, rows, warnings
from tests.support.wild import files, listed, mean, outcomes


@either
@pytest.mark.parametrize(
    "more",
    [
        lambda o: {"success": o.right},
        lambda o: {"retrieval_correct": o.found, "hit": o.found},
        lambda o: {"category": o.index % 2, "is_abstention": False},
        lambda o: {"similarity": o.f1, "bleu": o.f1, "bert_f1": 0.9},
        lambda o: {"retrieval": {"score": 1, "f1": 0.5}},
        lambda o: {"num_correct_memories": 1, "conv_idx": o.index % 2},
    ],
)
def test_what_is_no_verdict_is_not_taken_for_one(data, more):
    assert graded(rows(more), data()).grader.kind == "fuzzy"


@either
@pytest.mark.parametrize(
    ("more", "name"),
    [
        (lambda o: {"exact_match": int(o.answer == o.gold)}, "exact_match"),
        (lambda o: {"score": 3 + o.index % 3 if o.right else 1 + o.index % 2}, "score"),
        (lambda o: {"judgement": "ABCD"[o.index % 4]}, "judgement"),
        (lambda o: {"judge": {"choice": "ABCD"[o.index % 4]}}, "judge"),
        (lambda o: {"bucket": "x" if o.right else "y"}, "bucket"),
        (lambda o: {"flag": o.index % 2 == 0}, "flag"),
    ],
)
def test_what_may_be_a_verdict_and_went_unused_is_named(data, more, name):
    evaluation = graded(rows(more), data())
    assert evaluation.grader.kind == "fuzzy"
    assert f"“{name}" in warnings(evaluation.run)


@either
@pytest.mark.parametrize(("right", "wrong"), [("A", "B"), ("gut", "schlecht"), (5, 1)])
def test_a_verdicts_codes_are_learnt_from_the_answers_and_called_a_guess(data, right, wrong):
    evaluation = graded(rows(lambda o: {"grade": right if o.right else wrong}), data())
    assert evaluation.summary.f1 == pytest.approx(ACCURACY)
    assert f"with “{right}” for right, which is a guess" in warnings(evaluation.run)


def test_a_stated_total_without_scores_in_the_rows_is_shown():
    assert "states 0.7 as “accuracy”, but we found no score" in warnings(
        run_of(files({"accuracy": 0.7, "rows": rows()}))
    )


def test_a_flag_under_another_name_is_the_verdict_only_if_it_gives_the_stated_total():
    table = rows(lambda o: {"hit": o.right})
    assert "“hit” could be the verdict" in warnings(run_of(table))
    assert graded(files({"accuracy": ACCURACY, "rows": table})).summary.f1 == pytest.approx(ACCURACY)


def test_an_f1_in_percent_is_a_fraction():
    assert graded(rows(lambda o: {"f1": 100 * o.f1})).summary.f1 == pytest.approx(mean(lambda o: o.f1))


def test_the_precision_and_recall_of_a_retrieval_log_are_no_score():
    with pytest.raises(InputError, match="has no predictions"):
        run_of(
            listed(lambda o: {"question": o.question, "answer": o.gold, "precision": 0.2, "recall": 1}), wild.locomo()
        )


def test_figures_of_retrieval_beside_answers_are_not_taken_for_theirs_in_silence():
    table = rows(lambda o: {"retrieved": o.retrieved, "precision": o.found / 2, "recall": int(o.found)})
    assert graded(table, wild.locomo()).grader.kind == "fuzzy"
    assert "may measure retrieval" in warnings(run_of([row | {"f1": row["recall"] * 0.67} for row in table]))


def test_the_hits_of_a_retrieval_log_are_no_verdicts():
    log = listed(
        lambda o: {"question": o.question, "answer": o.gold, "retrieved": o.retrieved, "score": int(o.found), "f1": 0.4}
    )
    assert graded(log, wild.locomo()).summary.graded == 0


def test_two_verdicts_are_both_named_and_the_stated_total_chooses():
    table = rows(lambda o: {"judge_strict": o.right and o.found, "judge_lenient": o.right})
    run = run_of(table, wild.locomo())
    assert f"“judge_lenient” gives {ACCURACY:.4f}" in warnings(run)
    assert (run.readings[0].unused, run.problems[0].remedy.subject) == (("judge_lenient",), "verdict")
    assert graded(files({"accuracy": ACCURACY, "rows": table}), wild.locomo()).summary.f1 == pytest.approx(ACCURACY)
    assert not run_of(table, wild.locomo(), {"verdict": "judge_lenient"}).problems


def test_verdicts_at_several_depths_are_no_votes():
    assert "“correct@5” gives" in warnings(run_of(rows(lambda o: {"correct@1": o.found, "correct@5": o.right})))


def test_where_answers_are_lists_a_flag_for_full_recall_doesnt_replace_the_f1():
    row = {"id": "hotels", "prediction": "A", "precision": 0.5, "recall": 1, "f1": 0.6, "is_correct_frq": True}
    assert [graded([row], data).summary.f1 for data in (benchmark_of(), None)] == [0.6, 0.6]


@either
@pytest.mark.parametrize(
    "failed",
    [
        {"correct": False, "judge_error": "429"},
        {"correct": False, "judge_reason": "Error code: 429"},
        {"correct": False, "judge_label": "ERROR"},
        {"correct": False, "error": "The judge timed out"},
        {"correct": None, "error": "timed out"},
        {"correct": -1},
        {"correct": False, "skipped": True},
    ],
)
def test_a_judges_error_is_ungraded_even_where_it_was_scored_zero(data, failed):
    table = rows(lambda o: {"correct": o.right, "judge_label": o.label if o is not outcomes()[0] else None})
    table[0] |= failed
    statuses = [result.status for result in graded(table, data()).results]
    assert (statuses.count("ungraded"), statuses.count("error")) == (1, 0)


@pytest.mark.parametrize(("votes", "score"), [([True, None, "ERROR"], 1), ([True, False], 0.5), ([0, 0, 1], 0)])
def test_votes_count_by_majority_of_those_that_were_given(votes, score):
    assert first(run_of(rows(lambda o: {"votes": votes}))).recorded.f1 == score


@either
@pytest.mark.parametrize(
    ("stated", "warning"),
    [
        ({"accuracy": round(ACCURACY, 2)}, ""),
        ({"summary": {"overall": f"{100 * ACCURACY:.1f}%", "temporal": 0.1}}, ""),
        ({"by_category": {"2": {"accuracy": 0.1}}, "f1": 0.3, "recall": 0.9, "total": 36}, ""),
        ({"accuracy": 0.9}, f"states 0.9 as “accuracy”, but its rows give {ACCURACY:.4f} over 36"),
        ({"metrics": {"llm_score": {"mean": 71.2}}}, "states 71.2 as “metrics.llm_score.mean”"),
        ({"accuracy_excl_adversarial": 0.9}, "states 0.9"),
        ({"toy_accuracy": 0.9, "temporal_accuracy": 0.5556}, "states 0.9"),
        ({"correct": 30, "total": 36}, "states 30 as “correct”, but 20 of its 36"),
    ],
)
def test_a_stated_total_that_differs_is_shown_with_ours(data, stated, warning):
    run = run_of(files({**stated, "rows": rows(lambda o: {"correct": o.right, "f1": o.f1})}), data())
    assert warning in warnings(run) if warning else not warnings(run)


def test_a_total_without_one_category_is_explained():
    table = rows(lambda o: {"correct": o.right, "category": o.category})
    kept = [o.right for o in outcomes() if o.category != 3]
    run = run_of(files({"accuracy": sum(kept) / len(kept), "rows": table}), wild.locomo())
    assert "leaves out the open-domain questions" in warnings(run)


def test_a_verdict_in_one_file_leads_a_token_f1_in_another():
    run = run_of(
        files(answers=rows(lambda o: {"f1": o.f1}), judged=rows(lambda o: {"llm_score": o.right})), wild.locomo()
    )
    assert (first(run).recorded.is_verdict, first(run).recorded_overlap) == (True, outcomes()[0].f1)
