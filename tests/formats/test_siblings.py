"""LoCoMo and LongMemEval, and the figures that their real files and runs must give."""

import json
from datetime import datetime

import pytest

from camebench_core.formats.loading import open_paths
from tests.support import wild
from tests.support.builders import benchmark_of, graded, graded_path, messages, run_of

LOCOMO = [
    {
        "sample_id": "conv-7",
        "conversation": {
            "session_10_date_time": "12:05 am on 1 March, 2030",
            "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Look.", "blip_caption": "a kite"}],
            "session_2": [{"speaker": "Al", "dia_id": "D2:1", "text": "I own a kite."}],
        },
        "qa": [
            {
                "question": "What does Al own?",
                "answer": "a red kite",
                "evidence": ["D:2:01; D10:1", "D3:3"],
                "category": 4,
            },
            {"question": "What does Bo own?", "adversarial_answer": "a kite", "evidence": [], "category": 5},
        ],
    }
]


@pytest.fixture
def kites():
    return benchmark_of({"anything": json.dumps(LOCOMO).encode()})


def test_sessions_are_partitions_and_evidence_is_corrected(kites):
    trajectory = kites.trajectories["conv-7"]
    assert list(trajectory.partitions) == ["session-2", "session-10"]
    assert (trajectory.turns[1].time, trajectory.turns[1].text) == (
        datetime(2030, 3, 1, 0, 5),
        "Look.\n[shares an image: a kite]",
    )
    assert trajectory.questions[0].answer_turn_ids == ("D2:1", "D10:1")
    assert "'D3:3' points nowhere" in messages(kites)


def test_token_f1_is_named_and_an_abstention_is_right_only_where_due(kites):
    def scores(*answers):
        rows = [
            {"question": asked["question"], "response": answer}
            for asked, answer in zip(LOCOMO[0]["qa"], answers, strict=True)
        ]
        evaluation = graded(rows, kites)
        assert evaluation.measure == "token F1"
        return [(result.status, pytest.approx(result.f1)) for result in evaluation.results]

    assert scores("The kite", "That is not mentioned anywhere.") == [("partial", 2 / 3), ("correct", 1)]
    assert scores("I don't know", "a kite") == [("abstained", 0), ("wrong", 0)]


def test_the_trap_is_never_the_gold():
    row = {"question": "What does Bo own?", "answer": "a kite", "category": 5, "m_prediction": "a kite"}
    (result,) = graded({"run": json.dumps([{"sample_id": "conv-7", "qa": [row]}]).encode()}).results
    assert (result.f1, result.question.gold) == (0, None)
    assert "took the trap" in result.causes[0].message


def test_locomo_gives_its_figures(locomo):
    trajectories = locomo.trajectories.values()
    assert (len(trajectories), sum(len(t.turns) for t in trajectories), sum(len(t.question) for t in trajectories)) == (
        10,
        5882,
        1986,
    )
    assert sum("nowhere" in problem.message for problem in locomo.problems) == 3
    assert sum(len(question.lost_citations) for t in trajectories for question in t.questions) == 3
    assert {problem.level for problem in locomo.problems} == {"info"}


@pytest.mark.parametrize(("name", "correct"), [("memobase_eval_0710_3000", 1167), ("zep_locomo_grades", 1157)])
def test_judged_locomo_runs_give_their_accuracy(samples, locomo, name, correct):
    alone, joined = (graded_path(samples / f"locomo/runs/{name}.json", benchmark) for benchmark in (None, locomo))
    for evaluation in (alone, joined):
        assert (evaluation.measure, evaluation.summary.correct, evaluation.summary.graded) == (
            "accuracy",
            correct,
            1540,
        )
    assert (joined.types_left_out, joined.run.problems) == ({"adversarial": 446}, ())
    assert {result.stage.name for result in joined.results if result.failed} == {"unknown"}


@pytest.mark.parametrize("with_data", [True, False])
def test_zep_against_memobase(samples, camebench, with_data):
    runs = [samples / "locomo/runs" / name for name in ("memobase_eval_0710_3000.json", "zep_locomo_grades.json")]
    record = camebench("compare", *runs, *(["--data", samples / "locomo/locomo10.json"] * with_data), "--json")
    assert [record[key] for key in ("questions", "wins", "ties", "losses")] == [1540, 209, 1112, 219]


