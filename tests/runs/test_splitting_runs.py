"""One file of several systems or settings."""

import pytest

from camebench_core import load_run
from camebench_core.files.sources import SourceFile
from camebench_core.problems import InputError
from camebench_core.runs.discovery import find_runs
from tests.support import wild
from tests.support.builders import benchmark_of, graded, jsonl, messages, run_of, trajectory_files, write
from tests.support.result_tables import choices
from tests.support.wild import files, grouped, listed, mean

SYSTEMS = {"graph": lambda o: o.right, "full_context": lambda o: o.found}


def asked(o):
    return {"question": o.question, "gold": o.gold}


def outcome(name, o):
    return {"response": f"{name}: {o.answer}", "correct": SYSTEMS[name](o), "latency": 1 + o.f1}


def rows_of(name):
    return listed(lambda o: asked(o) | outcome(name, o))


def parts_of(document):
    return [run for run in find_runs([SourceFile.of(*file) for file in files(document).items()], {}).runs if run.part]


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


@pytest.mark.parametrize("shape", [*IN_ROWS, *IN_FIELDS])
def test_one_run_of_several_systems_is_asked_about(shape):
    offered = choices(files((IN_ROWS | IN_FIELDS)[shape]), wild.locomo())
    assert offered == pytest.approx({f"only={name}": mean(right) for name, right in SYSTEMS.items()})


def test_a_system_with_few_rows_and_a_run_that_was_written_twice_are_asked_about():
    assert len(choices(IN_ROWS["a field"][:40])) == 2
    assert list(choices(rows_of("graph") + rows_of("full_context"))) == ["only=pass=1", "only=pass=2"]


TRIALS = {
    "a field": [row | {"trial": at} for at, name in enumerate(SYSTEMS, 1) for row in rows_of(name)],
    "keys": {f"run_{at}": rows_of(name) for at, name in enumerate(SYSTEMS, 1)},
    "a list": {"trials": [{"results": rows_of(name)} for name in SYSTEMS]},
    "a list in each row": listed(lambda o: asked(o) | {"trials": [outcome(name, o) for name in SYSTEMS]}),
}


@pytest.mark.parametrize("shape", TRIALS)
def test_trials_give_their_mean_as_one_run_and_are_repeats_as_several(shape):
    evaluation = graded(files(TRIALS[shape]), wild.locomo())
    assert evaluation.summary.f1 == pytest.approx(sum(map(mean, SYSTEMS.values())) / 2)
    assert [part.settings["trial"] for part in parts_of(TRIALS[shape])] == [1, 2]
    with pytest.raises(InputError, match="several trials"):
        graded(files(TRIALS[shape]), wild.locomo(), "fuzzy")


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


def test_the_command_and_python_list_each_reading_with_its_figure(tmp_path, camebench):
    path = write(tmp_path, {"run.jsonl": jsonl(IN_FIELDS["objects"])}) / "run.jsonl"
    assert '0.5556 accuracy over 36 rows   --field "only=graph"' in camebench("score", path, status=1).stderr
    assert camebench("score", path, "--field", "only=graph", "--json")["summary"]["correct"] == 20
    assert "No system here is named “x”" in camebench("score", path, "--field", "only=x", status=1).stderr
    with pytest.raises(InputError, match=r"0\.5556 accuracy over 36 rows   only=graph"):
        load_run(path)
