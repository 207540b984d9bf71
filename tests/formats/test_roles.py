"""Which field is the question, the prediction or the gold is read rightly, or asked about."""

from functools import partial

import pytest

from camebench_core.cli.grading import reading_lines
from camebench_core.files.sources import SourceFile
from camebench_core.grading.judge.job import prompts_of
from camebench_core.grading.offline import FUZZY, RECORDED, offline_grader, offline_graders
from camebench_core.problems import InputError, Need
from camebench_core.runs.reading import previews
from tests.support import wild
from tests.support.builders import ASKED, benchmark_of, graded, graded_path, jsonl, run_of
from tests.support.result_tables import ACCURACY, FOUND, choices, either, first, rows, warnings
from tests.support.wild import files, listed, outcomes


@pytest.mark.parametrize("name", ["answer", "output", "response", "text", "result"])
def test_a_field_that_equals_the_gold_is_never_the_prediction(name):
    log = listed(lambda o: {"question": o.question, name: o.gold, "retrieved": o.retrieved})
    evaluation = graded(files(log), wild.locomo())
    assert (evaluation.summary.graded, evaluation.summary.answer_turn_recall) == (0, pytest.approx(FOUND))
    both = listed(lambda o: {"question": o.question, name: o.gold, "said": o.answer})
    assert first(run_of(files(both), wild.locomo())).answer == outcomes()[0].answer
    assert run_of(files(both), wild.locomo()).readings[0].roles["prediction"] == ("said",)


def test_a_perfect_plain_run_is_graded_and_doubted():
    evaluation = graded(listed(lambda o: {"question": o.question, "prediction": o.gold}), wild.locomo())
    assert evaluation.summary.f1 == 1
    assert "may be the gold" in warnings(evaluation.run)


def test_one_row_is_read_once_its_prediction_is_named():
    assert first(run_of([{"key": "hotel", "said": "A"}], benchmark_of(), {"prediction": "said"})).answer == "A"


def test_a_question_that_was_cut_short_is_found_if_only_one_starts_so():
    table = [
        {"question": "Which hotels were discussed for...", "output": "A"},
        {"question": "Which hotel", "output": "B"},
    ]
    assert list(run_of(table, benchmark_of()).predictions) == [("traj-0", "hotels")]


@either
def test_rows_that_name_no_question_are_numbered(data):
    evaluation = graded(listed(lambda o: {"gold": o.gold, "pred": o.answer, "correct": o.right}), data())
    assert (evaluation.summary.f1, warnings(evaluation.run)) == (
        ACCURACY,
        "names no questions, so its rows are numbered",
    )


def test_rows_that_are_written_again_are_retries_even_without_the_benchmark():
    retried = rows() + rows(lambda o: {"response": "Later"})[:9]
    answers = [each.answer for each in run_of(retried).predictions.values()]
    assert (len(answers), answers.count("Later")) == (36, 9)


@pytest.mark.parametrize(
    ("role", "one", "other"),
    [
        ("prediction", {"response": "Elm Court Hotel"}, {"output": "Birch Bay Inn"}),
        ("turn_ids", {"turn_ids": ["trip-a-turn-1"]}, {"retrieved_turn_ids": ["trip-a-turn-2"]}),
        ("question_id", {"question_id": "hotel"}, {"id": "price"}),
    ],
)
def test_two_of_our_own_names_for_a_role_are_offered_unless_they_agree_or_one_is_empty(role, one, other):
    base = {"question_id": "hotel"} | ({} if role == "prediction" else {"prediction": "Elm Court Hotel"})
    ((name, value),), (rival,) = one.items(), other
    assert choices([base | one | other], benchmark_of()).keys() == {f"{role}={name}", f"{role}={rival}"}
    alone = run_of([base | one], benchmark_of()).predictions
    assert run_of([base | one | other], benchmark_of(), {role: name}).predictions == alone
    for both in ({name: value, rival: value}, {name: value, rival: type(value)()}, {name: type(value)(), rival: value}):
        assert run_of([base | both], benchmark_of()).predictions == alone


def test_a_second_prediction_that_is_nearly_always_right_is_offered_too():
    table = rows(lambda o: {"gold": None, "output": o.gold})
    table[0]["output"] = "A kite"
    assert choices(table, wild.locomo()).keys() == {"prediction=response", "prediction=output"}


def test_two_golds_are_offered_unless_the_benchmark_gives_the_gold():
    table = rows(lambda o: {"reference": "A kite"})
    assert choices(table).keys() == {"gold=gold", "gold=reference"}
    assert len(run_of(table, wild.locomo()).predictions) == len(table)


def test_two_predictions_beside_a_recorded_score_leave_the_score_as_it_is():
    evaluation = graded(rows(lambda o: {"output": "A kite", "correct": o.right}), wild.locomo())
    assert evaluation.summary.f1 == ACCURACY
    assert "“response” and “output” hold different answers" in warnings(evaluation.run)


