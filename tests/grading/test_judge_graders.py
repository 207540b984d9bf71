import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from camebench_core.grading.judge.earlier import earlier_askings
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import judge_graders, llm_grader
from camebench_core.grading.judge.judging import Judging, prompts_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.scoring import Prompt, Verdict
from camebench_core.workspace.runs import RunInfo
from camebench_core.workspace.store import Workspace
from tests.support.builders import benchmark_of, run_of

JUDGE = Judge("http://127.0.0.1:9/v1", "small")
FIRST_PAIR = Verdict(pairs=((0, 0),))
ANSWERS = {
    "hotel": "Based on the conversation, the answer is Elm Court Hotel.",
    "price": "$1,250.00",
    "hotels": "I don't know",
    "plan": "The context does not say.",
}
ASKED_BY_1_0 = json.loads(Path(__file__).with_name("asked_by_1_0.json").read_text(encoding="utf-8"))
"""Replies, each with the start of the hash of the prompt that commit c9cf9c2 made of it, or its evident score."""


def run_with(**answers):
    return run_of([{"id": name, "prediction": said} for name, said in answers.items()], benchmark_of())


def judge(run, *verdicts):
    judging = Judging([prompts_of(run)], JUDGE, Workspace().verdicts)
    for key, verdict in zip(judging.pending, verdicts, strict=False):
        judging.save(key, verdict)
    return judging


def graders(run, run_id=""):
    return {grader.id: grader for grader in judge_graders(run, Workspace().verdicts, run_id)}


@pytest.fixture
def judged_by_1_0(home):
    """A workspace in which 1.0 judged `ANSWERS`, and found the hotel in the second of the reply's two pieces."""
    run = run_with(**ANSWERS)
    asked = {key.id: asking.prompt for key, asking in earlier_askings(run)[0].items()}
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection, connection:
        connection.executescript((Path(__file__).parents[1] / "workspace/format_1.sql").read_text(encoding="utf-8"))
        connection.execute("DELETE FROM verdicts")
        for name, pairs in {"hotel": [[0, 1]], "price": [[0, 0]], "plan": []}.items():
            connection.execute(
                "INSERT INTO verdicts (key, url, model, verdict, failed) VALUES (?, ?, ?, ?, 0)",
                (JUDGE.key_of(asked[name]), JUDGE.url, JUDGE.model, json.dumps({"pairs": pairs})),
            )
    return run


def test_what_1_0_asked_can_still_be_worked_out():
    """If this fails, users lose verdicts that they paid for. Copy the old rule to earlier.py; don't edit the data."""
    benchmark = benchmark_of()
    for row, expected in ASKED_BY_1_0:
        run = run_of([row], None if "category" in row else benchmark)
        (asking,) = earlier_askings(run)[0].values()
        asked = asking.prompt
        digest = isinstance(asked, Prompt) and hashlib.sha256((asked.system + asked.user).encode()).hexdigest()[:12]
        assert (digest or asked.f1) == expected, row


def test_earlier_verdicts_keep_their_link_and_their_figures_beside_new_ones(judged_by_1_0):
    run = judged_by_1_0
    assert list(graders(run)) == [JUDGE.id]
    judging = judge(run, FIRST_PAIR)
    assert (len(judging.pending), judging.stored) == (1, 1)  # the terse price is asked as before, and is paid for
    earlier, current = graders(run)[JUDGE.id], graders(run)[judging.grader_id]
    assert (earlier.label, current.label) == (f"{JUDGE.label} (earlier rules)", JUDGE.label)
    assert [result.f1 for result in Evaluation(run, earlier).results] == [pytest.approx(2 / 3), 1, 0, 0]
    assert [result.f1 for result in Evaluation(run, current).results] == [1, 1, 0, 0]


def test_a_few_earlier_verdicts_count_only_for_a_run_that_1_0_may_have_judged(judged_by_1_0):
    run = run_with(hotel="Birch Bay Inn", price="$1,250.00")
    assert graders(run, "named at the start")[JUDGE.id].label.endswith("(earlier rules) (partial: 1 of 2 judged)")
    Workspace().runs.keep(RunInfo("new", "new", kept=True), [("run.jsonl", b"{}")])
    assert (graders(run, "new"), list(graders(judged_by_1_0, "new"))) == ({}, [JUDGE.id])


def test_a_judge_whose_every_request_failed_is_no_grader():
    run = run_with(**ANSWERS)
    judge(run, *[Verdict(error="HTTP 500")] * 2)
    assert graders(run) == {}
    assert Evaluation(run, llm_grader(run, JUDGE, Workspace().verdicts)).summary.f1 is None


def test_shared_verdicts_give_a_run_a_grader_only_once_it_is_judged():
    judge(run_with(**ANSWERS), FIRST_PAIR, FIRST_PAIR)
    other = run_with(price="$1,250.00")
    assert graders(other) == {}
    judging = judge(other)
    judging.adopt_settled()
    assert (judging.pending, list(graders(other))) == ({}, [JUDGE.id])


def test_a_partial_grading_says_so_until_it_is_complete():
    run, revision = run_with(**ANSWERS), Workspace().verdicts.revision()
    judge(run, FIRST_PAIR)
    (grader,) = graders(run).values()
    assert (grader.unjudged, grader.label) == (1, f"{JUDGE.label} (partial: 1 of 2 judged)")
    assert Workspace().verdicts.revision() > revision
    judge(run, FIRST_PAIR)
    assert (graders(run)[JUDGE.id].unjudged, graders(run)[JUDGE.id].label) == (0, JUDGE.label)


def test_runs_judged_together_share_requests_and_each_gains_the_judge_with_its_first_verdict():
    first, second = run_with(hotel="Elm Court Hotel"), run_with(hotel="Elm Court Hotel", price="$90")
    third = run_with(hotel="Birch Bay Inn")
    judging = Judging(map(prompts_of, (first, second, third)), JUDGE, Workspace().verdicts)
    assert len(judging.pending) == 3
    judging.adopt_settled()
    judging.save(next(iter(judging.pending)), FIRST_PAIR)
    assert [[each.unjudged for each in graders(run).values()] for run in (first, second, third)] == [[0], [1], []]
