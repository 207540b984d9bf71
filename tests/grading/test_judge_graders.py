import pytest

from camebench_core.answers.item_lists import ItemLists
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import judge_graders, llm_grader
from camebench_core.grading.judge.job import JudgeJob, prompts_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.scoring import Verdict
from camebench_core.services.workspace import Workspace
from tests.support.builders import benchmark_of, run_of

JUDGE = Judge("http://127.0.0.1:9/v1", "small")
FIRST_PAIR = Verdict(pairs=((0, 0),))
ANSWERS = {
    "hotel": "Based on the conversation, the answer is Elm Court Hotel.",
    "price": "$1,250.00",
    "hotels": "I don't know",
    "plan": "The context does not say.",
}


def run_with(**answers):
    return run_of([{"id": name, "prediction": said} for name, said in answers.items()], benchmark_of())


def judge(run, *verdicts):
    job = JudgeJob("", [prompts_of(run)], JUDGE, Workspace().verdicts)
    for key, verdict in zip(job.prompts, verdicts, strict=False):
        job.save_verdict(key, verdict)
    return job


def graders(run):
    return {grader.id: grader for grader in judge_graders(run, Workspace().verdicts)}


def test_a_judge_whose_every_request_failed_is_no_grader():
    run = run_with(**ANSWERS)
    judge(run, *[Verdict(error="HTTP 500")] * 2)
    assert graders(run) == {}
    assert Evaluation(run, llm_grader(run, JUDGE, Workspace().verdicts)).summary.f1 is None


def test_shared_verdicts_give_a_run_a_grader_only_once_it_is_judged():
    judge(run_with(**ANSWERS), FIRST_PAIR, FIRST_PAIR)
    other = run_with(price="$1,250.00")
    assert graders(other) == {}
    job = judge(other)
    job.save_reused()
    assert (job.prompts, list(graders(other))) == ({}, [JUDGE.id])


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
    job = JudgeJob("", map(prompts_of, (first, second, third)), JUDGE, Workspace().verdicts)
    assert len(job.prompts) == 3
    job.save_reused()
    job.save_verdict(next(iter(job.prompts)), FIRST_PAIR)
    assert [[each.unjudged for each in graders(run).values()] for run in (first, second, third)] == [[0], [1], []]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_verdict_keeps_its_items_and_score_when_replies_are_read_differently(monkeypatch, is_shared):
    if is_shared:
        judge(run_with(hotel="Elm Court Hotel"), FIRST_PAIR)
    judge(run_with(hotel=ANSWERS["hotel"]), FIRST_PAIR).save_reused()
    read = ItemLists.match
    monkeypatch.setattr(ItemLists, "match", lambda self, question, _, data: read(self, question, "A Inn; B Inn", data))
    run = run_with(hotel=ANSWERS["hotel"])
    grade = Evaluation(run, graders(run)[JUDGE.id]).results[0].grade
    assert (grade.score.f1, [item.text for item in grade.match.answer]) == (1, ["Elm Court Hotel"])
    assert judge(run).prompts == {}
