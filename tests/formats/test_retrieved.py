"""What a table says was retrieved: turns, sessions and texts."""

import pytest

from camebench_core.results.evaluation import retrieval_of
from camebench_core.retrieval.measures import SESSIONS
from tests.support import wild
from tests.support.builders import benchmark_of, graded, ids, run_of
from tests.support.result_tables import ACCURACY, FOUND, either, first, rows, warnings
from tests.support.wild import files, grouped, listed, outcomes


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

    assert retrieval_of(graded(rows(sessions), data()).run, SESSIONS).summary.f1 == pytest.approx(FOUND)


@pytest.mark.parametrize("data", [wild.longmemeval, lambda: None])
@pytest.mark.parametrize("found", ["answer_{}_1", "answer_{}_1_1", "noans_{}_1_2"])
def test_longmemevals_log_gives_recall_by_session(data, found):
    def log(o):
        names = [f"filler_{o.index}" + "_1" * (found.count("_") == 3), *[found.format(o.id)] * o.found]
        return wild.longmemeval_item(o) | {
            "retrieval_results": {"ranked_items": [{"corpus_id": name, "text": "A remark."} for name in names]}
        }

    evaluation = graded(listed(log), data())
    assert (evaluation.summary.graded, retrieval_of(evaluation.run, SESSIONS).summary.f1) == (0, pytest.approx(FOUND))
    assert retrieval_of(evaluation.run, SESSIONS, 1).summary.f1 == 0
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


def test_a_system_that_retrieves_nothing_has_no_recall():
    row = {"question_id": "hotel", "turn_ids": [], "context_tokens": 0}
    assert graded([row], benchmark_of()).summary.answer_turn_recall == 0


def test_a_failed_retrieval_doesnt_make_a_retrieval_run_look_graded():
    evaluation = graded(
        [{"question_id": "hotel", "turn_ids": ids(1)}, {"question_id": "price", "error": "boom"}], benchmark_of()
    )
    assert (evaluation.summary.graded, warnings(evaluation.run)) == (0, "retrieval failed for price: boom")
