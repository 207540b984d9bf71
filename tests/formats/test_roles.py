"""Where a table could be misread, it is read rightly or says what is in doubt."""

import json

import pytest

from camebench_core.cli.grading import reading_lines
from camebench_core.files.sources import SourceFile
from camebench_core.problems import InputError, Need
from camebench_core.results.retrieval import session_recall, session_retrieval_of
from camebench_core.runs.reading import previews
from tests.support import wild
from tests.support.builders import ASKED, benchmark_of, graded, graded_path, ids, jsonl, run_of, write
from tests.support.wild import files, grouped, listed, mean, outcomes

ACCURACY, FOUND = mean(lambda o: o.right), mean(lambda o: o.found)
either = pytest.mark.parametrize("data", [wild.locomo, lambda: None], ids=["with the benchmark", "alone"])


def rows(more=lambda o: {}):
    return listed(lambda o: {"question": o.question, "gold": o.gold, "response": o.answer, "category": 2} | more(o))


def first(run):
    return next(iter(run.predictions.values()))


def warnings(run):
    return "\n".join(problem.message for problem in run.problems if problem.level == "warning")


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


def test_rows_may_be_bare_lists():
    table = {"results": listed(lambda o: [o.question, o.gold, o.answer, int(o.right)])}
    assert graded(files(table), wild.locomo()).summary.f1 == pytest.approx(ACCURACY)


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


def test_repeats_that_only_the_benchmark_could_tell_apart_are_reported():
    assert "36 rows repeat a question's text" in warnings(run_of(rows() * 2))


def test_two_predictions_are_both_named():
    run = run_of(rows(lambda o: {"final_answer": o.answer[-14:]}), wild.locomo())
    assert "took “response” for the prediction, but “final_answer” could be it too" in warnings(run)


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


@either
def test_gold_evidence_is_not_retrieval(data):
    table = rows(lambda o: {"evidence": [o.turn], "gold_ids": [o.turn], "evidence_texts": [f"Orla: I got a {o.gold}."]})
    assert (first(run_of(table, data())).turn_ids, first(run_of(table, data())).snippets) == (None, ())


def test_an_unnamed_copy_of_the_evidence_is_not_retrieval():
    assert first(run_of(rows(lambda o: {"dia_ids": [o.turn]}), wild.locomo())).turn_ids is None


@either
@pytest.mark.parametrize(
    "retrieved",
    [
        lambda o: {"m_prediction_context": o.retrieved},
        lambda o: {"retrieved_dia_ids": " ".join(o.retrieved)},
        lambda o: {"retrieved_evidence": [f"{o.conversation}/{turn}" for turn in o.retrieved]},
        lambda o: {"hits": [{"text": "A remark.", "metadata": {"dia_id": turn}, "id": "f3"} for turn in o.retrieved]},
        lambda o: {"retrieved": {turn: 1 / rank for rank, turn in enumerate(o.retrieved, 1)}},
    ],
)
def test_turn_ids_are_known_by_their_values(data, retrieved):
    evaluation = graded(rows(lambda o: {"evidence": [o.turn]} | retrieved(o)), data())
    assert evaluation.summary.answer_turn_recall == pytest.approx(FOUND)


def test_ids_of_a_systems_own_are_named_and_not_scored():
    run = run_of(rows(lambda o: {"retrieved_ids": ["mem-1", "mem-2"]}), wild.locomo())
    assert (first(run).turn_ids, first(run).sessions) == (None, None)
    assert "“retrieved_ids” names no turn and no session" in warnings(run)


@either
@pytest.mark.parametrize("spelling", ["session_{}", "conv-7_session_{}", "D{}", "{}"])
def test_locomos_sessions_in_any_spelling(data, spelling):
    def sessions(o):
        return {"evidence": [o.turn], "retrieved_sessions": [spelling.format(turn[1]) for turn in o.retrieved]}

    assert session_retrieval_of(graded(rows(sessions), data())).recall == pytest.approx(FOUND)


