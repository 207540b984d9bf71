"""One file of several systems or settings."""

import pytest

from camebench_core.files.sources import SourceFile
from camebench_core.problems import InputError, Need
from camebench_core.runs.splitting import split_runs
from tests.support import wild
from tests.support.builders import benchmark_of, jsonl, messages, run_of, trajectory_files, write
from tests.support.wild import files, grouped, listed, mean

SYSTEMS = {"graph": lambda o: o.right, "full_context": lambda o: o.found}


def asked(o):
    return {"question": o.question, "gold": o.gold}


def outcome(name, o):
    return {"response": f"{name}: {o.answer}", "correct": SYSTEMS[name](o), "latency": 1 + o.f1}


def rows_of(name):
    return listed(lambda o: asked(o) | outcome(name, o))


def parts_of(document):
    return split_runs([SourceFile.of(*file) for file in files(document).items()], {})


IN_ROWS = {
    "a field": [row | {"method": name} for name in SYSTEMS for row in rows_of(name)],
    "keys": {"accuracy": 0.1, "results": {name: rows_of(name) for name in SYSTEMS}},
    "keys above groups": {name: grouped(lambda o, name=name: asked(o) | outcome(name, o)) for name in SYSTEMS},
    "a list of systems": [{"name": name, "accuracy": 0.1, "results": rows_of(name)} for name in SYSTEMS],
    "whole rows under a question": listed(lambda o: {name: asked(o) | outcome(name, o) for name in SYSTEMS}),
}
IN_FIELDS = {
    "objects": listed(lambda o: asked(o) | {name: outcome(name, o) for name in SYSTEMS}),
    "prefixes": listed(lambda o: asked(o) | {f"{n}_{key}": v for n in SYSTEMS for key, v in outcome(n, o).items()}),
    "suffixes": listed(lambda o: asked(o) | {f"{key}_{n}": v for n in SYSTEMS for key, v in outcome(n, o).items()}),
    "a list in each row": listed(lambda o: asked(o) | {"runs": [{"system": n} | outcome(n, o) for n in SYSTEMS]}),
}


@pytest.mark.parametrize("data", [wild.locomo, lambda: None], ids=["with the benchmark", "alone"])
@pytest.mark.parametrize("shape", [*IN_ROWS, *IN_FIELDS])
def test_each_part_is_a_run_of_its_own(shape, data):
    document = (IN_ROWS | IN_FIELDS)[shape]
    parts = parts_of(document)
    assert [part.name for part in parts] == list(SYSTEMS)
    for part in parts:
        run = run_of(files(document), data(), part.fields)
        scores = [each.recorded.f1 for each in run.predictions.values()]
        assert (sum(scores) / 36, len(scores), messages(run)) == (mean(SYSTEMS[part.name]), 36, "")
        assert all(each.answer.startswith(part.name) for each in run.predictions.values())
        assert list(run.settings.values()) == [part.name]


@pytest.mark.parametrize("shape", IN_ROWS)
def test_unsplit_rows_are_read_with_the_last_answer_and_a_warning_that_names_the_systems(shape):
    run = run_of(files(IN_ROWS[shape]), wild.locomo())
    assert (run.repeated, run.problems[0].remedy.need) == (36, Need.CHOOSE_A_SYSTEM)
    assert "“graph”, “full_context”" in run.problems[0].message
    assert all(each.answer.startswith("full_context") for each in run.predictions.values())


@pytest.mark.parametrize("shape", IN_FIELDS)
def test_unsplit_fields_are_refused_with_their_names(shape):
    with pytest.raises(InputError, match=r"several models' predictions: .*graph.*full_context"):
        run_of(files(IN_FIELDS[shape]), wild.locomo())


def test_cutoffs_and_combinations_of_settings():
    cutoffs = listed(
        lambda o: asked(o) | {"results": {"top_10": outcome("full_context", o), "top_50": outcome("graph", o)}}
    )
    assert [part.name for part in parts_of(cutoffs)] == ["top_10", "top_50"]
    assert sum(each.recorded.f1 for each in run_of(files(cutoffs), None, {"only": "top_50"}).predictions.values()) == 20
    grid = [row | {"model": model, "k": k} for model in "ab" for k in (5, 10) for row in rows_of("graph")]
    assert [(part.name, part.settings) for part in parts_of(grid)][1] == ("a, k=10", {"model": "a", "k": 10})


def test_one_system_is_not_split():
    retried = rows_of("graph") + rows_of("graph")[:20]
    stages = listed(lambda o: asked(o) | {"raw_response": f"So: {o.answer}", "final_response": o.answer})
    two_trips = {
        name: [{"id": "hotel", "output": name}, {"id": "price", "output": name}] for name in ("traj-0", "traj-1")
    }
    assert [parts_of(document) for document in (retried, stages, two_trips)] == [[], [], []]
    twins = benchmark_of(trajectory_files() | trajectory_files("traj-1", prefix="trip-b"))
    assert len(run_of(files(two_trips), twins).predictions) == 4


def test_the_command_says_how_to_choose(tmp_path, camebench):
    path = write(tmp_path, {"run.jsonl": jsonl(IN_FIELDS["objects"])}) / "run.jsonl"
    assert '--field "only=graph"' in camebench("score", path, status=1).stderr
    assert camebench("score", path, "--field", "only=graph", "--json")["summary"]["correct"] == 20
    assert "There are “graph”, “full_context”" in camebench("score", path, "--field", "only=x", status=1).stderr
