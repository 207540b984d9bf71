"""The public Python API. Everything else in the package may change between releases."""

import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from camebench_core import model
from camebench_core.export import records
from camebench_core.export.advice import advice_record, score_record
from camebench_core.files.sources import StrPath, from_paths
from camebench_core.formats.loading import open_paths
from camebench_core.formats.table.mapping import unknown_roles
from camebench_core.formats.table.roles import ROLES
from camebench_core.grading.judge.endpoint import DEFAULT_MODEL
from camebench_core.results import advice, comparison, evaluation
from camebench_core.retrieval.measures import SCORE, default_measure
from camebench_core.runs import run as run_model
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run
from camebench_core.services.evaluate import evaluate, of_answers
from camebench_core.services.make_runs import RunOptions, run_system
from camebench_core.services.readings import with_choices
from camebench_core.systems.calls import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from pandas import DataFrame


def _frame(rows: Iterable[Mapping[str, Any]], columns: list[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(list(rows), columns=columns)


class Benchmark:
    """A loaded benchmark. Get one from `load_benchmark`."""

    def __init__(self, benchmark: model.Benchmark) -> None:
        self._benchmark = benchmark

    def __repr__(self) -> str:
        return repr(self._benchmark)

    def to_dict(self) -> dict[str, Any]:
        """What `camebench inspect --json` prints."""
        return records.benchmark_record(self._benchmark)

    def turns(self) -> "DataFrame":
        """One row per turn."""
        columns = ["id", "role", "text", "time", "partitions", "action", "entities"]
        trajectories = self._benchmark.trajectories.values()
        rows = (
            {"trajectory": each.id, **{name: getattr(turn, name) for name in columns}}
            for each in trajectories
            for turn in each.turns
        )
        return _frame(rows, ["trajectory", *columns])

    def questions(self) -> "DataFrame":
        """One row per question."""
        columns = ["id", "type", "text", "gold", "answer_turn_ids"]
        trajectories = self._benchmark.trajectories.values()
        return _frame(
            ({"trajectory": each.id, **vars(question)} for each in trajectories for question in each.questions),
            ["trajectory", *columns],
        )


class Run:
    """A loaded run. Get one from `load_run`, and pass it to `grade` or `compare`."""

    def __init__(self, run: run_model.Run) -> None:
        self._run = run

    def __repr__(self) -> str:
        return repr(self._run)


class Grades:
    """A run under one grader. Get it from `grade`."""

    def __init__(self, graded: evaluation.Evaluation, rows: evaluation.Evaluation) -> None:
        self._evaluation, self._rows = graded, rows

    def to_dict(self) -> dict[str, Any]:
        """What `camebench score --json` prints."""
        return score_record(self._rows, advice.advice_for(self._evaluation))

    def questions(self) -> "DataFrame":
        """One row per question, with its scores, stage and causes."""
        return _frame(records.result_rows(self._rows, self._rows.results))


class Comparison:
    """Two runs under one grader. Get it from `compare`."""

    def __init__(self, compared: comparison.Comparison) -> None:
        self._comparison = compared

    def to_dict(self) -> dict[str, Any]:
        """What `camebench compare --json` prints."""
        return records.comparison_record(self._comparison)

    def questions(self) -> "DataFrame":
        """One row per question that is graded in both runs."""
        columns = ["trajectory", "id", "type", "baseline_f1", "run_f1", "difference"]
        rows = (
            (*pair.run.key, pair.run.question.type, pair.baseline.f1, pair.run.f1, pair.difference)
            for pair in self._comparison.pairs
        )
        return _frame((dict(zip(columns, row, strict=True)) for row in rows), columns)


class Advice:
    """Why a run's retrieval missed, and what would help. Get it from `advise`."""

    def __init__(self, advised: advice.Advice) -> None:
        self._advice = advised

    def to_dict(self) -> dict[str, Any]:
        """What `camebench advise --json` prints."""
        return advice_record(self._advice)

    def trials(self) -> "DataFrame":
        """One row per change that was tried, the greatest gain first."""
        return _frame(self.to_dict()["trials"])


def load_benchmark(path: StrPath) -> Benchmark:
    """Reads anything that `--data` takes. Raises `InputError` for input that can't be used."""
    return Benchmark(open_paths([path]))


def load_run(*paths: StrPath, benchmark: Benchmark | None = None, fields: Mapping[str, str] | None = None) -> Run:
    """Reads the files and folders of one run. `fields` maps roles to field names, as `--field` does."""
    if not paths:
        raise ValueError("name at least one file or folder")
    if unknown := unknown_roles(fields or {}):
        raise ValueError(f"unknown roles {sorted(unknown)}; the roles are {list(ROLES)}")
    try:
        return Run(join(read_run(from_paths(paths), fields or {}), benchmark._benchmark if benchmark else None))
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
        path, tell = Path(out or Path(folder, "run.jsonl")), partial(print, file=sys.stderr)
        options = RunOptions(path, tell, reader, prompt, budget, workers, overwrite)
        (file,) = run_system(system, benchmark._benchmark, values, options, chosen, limit, timeout)
        read = read_run(from_paths([path]), {}, name or (None if out else file.spec.settings["system"]))
        return Run(join(read, benchmark._benchmark))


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
    (graded,) = evaluate([run._run], grader, model, measure=measure, k=k, judge_prompt=judge_prompt)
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
    graded = evaluate([baseline._run, run._run], grader, model, measure=measure, k=k, judge_prompt=judge_prompt)
    return Comparison(comparison.compare(*graded))


def advise(run: Run, *, measure: str | None = None, k: int | None = None) -> Advice:
    """Tries changes on the run's own retrieval, offline."""
    if measure == SCORE:
        raise ValueError("trials have no answers to score: choose a measure of retrieval")
    (graded,) = evaluate([run._run], "auto", "", measure=measure or default_measure([run._run]).id, k=k)
    return Advice(advice.advise(advice.require_retrieval(graded)))
