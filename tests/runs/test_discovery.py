"""Which files make which runs."""

import gzip

import pytest

from camebench_core.files.sources import from_uploads
from camebench_core.grading.offline import offline_grader
from camebench_core.problems import InputError
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.discovery import Grouping, find_runs, find_runs_at
from tests.support.builders import ASKED, benchmark_of, harness_files, ids, jsonl, trajectory_files, write
from tests.support.packing import workbook, zipped

BENCHMARK = benchmark_of(trajectory_files() | trajectory_files("traj-1", prefix="trip-b"))


def rows(trajectory="traj-0", **cells):
    return [{"trajectory": trajectory, "question_id": name, **cells} for name, *_ in ASKED]


def answers(text, trajectory="traj-0"):
    return jsonl(rows(trajectory, prediction=text))


def retrieval(*turns):
    return jsonl(rows(turn_ids=ids(*turns)))


def harness(answer, folder, dataset="traj-0", prefix="trip-a"):
    return harness_files({"hotel": (answer, 0, [5]), "price": ("1250", 1, [4])}, folder, dataset, prefix)


def found_in(files, benchmark=BENCHMARK, **options):
    return find_runs(from_uploads(files.items()), {}, benchmark=benchmark, **options)


STORE = jsonl([{"turn_id": ids(1)[0], "note": "Elm"}] * 3)
LAYOUTS = {
    "rivals": ({"a.jsonl": answers("A"), "b.jsonl.gz": gzip.compress(answers("B"))}, {"a": 1, "b": 1}),
    "repeats that agree": ({"seed1.jsonl": answers("A"), "seed2.jsonl": answers("A")}, {"seed1": 1, "seed2": 1}),
    "a zip": ({"all.zip": zipped({"x/a.jsonl": answers("A"), "x/b.jsonl": answers("B")})}, {"a": 1, "b": 1}),
    "a folder each": (
        {"s/a/out.jsonl": answers("A"), "s/a/log.txt": b"done", "s/b/out.jsonl": answers("B")},
        {"a": 2, "b": 1},
    ),
    "a second file": ({"mine/answers.jsonl": answers("A"), "mine/found.jsonl": retrieval(1)}, {"mine": 2}),
    "a store": (
        {"mine/answers.jsonl": answers("A"), "mine/store.jsonl": STORE},
        {"mine": 2},
    ),
    "a store beside a rival": (
        {"a/answers.jsonl": answers("A"), "a/store.jsonl": STORE, "b.jsonl": answers("B")},
        {"a": 2, "b": 1},
    ),
    "parts": ({"mine/traj-0.jsonl": answers("A"), "mine/traj-1.jsonl": answers("B", "traj-1")}, {"mine": 2}),
    "parts of other systems": (
        {"a_traj-0.jsonl": answers("A"), "b_traj-1.jsonl": answers("B", "traj-1")},
        {"a_traj-0": 1, "b_traj-1": 1},
    ),
    "parts with other settings": ({"k5.jsonl": answers("A"), "k9.jsonl": answers("B", "traj-1")}, {"k5": 1, "k9": 1}),
    "the harness and a log": (
        harness("A", "mine") | {"mine/steps.jsonl": jsonl(rows(said="Elm Court Hotel is near", ok=True))},
        {"mine": 4},
    ),
    "parts of rivals": (
        {f"r/{part}/{name}.jsonl": answers(name, part) for part in ("traj-0", "traj-1") for name in ("a", "b")},
        {"a": 2, "b": 2},
    ),
    "steps of rivals": (
        {f"{name}_answers.jsonl": answers(name) for name in "ab"}
        | {"a_retrieval.jsonl": retrieval(1), "b_retrieval.jsonl": retrieval(2)},
        {"a": 2, "b": 2},
    ),
    "the harness": (harness("A", "mine/traj-0") | harness("B", "mine/traj-1", "traj-1", "trip-b"), {"mine": 6}),
    "the harness twice": (harness("A", "r/k5/traj-0") | harness("A", "r/k10/traj-0"), {"k5": 3, "k10": 3}),
}


