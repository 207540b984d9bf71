import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from camebench_core.answers.item_lists import ItemLists
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import answers_id, judge_graders
from camebench_core.grading.judge.job import JudgeJob, prompts_of
from camebench_core.grading.judge.migration import asked_by_1_0, convert_verdicts
from camebench_core.grading.judge.prompts import gradable
from camebench_core.results.evaluation import Evaluation
from camebench_core.scoring import Item, Match, Verdict
from camebench_core.services.workspace import Workspace
from camebench_core.workspace import migration
from camebench_core.workspace.runs import RunInfo
from tests.support.builders import benchmark_of, run_of

JUDGE = Judge("http://judge.invalid/v1", "small")
WORDY = "Based on the conversation, the answer is Elm Court Hotel."
TORN = "Birch Bay Inn was dropped for Café Río Lodge. Final answer: Elm Court Hotel"
ASKED_BY_1_0 = json.loads(Path(__file__).with_name("asked_by_1_0.json").read_text(encoding="utf-8"))
"""Replies, each with the start of the hash of the prompt that commit c9cf9c2 made of it, or its evident score."""


def run_with(**answers):
    return run_of([{"id": name, "prediction": said} for name, said in answers.items()], benchmark_of())


@pytest.fixture
def old_workspace(home, monkeypatch):
    """Writes format 2. A verdict is its release, its question, the items that were sent, and the pairs."""

    def write(judged_run, *verdicts):
        with monkeypatch.context() as patch:
            patch.setattr(migration, "FORMAT_VERSION", 2)
            Workspace().database.check_writable()
        answers = {answer.key.id: answer for answer in gradable(judged_run)}
        with closing(sqlite3.connect(home / "workspace.sqlite")) as connection, connection:
            for release, name, items, pairs in verdicts:
                match = Match(answers[name].match.gold, tuple(map(Item, items)), ())
                key = JUDGE.key_of(ItemLists().prompt(answers[name].question, "", match))
                connection.execute(
                    "INSERT INTO verdicts (key, url, model, verdict, failed, earlier) VALUES (?, ?, ?, ?, 0, ?)",
                    (key, JUDGE.url, JUDGE.model, json.dumps({"pairs": pairs}), release == "1.0"),
                )
            if any(release == "1.1" for release, *_ in verdicts):
                row = (answers_id(judged_run), JUDGE.url, JUDGE.model)
                connection.execute("INSERT INTO judged_runs VALUES (?, ?, ?)", row)

    return write


def scores(run, run_id="started"):
    convert_verdicts(run, Workspace().verdicts, run_id)
    return {
        grader.id: [result.f1 for result in Evaluation(run, grader).results if result.status != "missing"]
        for grader in judge_graders(run, Workspace().verdicts)
    }


def test_what_1_0_asked_can_still_be_worked_out():
    """If this fails, users lose verdicts that they paid for. Copy the old rule to old_prompts.py; keep the data."""
    benchmark = benchmark_of()
    for row, expected in ASKED_BY_1_0:
        if isinstance(expected, str):
            (answer,) = gradable(run_of([row], None if "category" in row else benchmark))
            asked = (each.prompt.system + each.prompt.user for each in asked_by_1_0(answer))
            assert expected in [hashlib.sha256(text.encode()).hexdigest()[:12] for text in asked], row


BY_1_0 = (
    ("1.0", "hotel", ["Based on the conversation", "the answer is Elm Court Hotel."], [[0, 1]]),
    ("1.0", "price", ["$1,250.00"], [[0, 0]]),
)


def test_the_verdicts_of_both_releases_keep_their_links_and_their_figures(old_workspace):
    run = run_with(hotel=WORDY, price="$1,250.00")
    old_workspace(run, *BY_1_0, ("1.1", "hotel", ["Elm Court Hotel"], [[0, 0]]))
    assert scores(run) == {JUDGE.id: [pytest.approx(2 / 3), 1], f"{JUDGE.id}-2": [1, 1]}
    revision = Workspace().verdicts.revision()
    assert (len(scores(run)), Workspace().verdicts.revision()) == (2, revision)


def test_judging_again_reuses_unchanged_requests_and_leaves_the_old_figures(old_workspace):
    run = run_with(hotel=WORDY, price="$1,250.00")
    old_workspace(run, *BY_1_0)
    assert list(scores(run)) == [JUDGE.id]
    job = JudgeJob("", [prompts_of(run)], JUDGE, Workspace().verdicts)
    (key,) = job.prompts
    job.save_verdict(key, Verdict())
    assert scores(run) == {JUDGE.id: [pytest.approx(2 / 3), 1], job.grader_id: [0, 1]}


def test_a_few_verdicts_of_1_0_count_only_for_a_run_that_it_may_have_judged(old_workspace):
    old_workspace(run_with(hotel=WORDY, price="$1,250.00"), *BY_1_0)
    run = run_with(hotel="Birch Bay Inn", price="$1,250.00")
    Workspace().runs.keep(RunInfo("new", "new", kept=True), [("run.jsonl", b"{}")])
    assert (scores(run, "new"), scores(run)) == ({}, {JUDGE.id: [None, 1]})


def test_a_reply_that_1_1_read_differently_gets_its_own_verdict_and_not_another_runs(old_workspace):
    run = run_with(hotel=TORN, price="$1,250.00")
    old_workspace(
        run,
        ("1.1", "hotel", ["Birch Bay Inn"], []),
        ("1.1", "hotel", ["Café Río Lodge", "Elm Court Hotel"], [[0, 1]]),
        ("1.1", "price", ["$1,250.00"], [[0, 0]]),
        ("1.1", "hotel", ["Café Río Lodge"], []),
    )
    assert scores(run) == {JUDGE.id: [pytest.approx(2 / 3), 1]}


def test_nothing_is_guessed_for_a_run_whose_judging_was_stopped(old_workspace):
    run = run_with(hotel=TORN, price="$1,250.00", hotels="Elm Court Hotel")
    old_workspace(run, ("1.1", "hotel", ["Birch Bay Inn"], []), ("1.1", "price", ["$1,250.00"], [[0, 0]]))
    assert scores(run) == {JUDGE.id: [None, 1, None]}
