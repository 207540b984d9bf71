"""A table's own verdicts, scores and stated totals are read rightly, or asked about."""

import pytest

from camebench_core.problems import InputError
from tests.support import wild
from tests.support.builders import benchmark_of, graded, run_of
from tests.support.result_tables import ACCURACY, FOUND, choices, either, first, rows, warnings
from tests.support.wild import files, listed, mean, outcomes


@either
@pytest.mark.parametrize(
    "more",
    [
        lambda o: {"success": True, "cached": o.index % 2 == 0},
        lambda o: {"retrieval_correct": o.found, "hit": o.found},
        lambda o: {"category": o.index % 2, "is_abstention": False},
        lambda o: {"confidence": o.f1, "flag": o.index % 2 == 0},
        lambda o: {"retrieval": {"score": 1, "f1": 0.5}},
        lambda o: {"num_correct_memories": 1, "conv_idx": o.index % 2},
    ],
)
def test_what_is_no_verdict_is_not_taken_for_one(data, more):
    assert graded(rows(more), data()).grader.kind == "fuzzy"


@either
@pytest.mark.parametrize(
    ("more", "option", "figure"),
    [
        (lambda o: {"exact_match": int(o.answer == o.gold)}, "exact_match", mean(lambda o: o.answer == o.gold)),
        (lambda o: {"bleu": o.f1}, "bleu", mean(lambda o: o.f1)),
        (
            lambda o: {"score": 5 if o.right else 1 + o.index % 2},
            "score",
            mean(lambda o: (5 if o.right else 1 + o.index % 2) / 5),
        ),
        (lambda o: {"judge": {"choice": "ABCD"[o.index % 4]}, "judgement": "ABCD"[o.index % 4]}, "judgement:B", 0.25),
        (lambda o: {"bucket": "x" if o.right else "y"}, "bucket:x", ACCURACY),
        (lambda o: {"success": o.right}, "success", ACCURACY),
        (lambda o: {"entity_correct": True} if o.index < 3 else {}, "entity_correct", 1),
    ],
)
def test_what_may_be_the_score_is_asked_about(data, more, option, figure):
    assert choices(rows(more), data())[f"verdict={option}"] == pytest.approx(figure)


@either
@pytest.mark.parametrize(
    "more",
    [
        lambda o: {"grade": "A" if o.right else "B"},
        lambda o: {"grade": "gut" if o.right else "schlecht"},
        lambda o: {"not_correct": not o.right},
        lambda o: {"judge_hallucination": int(not o.right)},
        lambda o: {"judge_mismatch": "no" if o.right else "yes"},
        lambda o: {"judge_objects": not o.right},
    ],
)
def test_a_verdicts_direction_agrees_with_the_answers(data, more):
    assert graded(rows(more), data()).summary.f1 == pytest.approx(ACCURACY)


def test_a_direction_that_the_answers_dont_show_or_that_they_contradict_is_asked_for():
    both = pytest.approx({"verdict=judge_mismatch:true": 1 - ACCURACY, "verdict=judge_mismatch:false": ACCURACY})
    unanswered = listed(lambda o: {"question": o.question, "judge_mismatch": not o.right})
    assert choices(unanswered) == choices(unanswered, None, {"verdict": "judge_mismatch"}) == both
    assert choices(rows(lambda o: {"correct": not o.right}))["verdict=correct:false"] == pytest.approx(ACCURACY)


def test_our_own_figure_is_not_passed_off_as_the_one_that_a_file_states():
    assert list(choices(files({"accuracy": 0.7, "rows": rows()}))) == ["verdict= f1="]
    judged = listed(lambda o: {"question": o.question, "correct": o.right})
    run = files(answers={"accuracy": ACCURACY, "rows": rows()}, judged=judged)
    assert graded(run, wild.locomo()).summary.f1 == pytest.approx(ACCURACY)


def test_a_flag_under_another_name_is_the_verdict_only_if_it_gives_the_stated_total():
    table = rows(lambda o: {"hit": o.right})
    assert graded(table).grader.kind == "fuzzy"
    assert graded(files({"accuracy": ACCURACY, "rows": table})).summary.f1 == pytest.approx(ACCURACY)


