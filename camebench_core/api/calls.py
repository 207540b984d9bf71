"""The calls that load, make, grade and compare runs."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from camebench_core.api.results import Advice, Benchmark, Comparison, Grades, Run, Table, tell
from camebench_core.experiments.run_scores import BREAKDOWNS
from camebench_core.experiments.selection import grid_of
from camebench_core.experiments.table import Experiment
from camebench_core.files.sources import StrPath, from_paths
from camebench_core.formats.loading import open_paths
from camebench_core.formats.table.roles import ROLES, unknown_roles
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL
from camebench_core.results import advice, comparison
from camebench_core.retrieval.measures import SCORE, default_measure
from camebench_core.runs import run as run_model
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.in_memory import rows_as_file
from camebench_core.runs.join import join
from camebench_core.runs.named_settings import merged, settings_from_names
from camebench_core.runs.reading import read_run
from camebench_core.services.evaluate import evaluate, of_answers
from camebench_core.services.make_runs import RunOptions, run_system
from camebench_core.services.readings import with_choices
from camebench_core.systems.calls import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from pandas import DataFrame


def load_benchmark(path: StrPath) -> Benchmark:
    """Reads anything that `--data` takes. Raises `InputError` for input that can't be used."""
    return Benchmark(open_paths([path]))


def load_run(
    *paths: "StrPath | DataFrame | Iterable[Mapping[str, Any]]",
    benchmark: Benchmark | None = None,
    fields: Mapping[str, str] | None = None,
    name: str | None = None,
) -> Run:
    """Reads one run: its files and folders, or its rows. `fields` maps roles to field names, as `--field` does."""
    if not paths:
        raise ValueError("name at least one file or folder, or give a DataFrame or a list of rows")
    if not isinstance(benchmark, Benchmark | None):
        raise TypeError("benchmark must be what load_benchmark(path) returns")
    if unknown := unknown_roles(fields or {}):
        raise ValueError(f"unknown roles {sorted(unknown)}; the roles are {list(ROLES)}")
    files = from_paths(each for each in paths if isinstance(each, str | os.PathLike))
    held = [each for each in paths if not isinstance(each, str | os.PathLike)]
    files += [rows_as_file(rows, f"rows {number}" if number else "rows") for number, rows in enumerate(held)]
    try:
        return Run(
            join(
                read_run(files, fields or {}, name or ("run" if held else None)),
                benchmark._benchmark if benchmark else None,
            )
        )
    except Ambiguous as doubt:
        raise with_choices(doubt, advice='Pass one as fields={"ROLE": "NAME"}.') from None


def run(
    system: str | Callable[..., Any],
    benchmark: Benchmark,
    *,
    name: str | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    reader: str | None = None,
    prompt: StrPath | None = None,
    budget: int | None = None,
    workers: int | None = None,
    trajectories: Sequence[str] = (),
    limit: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> Run:
    """Runs a function, a class or a built-in system, as `camebench run` does. Only with `out` is a file kept."""
    if any(number is not None and number <= 0 for number in (budget, workers, limit, timeout)):
        raise ValueError("budget, workers, limit and timeout must be above 0")
    values = {key: [value] for key, value in {**(settings or {}), **more_settings}.items()}
    chosen = [trajectories] if isinstance(trajectories, str) else trajectories
    with tempfile.TemporaryDirectory() as folder:
        path = Path(out or Path(folder, "run.jsonl"))
        options = RunOptions(path, tell, reader, prompt, budget, workers, overwrite)
        (file,) = run_system(system, benchmark._benchmark, values, options, chosen, limit, timeout)
        read = read_run(from_paths([path]), {}, name or (None if out else file.spec.settings["system"]))
        return Run(join(read, benchmark._benchmark))


def _unwrapped(*given: Run) -> list[run_model.Run]:
    if not given or not all(isinstance(each, Run) for each in given):
        raise TypeError("give each run as an argument of its own, as load_run(path) returns it")
    return [each._run for each in given]


def grade(
    run: Run,
    *,
    grader: str = "auto",
    model: str = DEFAULT_MODEL,
    measure: str | None = None,
    k: int | None = None,
    judge_prompt: StrPath | None = None,
) -> Grades:
    """`grader` is "auto", "recorded", "fuzzy" or "llm". The last sends requests to `OPENAI_BASE_URL`."""
    (graded,) = evaluate(_unwrapped(run), grader, model, measure=measure, k=k, judge_prompt=judge_prompt)
    return Grades(graded, graded if measure else of_answers(graded))


def compare(
    baseline: Run,
    run: Run,
    *,
    grader: str = "auto",
    model: str = DEFAULT_MODEL,
    measure: str | None = None,
    k: int | None = None,
    judge_prompt: StrPath | None = None,
) -> Comparison:
    """Grades both runs with one grader, and compares them on the questions graded in both."""
    graded = evaluate(_unwrapped(baseline, run), grader, model, measure=measure, k=k, judge_prompt=judge_prompt)
    return Comparison(comparison.compare(*graded))


def table(
    *runs: Run,
    group: str | Sequence[str] = (),
    by: str | None = None,
    baseline: str | Run = "",
    published: bool = False,
    labels: Mapping[str, str] | None = None,
    digits: int | None = None,
    grader: str = "auto",
    model: str = DEFAULT_MODEL,
    measure: str | None = None,
    k: int | None = None,
    judge_prompt: StrPath | None = None,
) -> Table:
    """Ranks the runs on the questions graded in all of them. The options are those of `camebench table`."""
    if by not in (None, *BREAKDOWNS):
        raise ValueError(f"by must be one of {list(BREAKDOWNS)}")
    own = _unwrapped(*runs)
    named = settings_from_names([[each.name] for each in own])
    own = [replace(each, settings=merged(more, each.settings)) for each, more in zip(own, named, strict=True)]
    grid, problems = grid_of(evaluate(own, grader, model, measure=measure, k=k, judge_prompt=judge_prompt))
    settings = [name.strip() for name in (group.split(",") if isinstance(group, str) else group) if name.strip()]
    reference = baseline._run.name if isinstance(baseline, Run) else baseline
    experiment = Experiment(grid, settings, by, reference, (), published, digits)
    return Table(experiment.labelled(labels or {}), [*problems, *(each for run in own for each in run.problems)])


def advise(run: Run, *, measure: str | None = None, k: int | None = None) -> Advice:
    """Tries changes on the run's own retrieval, offline."""
    if measure == SCORE:
        raise ValueError("trials have no answers to score: choose a measure of retrieval")
    own = _unwrapped(run)
    (graded,) = evaluate(own, "auto", "", measure=measure or default_measure(own).id, k=k)
    return Advice(advice.advise(advice.require_retrieval(graded)))