def test_locomos_own_output_has_an_f1_and_no_precision(samples, locomo):
    summary = graded_path(samples / "locomo/runs/locomo10_qa.json", locomo).summary
    assert (summary.graded, round(summary.f1, 4), summary.precision) == (199, 0.3189, None)


def test_longmemeval_gives_its_figures(samples):
    benchmark = open_paths([samples / "longmemeval/longmemeval_sample.json"])
    shapes = [
        (len(t.turns), len(t.questions[0].answer_turn_ids), t.questions[0].expects_abstention)
        for t in benchmark.trajectories.values()
    ]
    assert shapes == [(24, 2, False), (24, 1, True)]
    run = samples / "longmemeval/s_rag.jsonl.eval-results-gpt-4o-mini"
    summaries = [graded_path(run, data).summary for data in (None, benchmark)]
    assert graded_path(run, grader="fuzzy").summary.graded == 0
    assert [(summary.correct, summary.graded) for summary in summaries] == [(264, 500), (1, 2)]


def test_longmemeval_takes_integer_answers_and_repeated_session_ids():
    session = [{"role": "user", "content": "Three cats.", "has_answer": True}]
    item = {
        "question_id": "a",
        "question": "?",
        "answer": 3,
        "haystack_session_ids": ["s", "s"],
        "haystack_sessions": [session] * 2,
    }
    trajectory = benchmark_of({"file": json.dumps([item]).encode()}).trajectories["a"]
    assert (trajectory.questions[0].gold, len(trajectory.partitions), len(trajectory.questions[0].answer_turn_ids)) == (
        "3",
        2,
        2,
    )


@pytest.mark.parametrize(
    ("answer", "abstains"),
    [
        ("There is no information about that. Bo only shares a photo.", True),
        ("Step 1: Al has one.\nStep 2: nothing in the conversation says what Bo owns.", True),
        ("There is no mention of a boat. However, I would say a dog.", False),
        ("A kite, though the colour is not mentioned.", False),
    ],
)
def test_an_abstention_is_judged_by_the_answers_conclusion(kites, answer, abstains):
    assert graded([{"question": "What does Bo own?", "response": answer}], kites).summary.f1 == abstains


@pytest.mark.parametrize(
    ("given", "stage"),
    [
        ({"turn_ids": ["D2:1", "D10:1"]}, "reader"),
        ({"turn_ids": ["D2:1"]}, "retrieval"),
        ({"turn_ids": ["D2:1"], "memory_snippets": ["Al has a toy"]}, "unknown"),
        ({}, "unknown"),
    ],
)
def test_without_labels_only_turn_ids_show_a_stage(kites, given, stage):
    row = {"question": "What does Al own?", "response": "A dog", "llm_score": 0, **given}
    assert graded([row], kites).results[0].stage.name == stage


def test_longmemevals_sessions_come_in_time_order_under_the_ids_of_their_places():
    item = wild.longmemeval_item(wild.outcomes()[0]) | {"haystack_dates": ["2021/06/01 (Tue) 10:00", "2021/04/01"]}
    benchmark = benchmark_of({"data.json": json.dumps([item]).encode()})
    (trajectory,) = benchmark.trajectories.values()
    assert (trajectory.turn_ids, trajectory.questions[0].answer_turn_ids) == (("S2:1", "S2:2", "S1:1"), ("S2:1",))
    assert "has 1 session dated after its question" in messages(benchmark)


def test_a_run_made_from_another_edition_of_longmemeval_is_marked():
    full = wild.longmemeval()
    rows = (
        {"question_id": wild.outcomes()[0].id, "turn_ids": ["S1:1"], "origin": {"data": digest}, "recall_all@5": 0}
        for digest in (full.fingerprint, "another")
    )
    runs = [run_of([row], full) for row in rows]
    assert [(run.origin_differs, run.stated_depths) for run in runs] == [(False, (5,)), (True, (5,))]