@pytest.mark.parametrize("benchmark", [BENCHMARK, None], ids=["with its data", "without"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_files_are_grouped_into_runs_with_names_of_their_own(layout, benchmark):
    files, expected = LAYOUTS[layout]
    runs, problems = found_in(files, benchmark)
    assert {run.name: len(run.files) for run in runs} == expected
    assert not problems
    assert all(run.joined(BENCHMARK).predictions for run in runs)


def test_the_user_can_overrule_the_grouping():
    parts = LAYOUTS["parts"][0]
    assert [run.name for run in found_in(parts, grouping=Grouping.RUN_PER_FILE).runs] == ["traj-0", "traj-1"]
    (run,) = found_in(LAYOUTS["repeats that agree"][0], grouping=Grouping.ONE_RUN).runs
    assert len(run.joined(BENCHMARK).predictions) == 4


def test_a_file_that_belongs_to_no_run_is_named():
    others = {"config.json": b'{"model": "m", "k": 5}', "c.jsonl": b'{"question_id": '}
    runs, problems = found_in({"a.jsonl": answers("A"), "b.jsonl": answers("B"), **others})
    assert [run.name for run in runs] == ["a", "b"]
    assert {problem.file for problem in problems} == others.keys()
    with pytest.raises(InputError, match="None of these 2 files"):
        found_in({"a.txt": b"done", "b.txt": b"done"})


SYSTEMS = [*rows(system="bm25", prediction="A"), *rows(system="dense", prediction="B")]
SHEETS = {name: [["trajectory", "question_id", "prediction"], *([*row.values()] for row in rows(prediction=answer))]
          for name, answer in (("bm25", "A"), ("dense", "B"))}  # fmt: skip


@pytest.mark.parametrize(
    "files", [{"k5.jsonl": jsonl(SYSTEMS)}, {"k5.xlsx": workbook(**SHEETS)}], ids=["rows", "all_scores"]
)
def test_one_file_holds_several_runs(files):
    runs = [run.joined(BENCHMARK) for run in found_in(files).runs]
    assert [(run.name, run.settings["k"], run.predictions["traj-0", "hotel"].answer) for run in runs] == [
        ("bm25", 5, "A"),
        ("dense", 5, "B"),
    ]


def test_two_paths_are_two_runs_even_where_they_would_fit_together(tmp_path):
    write(tmp_path, {"a/seed1/out.jsonl": answers("A"), "b/seed2/out.jsonl": answers("B", "traj-1")})
    runs, _ = find_runs_at([tmp_path / "a", tmp_path / "b/seed2/out.jsonl", tmp_path / "a"], {})
    assert [run.name for run in runs] == ["a/seed1", "b/seed2"]
    assert [(run.settings["system"], run.settings["seed"]) for run in runs] == [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    "expected",
    [
        {"x/y/a.jsonl": "a", "elsewhere/b.jsonl": "b"},
        {"x/bm25/run.jsonl": "bm25", "else/where/dense/run.jsonl": "dense"},
        {"x/bm25/seed1.jsonl": "bm25/seed1", "y/dense/seed2.jsonl": "dense/seed2"},
        {"x/k5/a.jsonl": "k5/a", "y/k9/b.jsonl": "k9/b"},
    ],
)
def test_the_folders_above_a_path_are_in_its_name_only_where_they_say_something(tmp_path, expected):
    write(tmp_path, dict.fromkeys(expected, answers("A")))
    runs, _ = find_runs_at([tmp_path / path for path in expected], {})
    assert [run.name for run in runs] == list(expected.values())


def test_two_models_by_two_prompts(samples, locomo):
    runs, _ = find_runs_at([samples / "locomo/runs/full_context"], {}, benchmark=locomo)
    joined = [run.joined(locomo) for run in runs]
    assert {
        (run.settings["model"], run.settings["prompt"]): Evaluation(run, offline_grader("auto", run)).summary.correct
        for run in joined
    } == {
        ("gpt-4.1-mini", "cot"): 1427,
        ("gpt-4.1-mini", "memos"): 1264,
        ("gpt-4o-mini", "cot"): 1231,
        ("gpt-4o-mini", "memos"): 1145,
    }


@pytest.mark.parametrize("benchmark", [BENCHMARK, None])
@pytest.mark.parametrize("other", [{"memory_snippets": ["A note"]}, {"trajectory": "traj-1", "turn_ids": []}])
@pytest.mark.parametrize(("change", "runs"), [({}, 1), ({"system": "mine"}, 2), ({"k": 9}, 2)])
def test_files_that_record_other_settings_are_neither_steps_nor_parts_of_one_run(benchmark, other, change, runs):
    settings = {"system": "bm25", "k": 5}
    files = {
        "p/a.jsonl": jsonl(rows(turn_ids=ids(1), settings=settings)),
        "p/b.jsonl": jsonl(rows(**other, settings=settings | change)),
    }
    assert len(found_in(files, benchmark if change else BENCHMARK).runs) == runs