def test_neither_of_two_predictions_is_graded_anew_until_one_is_named():
    table = rows(lambda o: {"output": "A kite", "correct": o.right})
    run = run_of(table, wild.locomo())
    assert offline_graders(run) == [RECORDED]
    for grade_anew in (partial(offline_grader, "fuzzy"), prompts_of):
        with pytest.raises(InputError, match="“response” and “output” hold different answers"):
            grade_anew(run)
    assert offline_graders(run_of(table, wild.locomo(), {"prediction": "output"})) == [RECORDED, FUZZY]


def test_of_two_predictions_the_one_with_our_own_name_is_taken_and_otherwise_both_are_offered():
    assert first(run_of(rows(lambda o: {"final_answer": "A kite"}), wild.locomo())).answer == outcomes()[0].answer
    table = listed(lambda o: {"question": o.question, "reply": o.answer, "final_answer": "A kite"})
    assert choices(table, wild.locomo()).keys() == {"prediction=reply", "prediction=final_answer"}


@pytest.mark.parametrize(
    "more",
    [
        lambda o: {"answer": "\n".join(f"Orla: {note}" for note in o.notes)},
        lambda o: {"answer": o.notes[0], "retrieved": o.memories},
    ],
)
def test_retrieved_text_under_answer_is_no_prediction(more):
    evaluation = graded(listed(lambda o: {"question": o.question, "expected": o.gold} | more(o)), wild.locomo())
    assert (evaluation.summary.graded, bool(first(evaluation.run).snippets)) == (0, True)


def test_each_file_has_its_own_mapping():
    both = files(a=listed(lambda o: {"x": o.question, "y": "one"}), b=listed(lambda o: {"x": o.question, "y": "two"}))
    run = run_of(both, wild.locomo(), {"question": "x", "a.json:prediction": "y", "out/b.json:memory_snippets": "y"})
    assert (first(run).answer, first(run).snippets) == ("one", ("two",))
    with pytest.raises(InputError, match=r"No table of this run is named c\.json"):
        run_of(both, wild.locomo(), {"c.json:prediction": "y"})


def test_one_field_in_two_roles_is_noticed():
    run = run_of(rows(), wild.locomo(), {"prediction": "response", "gold": "response"})
    assert "“response” is named both as the prediction and as the gold" in warnings(run)


def test_a_preview_shows_the_roles_that_the_benchmark_decides():
    log = [SourceFile.of("log.jsonl", jsonl(listed(lambda o: {"question": o.question, "answer": o.gold})))]
    alone, joined = (previews(log, {}, benchmark)[0] for benchmark in (None, wild.locomo()))
    assert (alone.reading.roles["prediction"], joined.reading.roles["gold"]) == (("answer",), ("answer",))
    assert (joined.columns, joined.rows[0]["answer"]) == (["question", "answer"], outcomes()[0].gold)


def test_files_that_were_read_alike_share_a_line():
    run = run_of(files(a=rows()[:9], b=rows()[9:]), wild.locomo())
    assert reading_lines(run) == [
        "Read out/a.json and 1 more: question from “question”, prediction from “response”, gold from “gold”, "
        "type from “category”"
    ]


def test_the_question_ids_of_a_run_that_stands_alone_are_those_of_the_first_release():
    row = {
        "question": "When?",
        "query_id": "7",
        "gold": "May",
        "response": "June",
        "question_type": "multi_hop",
        "category": 1,
    }
    assert [key.id for key in run_of([row]).predictions] == ["q-f9eba5d7"]


def test_a_fault_names_its_remedy():
    with pytest.raises(InputError) as refusal:
        run_of(listed(lambda o: {"question": o.question, "answer": o.gold}), wild.locomo())
    assert refusal.value.problem.remedy.need is Need.NAME_A_FIELD


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize(
    ("name", "correct", "count"),
    [
        ("ironmem_conv26", 87, 152),
        ("mem0_conv42", 89, 199),
        ("full_context/gpt-4.1-mini-cot", 1427, 1540),
        ("full_context/gpt-4.1-mini-memos", 1264, 1540),
        ("full_context/gpt-4o-mini-cot", 1231, 1540),
        ("full_context/gpt-4o-mini-memos", 1145, 1540),
    ],
)
def test_real_runs_give_their_figures(samples, locomo, name, correct, count, with_data):
    evaluation = graded_path(samples / f"locomo/runs/{name}.json", locomo if with_data else None)
    assert (evaluation.summary.correct, evaluation.summary.graded, warnings(evaluation.run)) == (correct, count, "")
    if name == "mem0_conv42":
        assert sum(result.failed and result.prediction.saw_nothing for result in evaluation.results) == 22


@pytest.mark.parametrize("message", ["{}", "KeyError: '{}'"])
def test_an_error_that_quotes_the_question_stays_an_error(message):
    failed = [{"question_id": name, "error": message.format(text)} for name, _, text, *_ in ASKED[1:]]
    summary = graded([{"question_id": "hotel", "prediction": "Elm Court Hotel"}, *failed], benchmark_of()).summary
    assert (summary.graded, summary.f1) == (4, 0.25)


def test_a_failure_with_nothing_but_its_id_is_a_row():
    given = [{"id": "hotel", "prediction": "Elm Court Hotel"}, {"id": "price", "error": "Timeout"}]
    assert graded(given, benchmark_of()).summary.f1 == 0.5