@pytest.mark.parametrize("data", [wild.longmemeval, lambda: None])
@pytest.mark.parametrize("found", ["answer_{}_1", "answer_{}_1_1", "noans_{}_1_2"])
def test_longmemevals_log_gives_recall_by_session(data, found):
    def log(o):
        names = [f"filler_{o.index}" + "_1" * (found.count("_") == 3), *[found.format(o.id)] * o.found]
        return wild.longmemeval_item(o) | {
            "retrieval_results": {"ranked_items": [{"corpus_id": name, "text": "A remark."} for name in names]}
        }

    evaluation = graded(listed(log), data())
    assert (evaluation.summary.graded, session_retrieval_of(evaluation).recall) == (0, pytest.approx(FOUND))
    assert {session_recall(result, 1) for result in evaluation.results} == {0}
    if data() and found.count("_") == 3:
        assert evaluation.summary.answer_turn_recall == pytest.approx(FOUND * found.startswith("answer"))


def test_a_plain_run_alone_is_scored_against_its_own_answer_turns():
    row = {"question_id": "q", "turn_ids": ids(1, 2), "answer_turn_ids": ids(2, 3)}
    assert graded([row]).summary.answer_turn_recall == 0.5


@pytest.mark.parametrize(
    ("context", "snippets"),
    [
        (lambda o: {"context": "\n".join(o.notes)}, 1),
        (lambda o: {"memories": {"Orla": list(o.notes[:2]), o.conversation: o.memories[2:]}}, 3),
        (lambda o: {"facts": list(o.notes[:2]), "episodes": list(o.notes[2:])}, 3),
        (lambda o: {"search_results": o.memories, "context": "\n".join(o.notes)}, 1),
        (lambda o: {"retrieval": {"query": o.question, "results": o.memories, "top_k": 3}}, 3),
    ],
)
def test_context_is_kept_once_in_any_shape(context, snippets):
    run = run_of(rows(context), wild.locomo())
    assert (len(first(run).snippets), warnings(run)) == (snippets, "")
    assert all("".join(first(run).snippets).count(note) == 1 for note in outcomes()[0].notes)


def test_an_empty_context_differs_from_an_unknown_one():
    table = rows(lambda o: {"memories": list(o.notes)})[:3]
    table[1]["memories"], table[2]["memories"] = [], None
    assert [each.saw_nothing for each in run_of(table, wild.locomo()).predictions.values()] == [False, True, False]


@either
@pytest.mark.parametrize(
    "search",
    [
        lambda: listed(
            lambda o: {"query": o.question, "conversation_id": f"locomo_{o.position}", "results": o.memories}
        ),
        lambda: grouped(lambda o: {"context": "\n".join(o.notes), "duration_ms": 90}),
    ],
    ids=["by question", "by order"],
)
def test_a_second_file_adds_the_context(data, search):
    answers = grouped(lambda o: {"question": o.question, "answer": o.answer, "golden_answer": o.gold, "grade": o.right})
    evaluation = graded(files(grades=answers, search=search(), config={"top_k": 5}), data())
    assert (evaluation.summary.f1, evaluation.summary.questions) == (pytest.approx(ACCURACY), 36)
    notes = {o.question: o.notes[0] for o in outcomes()}
    assert all(notes[result.question.text] in "".join(result.prediction.snippets) for result in evaluation.results)


def test_a_verdict_in_one_file_leads_a_token_f1_in_another():
    run = run_of(
        files(answers=rows(lambda o: {"f1": o.f1}), judged=rows(lambda o: {"llm_score": o.right})), wild.locomo()
    )
    assert (first(run).recorded.is_verdict, first(run).recorded_overlap) == (True, outcomes()[0].f1)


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


