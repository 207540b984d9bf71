import json

import pytest

from camebench_core.systems.secrets import Secrets

ECHO = """
    import os
    def system(question, history, **settings):
        if question.id == "price":
            raise ValueError(settings["key"][::-1], *settings.values(), os.environ["ZEP_API_KEY"])
        return []
"""
NAMES = "api_key zep_key key passwd neo4j_auth hf_token MY_KEY apiKey Authorization db_pass client_secret credentials"
HOLDERS = [
    "pg://me:{}@db/x",
    "https://host/v1?version=2&api_key={}&k=3",
    "host=db password={} port=5",
    "Server=db;Pwd='{}';",
    "Bearer {}",
    '{{"token": "{}"}} and more',
]


def hidden(settings, key=b"one"):
    return Secrets(lambda: key).hide(settings)


@pytest.mark.parametrize(
    "settings",
    [
        *({name: "hunter two"} for name in NAMES.split()),
        *({"url": holder.format("hunter-2")} for holder in HOLDERS),
        {"config": [{"llm": {"apiKey": "hunter"}}]},
        {"auth": ["neo4j", "hunter"]},
        {"first": f"sk-{'hunter' * 4}"},
    ],
)
def test_a_secret_is_hidden_in_the_settings_and_in_an_error_that_quotes_them(settings):
    secrets = Secrets(lambda: b"one")
    assert "hunter" not in json.dumps(secrets.hide(settings)) + secrets.from_error(f"Failed with {settings}")


def test_what_is_no_secret_stays():
    settings = {
        "max_token": 6,
        "use_auth": True,
        "sort_key": "time",
        "author": "Ada",
        "tokenizer": "bpe",
        "keywords": "a",
    }
    settings |= {"url": "http://host:80/v1?k=3", "monkey": "yes", "passage": "short"}
    assert hidden(settings) == settings


def test_hidden_values_tell_runs_apart_and_a_guess_cannot_be_tested_without_the_key():
    assert hidden({"key": "a"}) == hidden({"key": "a"}) != hidden({"key": "b"})
    assert hidden({"key": "a"}) != hidden({"key": "a"}, b"another machine's")


def test_a_secret_reaches_the_system_and_nothing_that_the_run_writes(run, folder, monkeypatch):
    monkeypatch.setenv("ZEP_API_KEY", "z_hunter_99")
    result = run(ECHO, "--set", "key=hunter", "--set", "url=db://me:hunter%21@host")
    assert ("retnuh" in result.rows[1]["error"], "hunter" in result.output + json.dumps(result.rows)) == (True, False)
    assert "Resuming" in run(ECHO, "--set", "key=hunter", "--set", "url=db://me:hunter%21@host").stderr
    assert "other settings" in run(ECHO, "--set", "key=other", "--set", "url=db://me:hunter%21@host", status=1).stderr
    run(ECHO, "--set", "key=hunter", "--set", "key=hunter2", out="sweep")
    assert ["hunter" in path.name for path in (folder / "sweep").iterdir()] == [False, False]
