import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camebench_core.formats.entries import Prediction
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.job import JobQueue
from camebench_core.results.ceiling import evidence_gain
from camebench_core.results.comparison import compare
from camebench_core.services.reader_jobs import AnswerJob, AskAgainJob
from camebench_core.services.workspace import Workspace
from camebench_core.systems.answers import AnswerPlan
from camebench_core.systems.ask_again import ContextChoices
from camebench_core.systems.budget import Budget
from camebench_core.systems.context import Context
from camebench_core.systems.reader import Reader
from camebench_core.workspace.runs import RunInfo
from tests.support.builders import benchmark_of, graded_path, ids, jsonl, result_of, run_of, trajectory_files, write
from tests.support.servers import completion, error

BENCHMARK = benchmark_of()
TRAJECTORY = BENCHMARK.trajectories["traj-0"]
NOTES = [
    {"turn_id": turn_id, "note": text} for turn_id, text in zip(ids(2, 5), ("Café Río Lodge", "Birch"), strict=True)
]


@pytest.fixture
def answer(camebench, reader, tmp_path):
    def answer_rows(rows, *options, out="out.jsonl", status=0):
        write(tmp_path, {**trajectory_files(), "source.jsonl": jsonl(rows)})
        paths = (tmp_path / "source.jsonl", "--data", tmp_path / "traj-0", "--out", tmp_path / out)
        result = camebench("answer", *paths, "--reader", "small", *options, status=status)
        return result.stderr if status else [json.loads(line) for line in (tmp_path / out).read_bytes().splitlines()]

    return answer_rows


def test_the_evidence_fixes_a_retrieval_failure_and_compare_says_so(answer, tmp_path):
    rows = [{"id": name, "turn_ids": ids(turn)} for name, turn in (("hotel", 5), ("hotels", 1), ("price", 5))]
    assert answer(rows)[0]["prediction"] == "I don't know"
    added = answer(rows, "--add-evidence", out="added.jsonl")[0]
    assert (added["prediction"], added["turn_ids"]) == ("Elm Court Hotel", ids(1, 10, 5))
    plain, ceiling = (graded_path(tmp_path / name, BENCHMARK) for name in ("out.jsonl", "added.jsonl"))
    assert (plain.run.saw_evidence, ceiling.run.saw_evidence) == (False, True)
    gain = evidence_gain(compare(plain, ceiling))
    assert gain[0].startswith("Perfect retrieval would gain 0.444 ")
    assert [sentence[:44] for sentence in gain[1:]] == ["The evidence fixed 2 of 3 retrieval failures"]
    assert (evidence_gain(compare(ceiling, plain)), evidence_gain(compare(plain, plain))) == (gain, [])


def test_snippets_reach_the_reader_word_for_word_and_the_old_answer_does_not(answer, reader):
    snippet = json.dumps({"turns": NOTES}, indent=1, ensure_ascii=False)
    (row,) = answer(
        [{"id": "hotel", "prediction": "Old", "f1": 1, "memory_snippets": [snippet], "turn_ids": ids(2, 5)}]
    )
    assert (row["prediction"], row["memory_snippets"], "f1" in row) == ("Café Río Lodge", [snippet], False)
    sent = reader.requests[0]["messages"][1]["content"]
    assert (snippet in sent, "Old" in sent, "could stay" in sent) == (True, False, False)


def test_a_budget_cuts_a_snippet_between_its_notes_and_the_evidence_last(answer):
    rows = [{"id": "hotel", "memory_snippets": [json.dumps(NOTES)], "turn_ids": ids(2, 5)}]
    (row,) = answer(rows, "--budget", "15")
    assert (row["turn_ids"], json.loads(*row["memory_snippets"])["text"]) == (ids(2), "Café Río Lodge")
    (row,) = answer(rows, "--budget", "30", "--add-evidence", out="added.jsonl")
    assert (row["turn_ids"], row["prediction"]) == (ids(1, 10), "Elm Court Hotel")


def test_a_failed_retrieval_stays_a_failure_and_what_saw_the_evidence_stays_marked(answer):
    rows = [
        {"id": "hotel", "error": "Crashed"},
        {"id": "price", "turn_ids": []},
        {"id": "hotels", "turn_ids": ids(1)},
        {"id": "plan", "prediction": "From a context that is not recorded"},
    ]
    written = answer([{**row, "saw_evidence": True} for row in rows])
    assert [(row.get("error"), row.get("prediction"), row["saw_evidence"]) for row in written] == [
        ("Crashed", None, True),
        (None, "I don't know", True),
        (None, "Elm Court Hotel", True),
    ]


