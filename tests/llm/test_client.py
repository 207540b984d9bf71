import threading

import pytest

from benchmarks.driving import free_port
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.job import Job, JobQueue
from camebench_core.llm.reply import Reply, read_completion
from camebench_core.llm.request import Request
from camebench_core.llm.transport import RetryPolicy
from camebench_core.problems import InputError
from camebench_core.services.workspace import Workspace
from tests.support.servers import completion, error, judge_server

KEY = "sk-secret-0123456789"
HASTY = RetryPolicy(timeout=5, attempts=2, concurrency=1, grace=0.1)
FINE = (200, completion("Fine"))
OPTIONAL = {"response_format", "max_tokens", "temperature"}


@pytest.fixture
def server():
    with judge_server() as running:
        running.behave = lambda request: FINE
        yield running


class Collecting(Job):
    """Has its `replies`, by question."""

    def __init__(self, url, questions, replies):
        self.replies = replies
        pending = {f"{url} {n}": Request("Be brief.", str(n), {"type": "object"}) for n in range(questions)}
        super().__init__("Asking", Endpoint.at(url, "small"), pending, 0, Workspace().replies)

    def _load(self, key):
        return key[-1] in self.replies

    def _save(self, key, reply):
        return self.replies.setdefault(key[-1], reply).error


def job_for(url, questions=3, replies=None):
    return Collecting(url, questions, {} if replies is None else replies)


def done(url, questions=3, policy=HASTY, key=KEY):
    job = job_for(url, questions)
    job.start(key, policy)
    assert job.wait(60)
    return job


def asked(request):
    return request["messages"][-1]["content"][-1]