def test_an_f1_in_percent_is_a_fraction():
    assert graded(rows(lambda o: {"f1": 100 * o.f1})).summary.f1 == pytest.approx(mean(lambda o: o.f1))


def test_the_precision_and_recall_of_a_retrieval_log_are_no_score():
    with pytest.raises(InputError, match="holds only scores of retrieval"):
        run_of(
            listed(lambda o: {"question": o.question, "answer": o.gold, "precision": 0.2, "recall": 1}), wild.locomo()
        )


def test_figures_of_retrieval_beside_answers_are_not_taken_for_theirs_in_silence():
    table = rows(lambda o: {"retrieved": o.retrieved, "precision": o.found / 2, "recall": int(o.found)})
    assert graded(table, wild.locomo()).grader.kind == "fuzzy"
    assert list(choices([row | {"f1": row["recall"] * 0.67} for row in table])) == ["f1=f1", "verdict= f1="]


def test_the_hits_of_a_retrieval_log_are_no_verdicts():
    log = listed(
        lambda o: {"question": o.question, "answer": o.gold, "retrieved": o.retrieved, "score": int(o.found), "f1": 0.4}
    )
    assert graded(log, wild.locomo()).summary.graded == 0


def test_two_verdicts_are_both_offered_unless_the_stated_total_chooses():
    table = rows(lambda o: {"judge_strict": o.right and o.found, "judge_lenient": o.right})
    assert choices(table) == pytest.approx(
        {"verdict=judge_strict": mean(lambda o: o.right and o.found), "verdict=judge_lenient": ACCURACY}
    )
    assert graded(files({"accuracy": ACCURACY, "rows": table}), wild.locomo()).summary.f1 == pytest.approx(ACCURACY)
    assert not run_of(table, wild.locomo(), {"verdict": "judge_lenient"}).problems


def test_verdicts_at_several_depths_are_no_votes():
    assert choices(rows(lambda o: {"correct@1": o.found, "correct@5": o.right}))["verdict=correct@1"] == FOUND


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
        ({"accuracy": 0.9, "temporal_accuracy": 0.5556}, "states 0.9"),
        ({"correct": 30, "total": 36}, "states 30 as “correct”"),
    ],
)
def test_a_stated_total_that_differs_is_asked_about(data, stated, warning):
    document = files({**stated, "rows": rows(lambda o: {"correct": o.right, "f1": o.f1})})
    if warning:
        assert choices(document, data())["verdict=correct"] == pytest.approx(ACCURACY)
    run = run_of(document, data(), {"verdict": "correct"} if warning else {})
    assert warning in warnings(run) if warning else not warnings(run)


def test_rows_are_counted_as_their_files_total_counts_them_unless_the_verdict_is_named():
    table = rows(lambda o: {"correct": o.right, "category": 5 if o.index < 4 else 2})
    kept = [o.right for o in outcomes() if o.index >= 4]
    document = files({"accuracy": sum(kept) / len(kept), "rows": table})
    evaluation = graded(document)
    assert (evaluation.summary.f1, evaluation.summary.graded) == (pytest.approx(sum(kept) / len(kept)), len(kept))
    assert "leaves out the adversarial questions" in warnings(evaluation.run)
    assert all(each.recorded for each in run_of(document, None, {"verdict": "correct"}).predictions.values())


def test_the_files_of_one_run_are_read_alike():
    """On its own, the second file's two fields agree, and the first one's disagree."""
    table = rows(lambda o: {"judge_a": o.right, "judge_b": o.right and o.index > 1})
    parts = files(one=table[:4], two=table[4:12])
    assert choices(parts, wild.locomo()).keys() == {"verdict=judge_a", "verdict=judge_b"}
    assert {each.roles["verdict"] for each in run_of(parts, wild.locomo(), {"verdict": "judge_b"}).readings} == {
        ("judge_b",)
    }


def test_a_verdict_in_one_file_leads_a_token_f1_in_another():
    run = run_of(
        files(answers=rows(lambda o: {"f1": o.f1}), judged=rows(lambda o: {"llm_score": o.right})), wild.locomo()
    )
    assert (first(run).recorded.is_verdict, first(run).recorded_overlap) == (True, outcomes()[0].f1)
