import threading

import pytest

from benchmarks.driving import free_port
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.job import Job
from camebench_core.llm.jobs import Jobs
from camebench_core.llm.messages import Reply, Request
from camebench_core.llm.transport import RetryPolicy
from camebench_core.problems import InputError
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


def job_for(url, questions=3):
    """The job has its `replies`, by question."""
    replies = {}
    pending = {str(number): Request("Be brief.", str(number), {"type": "object"}) for number in range(questions)}
    job = Job(Endpoint.at(url, "small"), pending, 0, lambda key, reply: replies.setdefault(key, reply).error)
    job.replies = replies
    return job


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


def test_concurrency_is_bounded_and_cancel_waits_for_no_hanging_reply_but_keeps_it(server):
    arrived, released, kept = threading.Semaphore(0), threading.Event(), threading.Semaphore(0)
    server.behave = lambda request: FINE if asked(request) == "0" else arrived.release() or (released.wait(60) and FINE)
    pending = {str(number): Request("", str(number)) for number in range(9)}
    job = Job(Endpoint.at(server.url, "small"), pending, 0, lambda key, reply: kept.release() or "")
    job.start(KEY, RetryPolicy(concurrency=3, grace=0.1))
    assert [arrived.acquire(timeout=30) for _ in range(3)] == [True] * 3
    assert not arrived.acquire(timeout=0.3)
    job.cancel()
    assert (job.wait(30), job.cancelled, len(job.finished)) == (True, True, 1)
    released.set()
    assert [kept.acquire(timeout=30) for _ in range(4)] == [True] * 4
    assert len(server.requests) == 4


def test_a_run_has_one_job_at_a_time_and_deleting_the_run_cancels_it(server):
    released = threading.Event()
    server.behave = lambda request: released.wait(60) and FINE
    jobs, first = Jobs(), job_for(server.url)
    jobs.start("run", first, KEY)
    with pytest.raises(InputError, match="already running"):
        jobs.start("run", job_for(server.url), KEY)
    assert (jobs.running("run"), jobs.collect("run")) == (first, None)
    jobs.forget("run")
    released.set()
    assert (first.wait(30), first.cancelled, jobs.collect("run")) == (True, True, None)
    assert len(server.requests) <= 1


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
