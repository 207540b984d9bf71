"""A review follows its question and answer, and nothing overwrites or hides it."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from camebench_core.export.study.page import html_report
from camebench_core.model import Benchmark
from camebench_core.reviews.facets import reviewed_losses, select
from camebench_core.reviews.review import Review, reviewed_figures, without_doubted
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.runs import RunInfo
from tests.release.test_released_links import restore
from tests.support.builders import ASKED, benchmark_of, graded, harness_files, jsonl, trajectory_files
from tests.support.reviewing import key_of, review, reviews_of, said_of
from tests.support.studies import unpacked

ROWS = [{"id": "hotel", "prediction": "Birch Bay Inn"}, {"id": "price", "prediction": "1250"}]
ASKS = ASKED[0][2]


def test_reviews_undo_one_at_a_time_and_stand_beside_the_grade():
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", score=0.5, cause="other_slot")
    for _ in range(2):  # the second changes nothing, so it is no step
        review(evaluation, "hotel", score=1.0)
    assert (reviewed_figures(evaluation, reviews_of(evaluation)).f1, evaluation.summary.f1) == (1, 0.5)
    Workspace().reviews.undo(evaluation.run, "a", key_of(evaluation, "hotel"))
    assert [
        (loss.value, loss.lost) for loss in reviewed_losses(evaluation.results, "cause", reviews_of(evaluation))
    ] == [("other_slot", 0.25)]
    Workspace().reviews.undo(evaluation.run, "a", key_of(evaluation, "hotel"))
    assert reviewed_figures(evaluation, reviews_of(evaluation)) is None


def test_a_score_and_a_cause_can_be_emptied_again():
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", score=0.0, cause="other_slot", note="kept")
    review(evaluation, "hotel", score=None, cause="")
    assert said_of(evaluation, "hotel").mine == Review(note="kept")


@pytest.mark.parametrize(
    "files",
    [
        [{"id": "hotel", "question": ASKS, "gold": "Elm Court Hotel", "prediction": "X"}],
        [{"id": "hotel", "gold": "elm court hotel.", "prediction": "X"}],
        [{"question": ASKS, "gold": "Elm Court Hotel", "prediction": "X"}],
        harness_files({"hotel": ("X", 0, [1])}, dataset="travel_planning"),
    ],
)
def test_a_review_outlasts_the_runs_join_with_its_benchmark_and_its_parting(files):
    alone, joined = graded(files), graded(files, benchmark_of())
    review(alone, alone.results[0].key.id, note="first")
    assert said_of(joined, "hotel").mine.note == "first"
    review(joined, "hotel", score=1.0)
    assert said_of(alone, alone.results[0].key.id).mine == Review(1.0, note="first")
    assert len(reviews_of(joined).questions) == 1


def test_reviews_follow_a_file_that_grows_and_one_of_a_changed_answer_says_so():
    before = graded(ROWS, benchmark_of())
    review(before, "hotel", score=1.0, note="as good")
    review(before, "price", tags=("digits",))
    after = graded([{"id": "hotel", "prediction": "Other"}, ROWS[1], {"id": "plan", "prediction": "X"}], benchmark_of())
    changed = said_of(after, "hotel", "grown")
    assert (changed.counted, [(each.answer, each.review.note) for each in changed.earlier]) == (
        Review(),
        [("Birch Bay Inn", "as good")],
    )
    assert said_of(after, "price", "grown").mine.tags == ("digits",)


def test_another_run_shares_only_the_review_of_the_same_answer_and_every_doubt():
    first = graded(ROWS, benchmark_of())
    second = graded({"other.jsonl": jsonl([{"id": "hotel", "prediction": "Elm Court Hotel"}, ROWS[1]])}, benchmark_of())
    review(first, "hotel", score=1.0, gold_looks_wrong=True)
    review(first, "price", score=0.0)
    said = said_of(second, "hotel", "b")
    assert (said.counted, said.earlier, said.is_reviewed) == (Review(gold_looks_wrong=True), (), False)
    assert said_of(second, "price", "b").mine.score == 0
    assert Workspace().reviews.doubts().within(benchmark_of()) == {key_of(first, "hotel")}
    assert (first.summary.f1, without_doubted(first, reviews_of(first)).f1) == (0.5, 1)

    review(second, "hotel", "b", note="no reason for the doubt")
    assert [saved.run_id for saved in said_of(second, "hotel", "b").doubts] == ["a"]
    review(second, "hotel", "b", gold_looks_wrong=False)
    assert said_of(first, "hotel").counted == Review(1.0)
    Workspace().reviews.undo(second.run, "b", key_of(second, "hotel"))
    assert said_of(first, "hotel").counted == Review(1.0, gold_looks_wrong=True)


def test_a_question_with_the_same_id_and_words_in_other_data_is_another_question():
    review(graded(ROWS, benchmark_of()), "hotel", score=1.0, gold_looks_wrong=True)
    other = benchmark_of(trajectory_files(prefix="trip-b"))
    assert not reviews_of(graded(ROWS, other), "b").questions
    assert not Workspace().reviews.doubts().within(other)


def test_bare_ids_of_two_trajectories_are_two_questions():
    rows = [{"trajectory": name, "id": "q1", "prediction": "yes", "llm_score": 1} for name in ("t1", "t2")]
    evaluation = graded(rows)
    review(evaluation, "q1", gold_looks_wrong=True)
    assert list(reviews_of(evaluation).questions) == [evaluation.results[0].key]


def test_a_review_of_a_question_that_left_the_run_is_still_listed():
    rows = [{"id": name, "question": f"{name}?", "gold": "a", "prediction": "b"} for name in ("one", "two")]
    review(graded(rows), "two", note="where am I")
    assert [saved.review.note for saved in reviews_of(graded(rows[:1]), "shrunk").unmatched] == ["where am I"]


def test_two_tabs_changes_to_one_review_both_stay():
    evaluation, stale = graded(ROWS, benchmark_of()), Workspace().reviews
    stale.of(evaluation.run, "a")
    review(evaluation, "hotel", note="from the second tab")
    stale.change(evaluation.run, "a", key_of(evaluation, "hotel"), lambda now: replace(now, score=1.0))
    assert said_of(evaluation, "hotel").mine == Review(1.0, note="from the second tab")


def test_a_corrected_cause_and_a_tag_filter_and_group_alike():
    evaluation = graded(ROWS, benchmark_of())
    diagnosed = evaluation.results[0].causes[0].kind
    review(evaluation, "hotel", cause="other_side", tags=("vague",))
    review(evaluation, "price", score=0.5, tags=("vague", "unit"))
    reviews = reviews_of(evaluation)

    def listed(**chosen):
        return [each.key.id for each in select(evaluation, chosen, reviews=reviews)]

    assert (listed(cause=["other_side"]), listed(cause=[diagnosed])) == (["hotel"], [])
    assert listed(tag=["vague"]) == ["hotel", "price"]
    assert [(loss.value, loss.failures, loss.lost) for loss in reviewed_losses(evaluation.results, "tag", reviews)] == [
        ("vague", 2, 0.75),
        ("unit", 1, 0.25),
    ]
    by_cause = {loss.value: loss.lost for loss in reviewed_losses(evaluation.results, "cause", reviews)}
    assert by_cause == {"other_side": 0.5, "unexplained": 0.25}


def test_the_report_holds_the_review_of_a_question_graded_correct():
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "price", gold_looks_wrong=True, note="<b>without tax</b>")
    assert "<b>without tax" in unpacked(html_report(evaluation, reviews_of(evaluation)))


def keep(run_id, rows):
    Workspace().runs.keep(RunInfo(run_id, run_id), [("run.jsonl", jsonl(rows))])


def delete(run_id, benchmark):
    workspace = Workspace()
    RunCatalog(workspace).delete_with_reviews(run_id, replace(benchmark, listed_as="data"))
    return [saved.review for saved in Workspace().reviews.current()]


def test_a_review_lives_while_any_run_holds_its_answer_and_a_doubt_for_good():
    benchmark = benchmark_of()
    first = graded([*ROWS, {"id": "plan", "prediction": "X"}], benchmark)
    finished = [*ROWS, {"id": "plan", "prediction": "Y"}]
    keep("a", [*ROWS, {"id": "plan", "prediction": "X"}])
    keep("finished", finished)
    keep("other", [{"id": "price", "prediction": "7"}])
    review(first, "hotel", score=1.0, gold_looks_wrong=True, note="two hotels")
    review(first, "price", score=0.0)
    review(first, "plan", score=0.5)
    assert delete("a", benchmark) == [Review(1.0, "", True, "two hotels"), Review(0.0)]
    assert said_of(graded(finished, benchmark), "price", "finished").mine.score == 0
    assert delete("finished", benchmark) == [Review(None, "", True, "two hotels")]


def test_a_review_stays_if_a_run_that_cannot_be_opened_now_may_hold_its_answer():
    alone = [{"id": "hotel", "question": ASKS, "gold": "Elm Court Hotel", "prediction": "X"}]
    keep("a", alone)
    Workspace().runs.keep(RunInfo("b", "b", waits_for="its data"), [("run.jsonl", jsonl(ROWS))])
    review(graded(alone), "hotel", score=1.0)
    assert delete("a", Benchmark("none", "", {})) == [Review(1.0)]


def test_a_doubt_from_the_first_release_shows_without_its_run_being_chosen(home):
    restore(home)
    workspace = Workspace()
    benchmark = BenchmarkCatalog(workspace).get("0f683ee6a254")
    RunCatalog(workspace).update_reviews(benchmark)
    assert [key.id for key in Workspace().reviews.doubts().within(benchmark)] == ["price"]


def test_every_review_of_a_run_that_the_first_release_kept_is_recognised(home):
    restore(home)
    workspace = Workspace()
    catalog, data, runs = (
        RunCatalog(workspace),
        BenchmarkCatalog(workspace),
        workspace.runs.listed(),
    )
    for info in (each for each in runs if each.benchmark_id != "41c0566f1e95"):  # that data was only named at the start
        catalog.update_reviews(data.get(info.benchmark_id or "demo"), info.id)
    of_kept = [saved for saved in workspace.reviews.current() if saved.run_id in {info.id for info in runs}]
    assert (len(of_kept), [saved.review.note for saved in of_kept if not saved.subject]) == (15, [])


def test_a_review_that_the_first_release_lost_at_the_join_comes_back(home):
    rows = [{"id": "hotel", "question": ASKS, "gold": "elm court hotel.", "prediction": "X"}]
    workspace, benchmark = Workspace(), benchmark_of()
    workspace.runs.keep(RunInfo("a", "run"), [("run.jsonl", jsonl(rows))])
    review(graded(rows), "hotel", note="made alone")
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection, connection:
        connection.execute("UPDATE reviews SET subject = NULL, answer = ''")
    joined = graded(rows, benchmark)
    assert len(reviews_of(joined).unmatched) == 1
    RunCatalog(workspace).update_reviews(replace(benchmark, listed_as="data"), "a")
    assert (said_of(joined, "hotel").mine.note, reviews_of(joined).unmatched) == ("made alone", ())


def test_undoing_a_first_step_uncovers_the_review_that_another_run_shares_and_is_no_step_itself():
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", score=1.0)
    review(evaluation, "hotel", "b", score=0.5)
    Workspace().reviews.undo(evaluation.run, "b", key_of(evaluation, "hotel"))
    assert said_of(evaluation, "hotel", "b").counted.score == 1
    Workspace().reviews.undo(evaluation.run, "a", key_of(evaluation, "hotel"))
    assert said_of(evaluation, "hotel", "b").own is None


def test_a_change_that_was_rolled_back_is_not_shown_in_place_of_a_later_one():
    evaluation, workspace = graded(ROWS, benchmark_of()), Workspace()
    review(evaluation, "hotel", note="first")
    with suppress(KeyboardInterrupt), workspace.database.transaction():
        workspace.reviews.change(evaluation.run, "a", key_of(evaluation, "hotel"), lambda _: Review(note="lost"))
        assert [saved.review.note for saved in workspace.reviews.current()] == ["lost"]
        raise KeyboardInterrupt
    review(evaluation, "hotel", note="later")
    assert [saved.review.note for saved in workspace.reviews.current()] == ["later"]
