import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from camebench_core.experiments.run_scores import RunScores
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.job import JudgeJob, prompts_of
from camebench_core.problems import InputError
from camebench_core.scoring import Verdict
from camebench_core.services import score_cache
from camebench_core.services.run_catalog import RunCatalog, other_answers
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.runs import RunInfo, run_id
from tests.support.builders import benchmark_of, jsonl, run_of, trajectory_files
from tests.support.studies import ASKED, BENCHMARK, GOLD, evaluated, rows_of

DATA = replace(BENCHMARK, listed_as="data")
JUDGE = Judge.at("http://127.0.0.1:1/v1", "judge")


def keep(name, marks, **more):
    files = {f"{name}.jsonl": jsonl(rows_of(marks, **more))}
    return RunCatalog(Workspace()).keep(list(files.items()), {}, run_of(files, BENCHMARK), DATA)


def start(benchmark=BENCHMARK, data_id="data", catalog=None):
    """The scores by name after a restart, and the names of the runs that had to be read for them."""
    read = []
    all_scores = (catalog or RunCatalog(Workspace())).all_scores(
        replace(benchmark, listed_as=data_id), lambda _, doing: read.append(doing.split()[-1])
    )
    return {info.name: run_scores for info, run_scores in all_scores}, read


def judge(marks, count=99):
    job = JudgeJob("", [prompts_of(evaluated(marks).run)], JUDGE, Workspace().verdicts)
    for key in list(job.prompts)[:count]:
        job.save_verdict(key, Verdict())
    return job.grader_id


def test_a_restart_reads_no_run_and_gives_the_same_scores(home):
    keep("a", "110", context_tokens=7)
    cached, read = start()
    assert (read, cached["a"].default.summary) == ([], evaluated("110", context_tokens=7).summary)
    shutil.rmtree(home / "cache")
    rebuilt, read = start()
    assert (read, rebuilt["a"].record, start()[1]) == (["a"], cached["a"].record, [])


@pytest.mark.parametrize("damage", [lambda content: content[:-9], lambda content: b"", lambda content: content[::-1]])
def test_a_damaged_entry_is_made_again(home, damage):
    keep("a", "110")
    (path,) = (home / "cache/scores").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    all_scores, read = start()
    assert (read, all_scores["a"].default.summary.correct) == (["a"], 2)


def test_a_cache_that_cant_be_written_costs_only_time(home):
    home.mkdir()
    (home / "cache").write_text("in the way")
    keep("a", "110")
    assert start()[0]["a"].default.summary.correct == 2


def test_it_holds_no_plain_text_and_goes_with_its_run(home):
    key = keep("a", "1")
    (path,) = (home / "cache/scores").iterdir()
    assert GOLD.encode() not in path.read_bytes()
    RunCatalog(Workspace()).delete(key)
    assert not path.exists()


def test_other_gold_gives_other_scores():
    keep("a", "110", turn_ids=["trip-a-turn-1"])
    other = benchmark_of(trajectory_files(asked=[(*asked[:3], "Birch Bay Inn", [1]) for asked in ASKED]))
    assert (start(other, "other")[0]["a"].default.scores[:3], start()[0]["a"].default.scores[:3]) == (
        [0, 0, 1],
        [1, 1, 0],
    )


def test_any_change_to_the_code_outdates_it(tmp_path, monkeypatch):
    (tmp_path / "code/grading").mkdir(parents=True)
    (source := tmp_path / "code/grading/new.py").write_text("import rapidfuzz\nLIMIT = 1")
    versions = {score_cache.code_version(tmp_path / "code")}
    source.write_text("import rapidfuzz\nLIMIT = 2")
    versions.add(score_cache.code_version(tmp_path / "code"))
    monkeypatch.setattr(score_cache, "version", lambda name: "99")
    versions.add(score_cache.code_version(tmp_path / "code"))
    assert len(versions) == 3
    keep("a", "1")
    monkeypatch.setattr(score_cache, "_CODE_VERSION", versions.pop())
    assert start()[1] == ["a"]


def test_verdicts_outdate_only_the_runs_that_they_can_change():
    keep("a", "110")
    keep("b", "---00")
    running = RunCatalog(Workspace())
    start(catalog=running)
    grader = judge("110", count=1)
    all_scores, read = start()
    assert (read, all_scores["a"].record.by_grader[grader].summary.graded) == (["a"], 1)
    judge("110")
    assert start(catalog=running)[0]["a"].record.by_grader[grader].summary.graded == 3
    judge("---00")
    assert start()[1] == ["b"]


def test_other_runs_are_under_the_selected_grader_or_say_that_they_are_not():
    keep("judged", "1", f1=0, precision=0, recall=0)
    keep("plain", "0")
    keep("absent", "-1")
    all_scores, result = RunCatalog(Workspace()).all_scores(DATA), evaluated("1").results[0]

    def statuses(grader):
        return {each.run.name: (each.status, each.other_grader) for each in other_answers(all_scores, result, grader)}

    assert statuses("fuzzy") == {"judged": ("correct", ""), "plain": ("wrong", "")}
    assert statuses("recorded") == {"judged": ("wrong", ""), "plain": ("wrong", "fuzzy grader")}


def test_edited_settings_outlast_a_restart_and_keeping_again():
    key = keep("a", "1", settings={"k": 5, "seed": 1})
    assert RunCatalog(Workspace()).scored_runs(DATA)[0].settings == {"k": 5, "seed": 1}
    Workspace().runs.set_settings({key: {"k": 6}})
    keep("a", "1", settings={"k": 5, "seed": 1})
    assert RunCatalog(Workspace()).scored_runs(DATA)[0].settings == {"k": 6}


def test_a_waiting_run_joins_its_data_and_never_the_demo():
    RunCatalog(Workspace()).keep_waiting([("a.jsonl", jsonl(rows_of("1")))], {}, "a", {}, "its trips")
    catalog = RunCatalog(Workspace())
    (info,) = catalog.listed("data").values()
    with pytest.raises(InputError, match="waits for its trips"):
        catalog.get(info, replace(BENCHMARK, listed_as="demo"))
    assert isinstance(start()[0]["a"], RunScores)


def test_runs_from_one_file_share_it_until_the_last_is_deleted():
    runs, files = Workspace().runs, [("all.jsonl", b"x" * 300_000)]
    parts = [RunInfo(run_id(files, fields), "part", fields) for fields in ({"prediction": name} for name in "abc")]
    for part in (*parts, parts[0]):
        runs.keep(part, files)
    assert (Workspace().home / "workspace.sqlite").stat().st_size < 600_000
    for part in parts:
        assert runs.files(part.id) == files
        runs.delete(part.id)
        assert runs.files(part.id) == []


def test_a_run_of_format_1_keeps_its_files_and_takes_settings(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.executescript((Path(__file__).parents[1] / "workspace/format_1.sql").read_text(encoding="utf-8"))
        files = connection.execute("SELECT name, content FROM run_files").fetchall()
    (info,) = Workspace().runs.listed()
    Workspace().runs.set_settings({info.id: {"k": 5}})
    assert (Workspace().runs.files(info.id), Workspace().runs.settings()) == (files, {info.id: {"k": 5}})