def test_a_run_without_retrieval_and_the_answers_to_another_run_are_refused(answer):
    assert "nothing to read" in answer([{"id": "hotel", "prediction": "A"}], status=1)
    rows = [{"id": "hotel", "turn_ids": ids(1)}]
    answer(rows)
    assert "holds another run" in answer([{"id": "hotel", "turn_ids": ids(2)}], status=1)
    assert "evidence was not set" in answer(rows, "--add-evidence", status=1)
    assert "left untouched" in answer(rows, out="source.jsonl", status=1)


def test_a_refused_job_leaves_no_file_and_a_stopped_one_resumes(answer, reader, tmp_path):
    rows, fair = [{"id": name, "turn_ids": ids(1)} for name in ("hotel", "price")], reader.behave
    reader.behave = lambda request: error(401, "No")
    answer(rows, status=1)
    assert not (tmp_path / "out.jsonl").exists()
    reader.behave = lambda request: fair(request) if len(reader.requests) == 2 else error(402, "No credit")
    answer(rows, status=1)
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 1
    reader.behave = fair
    assert (len(answer(rows)), len(reader.requests)) == (2, 4)


@given(
    st.lists(st.text(min_size=1, max_size=300), max_size=6), st.integers(1, 150), st.sampled_from(["tokens", "words"])
)
def test_no_context_is_over_its_budget_and_none_that_fits_is_changed(snippets, size, unit):
    whole = Context.retrieved(TRAJECTORY, Prediction(snippets=tuple(snippets)))
    cut = whole.within(Budget(size, unit))
    before, after = (each.tokens if unit == "tokens" else len(each.text.split()) for each in (whole, cut))
    assert after <= size
    assert before > size or cut.text == whole.text


@pytest.mark.parametrize(
    "retrieval",
    [
        {"turn_ids": ids(2, 5)},
        {"memory_snippets": [json.dumps(NOTES, ensure_ascii=False)]},
        {"memory_snippets": ["1. They liked Café Río Lodge.\n2. They saw Birch Bay Inn."]},
    ],
)
def test_one_question_is_asked_again_with_each_context(reader, retrieval):
    asking = ContextChoices(result_of(BENCHMARK, "hotel", "Wrong", **retrieval))
    assert ["Café Río Lodge" in name for name in asking.notes] == [True, False]
    for trial in (asking.as_retrieved, asking.with_evidence, asking.without(0)):
        job = AskAgainJob(
            "run", asking.case, trial, Reader(Endpoint.at(reader.url, "small")), None, Workspace(), JobQueue()
        )
        job.start()
        assert job.wait(30)
    said = [each.answer for each in Workspace().replies.second_answers("run", asking.case.question)]
    assert said == ["Café Río Lodge", "Elm Court Hotel; Café Río Lodge", "I don't know"]
    assert "Birch" in reader.requests[-1]["messages"][1]["content"]


def test_the_answers_to_a_run_that_stands_alone_can_be_graded_alone(camebench, reader, samples, tmp_path):
    source, data = samples / "runs/stitch-traj-9", ("--data", samples / "encoded_benchmark_codec")
    command = ("answer", source, *data, "--reader", "small", "--out", tmp_path / "out.jsonl")
    assert "needs the turns" in camebench(*command, "--add-evidence", status=1).stderr
    camebench(*command)
    compared = camebench("compare", source, tmp_path / "out.jsonl", *data, "--json")
    assert (compared["questions"], compared["losses"] > 30) == (42, True)


def test_a_budget_keeps_the_latest_turns_of_the_full_context(answer):
    rows = [{"id": "hotel", "turn_ids": TRAJECTORY.turn_ids, "settings": {"system": "full-context"}}]
    kept = answer(rows, "--budget", "40")[0]["turn_ids"]
    assert (kept[:2], ids(1)[0] in kept) == (ids(10, 9), False)


def test_answers_resume_after_their_source_was_fixed_and_grew(answer, camebench, reader, tmp_path):
    first = {"id": "hotel", "turn_ids": ids(1)}
    assert answer([first, {"id": "price", "error": "Server down"}])[1]["error"] == "Server down"
    paths = (tmp_path / "source.jsonl", "--data", tmp_path / "traj-0", "--out", tmp_path / "out.jsonl")
    assert "(Server down). Retrieval failed in" in camebench("answer", *paths, "--reader", "small").stderr
    grown = answer([first, {"id": "price", "turn_ids": ids(2)}, {"id": "plan", "turn_ids": ids(3)}])
    assert (["prediction" in row for row in grown], len(reader.requests)) == ([True] * 3, 3)
    assert "holds another run" in answer([first], status=1)


def test_the_seed_is_sent_and_each_has_its_own_replies(answer, reader):
    for number, seed in enumerate((1, 2, 1)):
        answer([{"id": "hotel", "turn_ids": ids(1), "settings": {"seed": seed}}], out=f"{number}.jsonl")
    assert [request["seed"] for request in reader.requests] == [1, 2]


