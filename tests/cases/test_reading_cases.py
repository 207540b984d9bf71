"""Files that can be misread, and the logs of tools with a fixed schema."""

import json
from pathlib import Path

import pytest

from camebench_core.problems import InputError
from tests.support.builders import benchmark_of, graded, graded_path, jsonl, run_of
from tests.support.result_tables import choices, first

HERE = Path(__file__).parent


def file(name):
    return {name: (HERE / name).read_bytes()}


@pytest.mark.parametrize(
    ("name", "figure", "measure"),
    [
        ("readings/inspect-zip.eval", 0.5, "accuracy"),
        ("readings/inspect-all-correct.json", 1, "accuracy"),
        ("readings/lmeval-gold-as-answer.jsonl", 0, "exact match"),
        ("readings/lmeval-prompt-as-answer.jsonl", 1, "exact match"),
        ("readings/lmeval-no-answer-found.jsonl", 0.5, "exact match"),
        ("readings/percent-judge-and-side-flag.json", 0.7, "judge score"),
        ("readings/two-verdicts-judge-all-false.json", 0, "accuracy"),
        ("readings/repeated-trials.json", 0.5, "accuracy"),
        ("readings/sample-id-is-the-question.json", 0.5, "accuracy"),
        ("inspect/epochs.eval", 0.5, "accuracy"),
        ("inspect/judged.json", 0.5, "accuracy"),
    ],
)
def test_a_file_gives_its_figure_under_its_name(name, figure, measure):
    for evaluation in (graded_path(HERE / name), graded(file(name))):
        assert (evaluation.summary.f1, evaluation.measure) == (pytest.approx(figure), measure)


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("readings/rubric-part-as-score.json", {"verdict=score": 0.6, "verdict=accuracy": 0.45}),
        ("readings/several-systems-own-rows.json", {"only=Ours": 1, "only=Baseline": 1 / 3}),
        ("readings/retrieval-by-mode.json", {"only=fast": 1, "only=hybrid": 2 / 3, "only=thinking": 1 / 3}),
        ("inspect/two-scorers.eval", {"verdict=scores.includes.value": 2 / 3, "verdict=scores.match.value": 1 / 3}),
    ],
)
def test_a_file_with_several_readings_is_asked_about(name, offered):
    assert choices(file(name)) == pytest.approx(offered)


def test_a_file_of_retrieval_scores_gets_advice_that_works(camebench):
    path = HERE / "readings/retrieval-hits-only.json"
    said = camebench("score", path, status=1).stderr
    assert ("only scores of retrieval" in said, '--field "verdict=hit"' in said) == (True, True)
    assert camebench("score", path, "--field", "verdict=hit", "--json")["summary"]["f1"] == 0.75


def test_inspects_epochs_are_repeats_in_a_table(camebench):
    (row,) = camebench("table", HERE / "inspect/epochs.eval", "--json")["rows"]
    assert (row["f1"], row["runs"]) == (0.5, 2)


def test_a_damaged_inspect_log_is_called_damaged():
    with pytest.raises(InputError, match="damaged or cut-off zip"):
        run_of({"log.eval": (HERE / "inspect/epochs.eval").read_bytes()[:900]})


def test_lm_evals_filters_that_differ_are_offered():
    rows = [json.loads(line) for line in (HERE / "readings/lmeval-gold-as-answer.jsonl").read_text().splitlines()]
    assert choices([rows[0], rows[1] | {"exact_match": 1}]) == {"only=strict-match": 0, "only=flexible-extract": 1}


def promptfoo_result(provider, question, success):
    reason = "All assertions passed" if success else "Expected output to contain the gold"
    return {
        "provider": {"id": provider, "label": ""},
        "promptIdx": 0,
        "vars": {"question": question},
        "response": {"output": f"{provider} says so"},
        "success": success,
        "score": 1 if success else 0.5,
        "gradingResult": {"pass": success, "reason": reason},
        **({} if success else {"error": reason, "failureReason": 1}),
    }


def test_promptfoos_providers_are_systems_its_repeats_trials_and_a_failed_assertion_no_error():
    passes = {"a": [True, True, True, False], "b": [False, False, True, False]}
    results = [
        promptfoo_result(name, f"Who is {at // 2}?", ok) for name in passes for at, ok in enumerate(passes[name])
    ]
    document = {"out.json": json.dumps({"evalId": "e", "results": {"version": 3, "results": results}}).encode()}
    assert choices(document) == choices(results) == {"only=a": 0.75, "only=b": 0.25}
    assert not first(run_of(document, None, {"only": "b"})).error


def test_what_our_own_rows_record_beside_their_results_gets_no_other_role():
    more = {"ingestion_seconds": 2.5, "prompt_tokens": 90, "cut_turn_ids": ["trip-a-turn-2"], "origin": {"data": "f3"}}
    row = {"trajectory": "traj-0", "question_id": "hotel", "prediction": "A", "memory_store": [{"text": "An inn."}]}
    run = run_of({"run.jsonl": jsonl([row | more | {"settings": {"judge_correct": True}}])}, benchmark_of())
    assert list(run.readings[0].roles) == ["question_id", "trajectory", "prediction"]
    assert (first(run).ingestion_seconds, first(run).prompt_tokens, first(run).cut_turn_ids) == (
        2.5,
        90,
        ("trip-a-turn-2",),
    )
    assert json.loads(*run.store) == {"trajectory": "traj-0", "text": "An inn."}


def test_a_title_in_brackets_above_a_header_is_no_broken_json():
    table = b"[draft] run 3\nquestion_id,prediction\nhotel,Elm Court Hotel\n"
    assert graded({"run.csv": table}, benchmark_of()).summary.f1 == 1
