import json
import re
import sys

import pytest

from benchmarks.driving import chromium_path
from camebench_core.export.study.redaction import Redaction
from tests.support.builders import graded, jsonl, write
from tests.support.reviewing import review
from tests.support.studies import BENCHMARK, rows_of, unpacked, write_study

KEY = "sk-" + "a1B2" * 10


def plain(page):
    return re.sub(r'<script type="application/gzip".*', "", page)


@pytest.fixture
def study(camebench, tmp_path):
    data = write_study(tmp_path, {"runs/k=5.jsonl": "111000", "runs/k=9.jsonl": "111110"})

    def made(*options, runs=tmp_path / "runs", data=data, **more):
        result = camebench("study", runs, "--data", data, "--out", tmp_path / "study.html", *options, **more)
        return result.stderr if more else (tmp_path / "study.html").read_text(encoding="utf-8")

    return made


def test_it_has_the_table_and_every_question_with_each_answer(study):
    review(graded({"k=5.jsonl": jsonl(rows_of("111000"))}, BENCHMARK), "q3", score=1, note="Birch is fine")
    page = study("--label", "k=9=Deep")
    assert "<td>Deep ★</td><td>0.8333</td>" in page
    data = json.loads(unpacked(page))
    question = data["questions"][3]
    assert (data["runs"], len(data["questions"]), question["gold"]) == (["Deep", "k=5"], 12, "Elm Court Hotel")
    assert [(each["answer"], each["score"]) for each in question["answers"]] == [
        ("Elm Court Hotel", 1),
        ("Birch Bay Inn", 0),
    ]
    assert question["answers"][1]["reviews"] == ["Review: Score 1.00. Birch is fine"]
    assert "Elm Court Hotel" in question["turns"][0]["text"]


def test_benchmark_text_is_never_plain_and_without_text_it_is_gone(study, demo, demo_folder):
    turns = [turn for trajectory in demo.trajectories.values() for turn in trajectory.turns]
    texts = {name for turn in turns for name in (*turn.entities, *turn.partitions, turn.text[:30])}
    texts |= {each.text[:30] for trajectory in demo.trajectories.values() for each in trajectory.questions}
    whole, public = (
        study(*more, runs=demo_folder / "runs", data=demo_folder / "benchmark") for more in ((), ("--no-text",))
    )
    for shown, count in ((unpacked(whole), 100), (plain(whole), 0), (plain(public) + unpacked(public), 0)):
        found = [text for text in texts if text in shown]
        assert len(found) > count if count else found == []
    assert ["day1-breakfast" in unpacked(page) for page in (whole, public)] == [True, False]  # in an id
    assert any("cause" in answer for each in json.loads(unpacked(public))["questions"] for answer in each["answers"])


def test_without_text_a_review_keeps_only_its_verdict_and_no_prompt_stays(study, tmp_path):
    write(tmp_path, {"runs/k=9.jsonl": jsonl(rows_of("111110", settings={"prompt": "Answer as in: Birch Bay Inn"}))})
    assert "Answer as in" in unpacked(study())
    evaluation = graded({"k=5.jsonl": jsonl(rows_of("111000"))}, BENCHMARK)
    review(evaluation, "q3", score=0.5, note="Birch", tags=("Birch",), cause="Birch")
    page = study("--no-text")
    assert "Review: Score 0.50." in unpacked(page)
    assert "Birch" not in plain(page) + unpacked(page)


def test_no_secret_and_no_local_path_gets_in(study, camebench, tmp_path):
    failed = {"question_id": "q7", "error": f"401 for {KEY} in /home/ada/memory/client.py"}
    for number in (1, 2):
        settings = {"password": f"swordfish{number}", "index": f"/home/ada/index-{number}", "note": KEY, "k": number}
        rows = [
            {**row, "settings": settings}
            for row in (*rows_of("1100"), failed, {"question_id": "q99", "prediction": "x"})
        ]
        write(tmp_path, {f"my own runs/{number}.jsonl": jsonl(rows) + b"{broken\n"})
    camebench("report", tmp_path / "my own runs/1.jsonl", "--data", tmp_path / "data", "--out", tmp_path / "one.html")
    grouped = study("--group", "index,note,password", runs=tmp_path / "my own runs")
    for page in (grouped, (tmp_path / "one.html").read_text(encoding="utf-8")):
        everything = plain(page) + unpacked(page)
        assert [each for each in (KEY[:9], "swordfish", "/home", tmp_path.name, "own runs") if each in everything] == []
        assert all(each in everything for each in ("client.py", "index-1", "1.jsonl"))


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ('File "/home/ada l/x.py", line 3', 'File "…/x.py", line 3'),
        (r"C:\Users\Ada Lovelace\x.py", "…/x.py"),
        ("sqlite:////srv/a.db and ~/b/c or ../../d/e", "sqlite:…/a.db and …/c or …/e"),
        ("https://example.org/a/b, 1/2/2023, and/or x / y", "https://example.org/a/b, 1/2/2023, and/or x / y"),
    ],
)
def test_a_path_is_cut_to_its_last_name(text, shared):
    assert Redaction([], []).text(text) == shared


def test_a_study_replaces_only_a_study_and_a_report_an_older_report(study, camebench, tmp_path):
    assert study() == study()
    report = ("report", tmp_path / "runs/k=5.jsonl", "--data", tmp_path / "data", "--out", tmp_path / "study.html")
    camebench(*report, status=1)
    older = '<!doctype html><title>x · CAME-Bench Explorer</title><p class="notice">This report holds'
    (tmp_path / "study.html").write_text(older, encoding="utf-8")
    assert "didn't write it" in study(status=1)
    camebench(*report)


def test_figures_say_what_to_install(study, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    assert "camebench-explorer[figures]" in study("--figures", tmp_path / "figures", status=1)
    assert not (tmp_path / "study.html").exists()


@pytest.mark.browser
@pytest.mark.skipif(not chromium_path(), reason="no Chromium on PATH")
def test_figures_are_written_for_print(study, tmp_path):
    study("--figures", tmp_path / "figures")
    names = {path.name for path in (tmp_path / "figures").glob("[!.]*")}
    assert names == {f"{name}.{form}" for name in ("score", "by-stage", "by-k") for form in ("svg", "pdf", "csv")}
    assert "F1 by the fuzzy grader, over the 6 questions" in (tmp_path / "figures/by-k.svg").read_text(encoding="utf-8")
    assert (tmp_path / "figures/by-k.pdf").read_bytes().startswith(b"%PDF")
