"""Small invented files in the shapes of real ones, each with its right figure."""

from functools import cache
from pathlib import Path

import pytest

from camebench_core.export.records import evaluation_record
from camebench_core.formats.loading import open_paths
from camebench_core.runs.notes import notes_in
from tests.support.builders import graded_path

HERE = Path(__file__).parent
LOCOMO, LONGMEMEVAL = "locomo.json", "longmemeval.json"


@cache
def benchmark(name):
    return name and open_paths([HERE / "benchmarks" / name])


def case(name, data=LOCOMO):
    return graded_path(HERE / "runs" / name, benchmark(data))


def table(name):
    return graded_path(HERE / "tables" / name, benchmark("trip"))


def predictions(evaluation):
    return list(evaluation.run.predictions.values())


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize(
    ("name", "data", "correct", "graded", "figure"),
    [
        ("three-judgments.json", LOCOMO, 3, 4, 0.75),
        ("judge-beside-f1.jsonl", LOCOMO, 3, 4, 0.75),
        ("score-and-context.json", LOCOMO, 3, 4, 0.75),
        ("evaluation-yes-no.json", LONGMEMEVAL, 3, 4, 0.75),
        ("judge-result-object.json", LOCOMO, 2, 3, 2 / 3),
        ("judge-label-and-search-context.jsonl", LONGMEMEVAL, 1, 2, 0.5),
        ("context-and-gold-list.json", LOCOMO, 3, 4, 0.75),
        ("wrapped-details.json", LOCOMO, 3, 4, 0.75),
        ("wrapped-groups.json", LOCOMO, 3, 4, 0.75),
        ("rows-listed-twice.json", LOCOMO, 3, 4, 0.75),
        ("predicted-and-score.json", LOCOMO, 3, 4, 0.75),
        ("per-conversation-no-prediction.json", LOCOMO, 3, 4, 0.75),
        ("wrapped-nested-metrics.json", LOCOMO, 0, 4, 0.25),
        ("question-input-partial.json", LOCOMO, 2, 4, 0.625),
        ("short-names.json", LOCOMO, 3, 4, 0.75),
    ],
)
def test_a_judged_file_gives_its_figure_with_no_warning(name, data, correct, graded, figure, with_data):
    evaluation = case(name, data if with_data else None)
    summary = evaluation.summary
    assert (evaluation.grader.kind, summary.correct, summary.graded) == ("recorded", correct, graded)
    assert summary.f1 == pytest.approx(figure)
    assert [problem for problem in evaluation.run.problems if problem.level != "info"] == []


@pytest.mark.parametrize(
    ("name", "data", "found"),
    [
        ("retrieval-only-answer-is-gold.json", LOCOMO, {"all": 2, "some": 1, "none": 2}),
        ("retrieval-only-answer-is-gold.json", None, {"all": 2, "some": 1, "none": 2}),
        ("retrieval-only-ranked-items.jsonl", LONGMEMEVAL, {"all": 1, "some": 0, "none": 1}),
    ],
)
def test_a_retrieval_log_is_scored_by_session_and_its_gold_is_not_graded(name, data, found):
    evaluation = case(name, data)
    assert (evaluation.summary.graded, {each.answer for each in predictions(evaluation)}) == (0, {None})
    recalls = [recall for result in evaluation.results if (recall := result.session_recall) is not None]
    assert {"all": recalls.count(1), "some": sum(0 < each < 1 for each in recalls), "none": recalls.count(0)} == found


def test_a_token_f1_beside_a_verdict_is_a_second_figure():
    overlaps = [each.recorded_overlap for each in predictions(case("judge-beside-f1.jsonl"))]
    assert sum(overlaps) / 4 == pytest.approx(0.25)


def test_votes_are_kept():
    assert {len(each.votes) for each in predictions(case("three-judgments.json"))} == {3}


def test_a_row_without_a_verdict_and_a_judges_error_are_ungraded():
    for name in ("score-and-context.json", "judge-result-object.json"):
        assert [result.status for result in case(name).results].count("ungraded") == 1


@pytest.mark.parametrize(
    ("name", "data"), [("score-and-context.json", LOCOMO), ("judge-label-and-search-context.jsonl", LONGMEMEVAL)]
)
def test_every_row_keeps_its_context(name, data):
    assert all(each.snippets for each in predictions(case(name, data)))


@pytest.mark.parametrize("name", ["context-and-gold-list.json", "two-speakers-memories.json"])
def test_the_failed_questions_reader_saw_the_gold(name):
    assert [result.gold_seen for result in case(name).results if result.failed] == [True]


def test_two_speakers_lists_are_one_list_of_dated_notes():
    (note,) = notes_in(*predictions(case("two-speakers-memories.json"))[0].snippets)
    assert (note.text, note.time.date().isoformat()) == ("Planted a quince by the shed", "2021-04-04")


def test_a_run_of_verdicts_has_no_answers():
    assert {each.answer for each in predictions(case("per-conversation-no-prediction.json"))} == {None}


@pytest.mark.parametrize(
    ("saved", "plain"), [("notes_pandas.csv", "notes.jsonl"), ("json_pairs.csv", "json_pairs.jsonl")]
)
def test_a_list_in_a_cell_reads_like_the_list(saved, plain):
    assert evaluation_record(table(saved))["questions"] == evaluation_record(table(plain))["questions"]


def test_lists_in_cells_give_their_stage_and_recall():
    assert table("notes_pandas.csv").results[0].stage.name == "memory"
    assert table("json_pairs.csv").summary.answer_turn_recall == 0


def test_decimal_commas_are_numbers():
    scores = [[result.f1 for result in table(name).results] for name in ("german_nof1.csv", "good.jsonl")]
    assert scores[0] == scores[1]
    assert scores[0][1:3] == [1, 1]