def test_the_servers_usage_is_recorded_also_from_a_stored_reply(answer, reader):
    reader.behave = lambda request: (200, {**completion("A"), "usage": {"prompt_tokens": 120, "completion_tokens": 3}})
    rows = [answer([{"id": "hotel", "turn_ids": ids(1)}], out=out)[0] for out in ("a.jsonl", "b.jsonl")]
    assert ([(row["prompt_tokens"], row["completion_tokens"]) for row in rows], len(reader.requests)) == (
        [(120, 3)] * 2,
        1,
    )


@pytest.mark.parametrize(
    "listed", [lambda name: {"id": name}, lambda name: {"id": "small", "meta": {"size": len(name)}}]
)
def test_replies_are_reused_only_for_the_model_that_the_server_has_loaded(answer, reader, listed):
    rows, said = [{"id": "hotel", "turn_ids": ids(1)}], []
    for number, loaded in enumerate(("a.gguf", "bb.gguf", "a.gguf")):
        reader.models, reader.behave = [listed(loaded)], lambda request, loaded=loaded: (200, completion(loaded))
        said.append(answer(rows, out=f"{number}.jsonl")[0]["prediction"])
    assert (said, len(reader.requests)) == (["a.gguf", "bb.gguf", "a.gguf"], 2)
    assert "other settings" in answer(rows, out="1.jsonl", status=1)


def test_a_reply_from_another_model_stops_the_job_where_the_server_lists_none(answer, reader):
    rows = [{"id": name, "turn_ids": ids(1)} for name in ("hotel", "price")]
    reader.behave = lambda request: (200, {**completion("A"), "model": "a.gguf"})
    answer(rows[:1])
    reader.behave = lambda request: (200, {**completion("B"), "model": "b.gguf"})
    assert "another model" in answer(rows, out="both.jsonl", status=1)
    assert [row["prediction"] for row in answer(rows, "--overwrite", out="both.jsonl")] == ["B", "B"]


def test_an_own_prompt_is_sent_as_written_and_is_a_setting(answer, reader, tmp_path):
    rows, prompt = [{"id": "hotel", "memory_snippets": ["A {question} note"]}], tmp_path / "brief.txt"
    prompt.write_text('{context}\nQuestion: {{ question }}\n{{"answer": "..."}}', encoding="utf-16")
    assert answer(rows, "--prompt", prompt)[0]["settings"]["prompt"].startswith("brief-")
    content = f'A {{question}} note\nQuestion: {TRAJECTORY.question["hotel"].text}\n{{"answer": "..."}}'
    assert reader.requests[0]["messages"] == [{"role": "user", "content": content}]
    assert "prompt was" in answer(rows, status=1)
    for text, said in (("{context}", "lacks the placeholder {question}"), ("{context} {question}\n{gold}", "line 2")):
        prompt.write_text(text)
        assert said in answer(rows, "--prompt", prompt, out="new.jsonl", status=1)
    assert len(reader.requests) == 1


def test_a_retried_job_completes_its_run_and_no_repeat_undoes_a_rename(reader):
    run, workspace = run_of([{"id": name, "turn_ids": ids(1)} for name in ("hotel", "price")], BENCHMARK), Workspace()

    def kept_after_a_job(model="small"):
        plan = AnswerPlan(run, Reader(Endpoint.at(reader.url, model)), None, add_evidence=False)
        job = AnswerJob(plan, RunInfo("source", "mine"), workspace)
        job.start()
        assert job.wait(30)
        return job.run_id, {info.id: info.name for info in workspace.runs.listed()}

    fair, reader.behave = (
        reader.behave,
        lambda request: error(400, "Too long") if "price" in str(request) else fair(request),
    )
    broken, _ = kept_after_a_job()
    workspace.runs.rename(broken, "My name")
    reader.behave = fair
    whole, kept = kept_after_a_job()
    assert (kept, b'"error"' in workspace.runs.files(whole)[0][1]) == ({whole: "My name"}, False)
    assert kept_after_a_job() == (whole, kept)
    assert len(kept_after_a_job("large")[1]) == 2


def test_a_readers_run_is_named_by_what_sets_it_apart(reader):
    run, workspace = run_of([{"id": "hotel", "turn_ids": ids(1)}], BENCHMARK), Workspace()
    small = Reader(Endpoint.at(reader.url, "small"))
    for size in (500, 2000):
        job = AnswerJob(AnswerPlan(run, small, Budget(size), add_evidence=False), RunInfo("source", "x"), workspace)
        job.start()
        assert job.wait(30)
    assert {info.name for info in workspace.runs.listed()} == {
        f"{run.name} · small",
        f"{run.name} · small · budget=2000",
    }
    answered = replace(run, name="mine · large", settings={"reader": "large"})
    assert AnswerPlan(answered, small, None, add_evidence=True).name == "mine + evidence · small"