@pytest.mark.parametrize(
    ("more", "tokens", "seconds"),
    [
        ({"context_tokens": 900, "latency": 1.5}, 900, 1.5),
        ({"usage": {"prompt_tokens": 900, "total_tokens": 950}, "search_ms": 90, "totalDurationMs": 1500}, 900, 1.5),
        ({"judge_input_tokens": 80, "ingest_time": 70.5, "response_time": 1500.2}, None, 1.5002),
        ({"answer_tokens": 7, "time": 1700000000}, None, None),
    ],
)
def test_cost_is_read_in_its_unit(more, tokens, seconds):
    prediction = first(run_of(rows(lambda o: more)))
    assert (prediction.context_tokens, prediction.latency) == (tokens, pytest.approx(seconds))


def test_settings_are_what_the_rows_share_or_what_stands_beside_them():
    beside = {"config": {"top_k": 5, "api_key": "sk-1", "alpha": 0.5}, "judge": {"model": "j"}, "total_questions": 36}
    run = run_of(files({**beside, "rows": rows(lambda o: {"model": "m", "seed": o.index, "speaker_a": "Orla"})}))
    assert run.settings == {"top_k": 5, "alpha": 0.5, "judge_model": "j", "model": "m"}


def test_a_plain_run_carries_its_settings_and_whether_it_saw_the_evidence():
    more = {"settings": {"system": "oracle", "path": ["a"]}, "origin": {"code": "f3"}, "saw_evidence": True}
    run = run_of([{"question_id": "hotel", "turn_ids": [], **more}], benchmark_of())
    assert (run.settings, run.saw_evidence, run.problems) == ({"system": "oracle", "path": '["a"]'}, True, ())


def test_a_system_that_retrieves_nothing_has_no_recall():
    row = {"question_id": "hotel", "turn_ids": [], "context_tokens": 0}
    assert graded([row], benchmark_of()).summary.answer_turn_recall == 0


def test_a_failed_retrieval_doesnt_make_a_retrieval_run_look_graded():
    evaluation = graded(
        [{"question_id": "hotel", "turn_ids": ids(1)}, {"question_id": "price", "error": "boom"}], benchmark_of()
    )
    assert (evaluation.summary.graded, warnings(evaluation.run)) == (0, "retrieval failed for price: boom")


def test_a_store_in_a_runs_folder_is_read_with_it():
    store = {
        "out/traj-0/store.jsonl": jsonl([{"text": "The user chose an inn.", "turn_id": ids(1)[0]}, {"text": "More"}])
    }
    run = run_of({"out/run.jsonl": jsonl([{"question_id": "hotel", "prediction": "A"}]), **store}, benchmark_of())
    assert (run.name, json.loads(run.store[1])) == ("run", {"trajectory": "traj-0", "text": "More"})
    with pytest.raises(InputError, match="holds a memory store"):
        run_of(store)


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


def test_the_real_store_is_read_in_its_runs_folder(samples, tmp_path):
    for folder in (samples / "runs/stitch-traj-8", samples / "runs/stitch-traj-8-store"):
        write(tmp_path, {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    evaluation = graded_path(tmp_path)
    assert (len(evaluation.run.store), round(evaluation.summary.f1, 4)) == (62 + 52, 0.6435)


@pytest.mark.parametrize("message", ["{}", "KeyError: '{}'"])
def test_an_error_that_quotes_the_question_stays_an_error(message):
    failed = [{"question_id": name, "error": message.format(text)} for name, _, text, *_ in ASKED[1:]]
    summary = graded([{"question_id": "hotel", "prediction": "Elm Court Hotel"}, *failed], benchmark_of()).summary
    assert (summary.graded, summary.f1) == (4, 0.25)


def test_a_failure_with_nothing_but_its_id_is_a_row():
    given = [{"id": "hotel", "prediction": "Elm Court Hotel"}, {"id": "price", "error": "Timeout"}]
    assert graded(given, benchmark_of()).summary.f1 == 0.5