@pytest.mark.parametrize("is_configured", [True, False])
def test_what_the_environment_holds_goes_to_its_own_endpoint_alone(server, monkeypatch, is_configured):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1/")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\n authorization : Bearer private-token")
    done(f"{server.url}/{'v1' if is_configured else 'typed'}", 1, key="")
    private = {name for name, value in server.requests[0]["headers"].items() if "private" in value}
    assert private == ({"authorization", "openai-organization", "openai-project", "x-team"} if is_configured else set())


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (error(401, f"Incorrect key {KEY}"), "refused the key"),
        (error(403, "Country not supported"), "(HTTP 403: Country not supported). Your region or the model small"),
        (error(404, "No such model"), "doesn't serve the model small"),
        (error(400, "The model `small` does not exist"), "doesn't serve the model small"),
        ((200, {"error": {"code": 401, "message": "No"}}), "refused the key"),
        (error(429, "insufficient_quota"), "no quota"),
        (error(429, "Slow down", **{"Retry-After": 900}), "a wait of 15 minutes"),
        (error(503, "Busy", **{"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "asks for a wait"),
    ],
)
def test_a_hopeless_job_stops_after_one_request(server, reply, said):
    server.behave = lambda request: reply
    refusal = str(done(server.url).refusal)
    assert (said in refusal, KEY in refusal, len(server.requests)) == (True, False, 1)


def test_an_endpoint_that_is_not_there_stops_the_job():
    assert "can't be reached" in str(done(f"http://127.0.0.1:{free_port()}", policy=RetryPolicy(attempts=1)).refusal)


@pytest.mark.parametrize(
    ("reply", "reason", "sent"),
    [
        (error(500, f"Crashed on {KEY}"), "HTTP 500: Crashed on [key]", 2),
        (error(429, "Slow down"), "HTTP 429", 2),
        (error(400, "The context is too long"), "HTTP 400", 1),
        (error(400, "Bad request"), "HTTP 400", 1),
        (error(403, "Flagged by moderation"), "HTTP 403", 1),
        ((200, completion("{}" * 50), None, True), "cut off", 2),
        ((200, completion("and on " * 1000, "length")), "cut off at the token limit", 1),
        ((200, completion(None, "content_filter")), "content filter", 1),
        ((200, {"choices": [{"message": {"content": None, "refusal": "I can't."}}]}), "refused: I can't.", 1),
        ((200, completion("Half an ans", "error")), 'finish_reason "error"', 2),
        ((200, {"error": {"code": 429, "message": "Slow down"}}, {"retry-after-ms": 1}), "HTTP 429: Slow down", 2),
        ((200, {"error": "The upstream broke"}), "HTTP 502: The upstream broke", 2),
        ((200, {"choices": [{"message": {"content": "", "reasoning_content": "Hm"}}]}), "in reasoning_content", 1),
        ((200, {"unexpected": True}), "not a chat completion", 1),
        ((200, b"<html>A proxy's page</html>", {"Content-Type": "text/html"}), "not a chat completion", 1),
    ],
)
def test_a_bad_reply_costs_only_its_own_question(server, reply, reason, sent):
    server.behave = lambda request: reply if asked(request) == "1" else FINE
    job = done(server.url)
    assert reason in job.replies["1"].error
    assert (job.replies["2"], len(server.requests)) == (Reply("Fine"), 2 + sent)
    assert server.requests[-1].keys() >= OPTIONAL


@pytest.mark.parametrize(
    ("parameter", "said"),
    [
        ("response_format", "response_format is not supported"),
        ("temperature", "Unsupported value: 'temperature'"),
        ("max_tokens", "Use max_completion_tokens, not max_tokens"),
        ("response_format", "Bad request"),
        ("temperature", "Bad request"),
    ],
)
def test_a_parameter_that_the_server_never_takes_is_dropped_for_the_job_and_no_other_is(server, parameter, said):
    server.behave = lambda request: error(400, said) if parameter in request else FINE
    assert done(server.url, 6, RetryPolicy(concurrency=3)).finished == [""] * 6
    assert {asked(request) for request in server.requests if parameter in request} <= {"0", "1"}
    assert OPTIONAL - server.requests[-1].keys() == {parameter}


@pytest.mark.parametrize("rejections", [1, 3, 5])
def test_a_passing_rejection_that_names_nothing_costs_later_questions_no_parameter(server, rejections):
    server.behave = lambda request: error(400, "Bad request") if len(server.requests) <= rejections else FINE
    assert done(server.url).failed == 0
    assert [request.keys() >= OPTIONAL for request in server.requests if asked(request) != "0"] == [True, True]


@pytest.mark.parametrize("thoughts", [None, "<think>" + "hmm " * 2000])
def test_a_model_that_spends_its_tokens_on_reasoning_is_given_more_from_then_on(server, thoughts):
    server.behave = lambda request: (200, completion(thoughts, "length")) if request["max_tokens"] < 5000 else FINE
    assert done(server.url).failed == 0
    assert [request["max_tokens"] for request in server.requests] == [2048, 16384, 16384, 16384]


def test_content_may_be_a_list_of_parts_and_may_speak_of_an_error(server):
    parts = [{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "err"}, {"type": "text", "text": "or"}]
    server.behave = lambda request: (200, {**completion(parts), "error": None})
    assert done(server.url, 1).replies["0"] == Reply("error")


@pytest.mark.parametrize(
    ("words", "usage", "is_cut"),
    [
        (9000, {"prompt_tokens": 2050}, True),
        (4400, {"prompt_tokens": 4096}, True),
        (2000, {"prompt_tokens": 700}, True),
        (3000, {"prompt_tokens": 4096}, False),
        (3000, {"prompt_tokens": 3000}, False),
        (3000, {"prompt_tokens": 0}, False),
        (3000, {"prompt_tokens": 90, "prompt_tokens_details": {"cached_tokens": 3800}}, False),
    ],
)
def test_a_prompt_that_the_server_cut_fails_with_the_remedy(words, usage, is_cut):
    reply = read_completion({**completion("Fine"), "usage": usage}, Request("", "hotel " * words))
    assert ("OLLAMA_CONTEXT_LENGTH" in reply.error, reply.text) == (is_cut, "" if is_cut else "Fine")


def test_a_slow_server_times_out(server):
    released = threading.Event()
    server.behave = lambda request: released.wait(30) and FINE
    job = done(server.url, 1, RetryPolicy(timeout=0.1, attempts=1))
    released.set()
    assert job.finished == ["no reply within 0.1 seconds"]


@pytest.mark.parametrize("attempts", [1, 2])
def test_retry_after_holds_back_the_retry_and_the_next_question_until_a_cancel(server, attempts):
    server.behave = lambda request: error(429, "Slow down", **{"Retry-After": 100})
    job = job_for(server.url)
    job.start(KEY, RetryPolicy(attempts=attempts, grace=0.1))
    assert not job.wait(1)
    job.cancel()
    assert (job.wait(30), len(server.requests)) == (True, 1)


def test_the_sdk_sends_no_retry_after_a_cancel(server):
    job = job_for(server.url)
    server.behave = lambda request: job.cancel() or error(500, "Crashed")
    job.start(KEY, RetryPolicy(grace=60))
    assert (job.wait(30), len(server.requests), job.finished) == (True, 1, [])


def test_after_a_cancel_late_replies_are_kept_and_a_new_job_sends_none_of_them_again(server):
    arrived, released = threading.Semaphore(0), threading.Event()
    server.behave = lambda request: FINE if asked(request) == "0" else arrived.release() or (released.wait(60) and FINE)
    job = job_for(server.url, 9)
    job.start(KEY, RetryPolicy(concurrency=3, grace=0.1))
    assert [arrived.acquire(timeout=30) for _ in range(3)] == [True] * 3
    job.cancel()
    assert (job.wait(30), job.cancelled, len(job.finished)) == (True, True, 1)
    resumed = job_for(server.url, 9, job.replies)
    resumed.start(KEY)
    assert not arrived.acquire(timeout=0.3)
    released.set()
    assert (resumed.wait(30), resumed.finished) == (True, [""] * 9)
    assert sorted(map(asked, server.requests)) == list("012345678")


def test_queued_jobs_wait_their_turn_and_share_replies_and_deleting_a_run_cancels_its_job(server):
    released = threading.Event()
    server.behave = lambda request: released.wait(60) and FINE
    queue, replies = JobQueue(), {}
    first, second, third = (job_for(server.url, questions, replies) for questions in (3, 5, 9))
    for job, run_id in ((first, "a"), (second, "b"), (third, "c")):
        queue.add(job, KEY, run_id)
    queue.forget("c")
    assert (third.wait(30), third.cancelled, queue.jobs) == (True, True, [first, second])
    assert (second.wait(0.3), second.status) == (False, "Asking: waiting, 0 of 5")
    released.set()
    assert (second.wait(30), sorted(map(asked, server.requests))) == (True, list("01234"))


@pytest.mark.parametrize(
    ("path", "deployment"),
    [("/", "small"), ("/openai/deployments/mine/", "mine"), ("/openai/deployments/mine/chat/completions", "mine")],
)
def test_azure_endpoints_work_in_each_form_that_its_portal_shows(server, path, deployment):
    done(f"{server.url}{path}?api-version=2024-10-21", 1)
    (request,) = server.requests
    assert request["path"] == f"/openai/deployments/{deployment}/chat/completions?api-version=2024-10-21"
    assert request["headers"]["api-key"] == KEY


@pytest.mark.parametrize(
    "url",
    [
        "localhost:8000",
        "http://me:secret@localhost/v1",
        "http://localhost/v1?key=secret",
        "http://localhost/v1?api-version=1&key=secret",
        "http://localhost:x",
    ],
)
def test_an_endpoint_that_is_malformed_or_holds_a_secret_is_refused(url):
    with pytest.raises(InputError) as refusal:
        Endpoint.at(url, "small")
    assert "secret" not in str(refusal.value)
