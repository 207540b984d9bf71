"""What `run` and `answer` do, for the commands and the API: from a system, or another run, to run files."""

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from camebench_core.files.sources import StrPath, fingerprint
from camebench_core.llm.endpoint import Endpoint, configured_url
from camebench_core.llm.served import identify
from camebench_core.llm.transport import RetryPolicy
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, Progress, no_progress, some_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.services.workspace import Workspace
from camebench_core.systems.answers import FULL_CONTEXT, AnswerPlan, usual_budget
from camebench_core.systems.budget import Budget, default_budget
from camebench_core.systems.calls import DEFAULT_TIMEOUT, Caller
from camebench_core.systems.loading import load_system
from camebench_core.systems.out_file import OutFile, open_out_file
from camebench_core.systems.reader import Reader, ReaderJob, reader_template
from camebench_core.systems.rows import Origin, PlainRow, RunSpec
from camebench_core.systems.runner import Runner, Target
from camebench_core.systems.secrets import Secrets, secret_key
from camebench_core.systems.selection import chosen_questions
from camebench_core.systems.system import Settings

_RESERVED = ("system", "reader", "budget", "budget_unit", "evidence")


@dataclass(frozen=True)
class RunOptions:
    out: Path
    tell: Callable[[str], None]
    reader: str | None = None
    prompt: StrPath | None = None
    budget: int | None = None
    workers: int | None = None
    overwrite: bool = False
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(no_progress)


def run_system(
    code: str | Callable[..., Any],
    benchmark: Benchmark,
    values: Mapping[str, Sequence[Any]],
    options: RunOptions,
    trajectories: Sequence[str] = (),
    limit: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[OutFile]:
    """One run for each combination of the settings' `values`. With several, `options.out` is their folder."""
    workspace = Workspace()
    keys, reader = chosen_questions(benchmark, trajectories, limit), _reader(options, workspace)
    usual = None if code == FULL_CONTEXT else default_budget(benchmark.trajectories.values())
    budget = Budget(options.budget) if options.budget else usual
    system = load_system(code, workspace.replies, has_budget=bool(budget))
    secrets = Secrets(lambda: secret_key(workspace.home))
    ours = {**(reader.settings if reader else {}), **(budget.settings if budget else {})}
    origin = Origin(benchmark.fingerprint, system.version.digest if system.version else "")
    swept = [name for name in values if len(values[name]) > 1]
    if swept and options.out.is_file():
        raise InputError("is a file, and a repeated --set writes its runs into a folder", str(options.out))
    plans = []
    for combination in product(*values.values()):
        settings = system.with_defaults(dict(zip(values, combination, strict=True)))
        shown = secrets.hide(_as_json(settings))
        own = {f"system.{name}" if name in (*_RESERVED, *ours) else name: value for name, value in shown.items()}
        spec = RunSpec({"system": system.name, **own, **ours}, lambda key: origin, system.sees_evidence, tuple(ours))
        path = options.out / _file_name({name: shown[name] for name in swept}) if swept else options.out
        plans.append((system.arguments(settings), path, spec))
    if len(keys) < (total := sum(len(each.questions) for each in benchmark.trajectories.values())):
        options.tell(f"Asking {len(keys):,} of {total:,} questions.")
    with ExitStack() as stack:
        targets = []
        for arguments, path, spec in plans:
            opening = open_out_file(path, spec, system.version, options.tell, overwrite=options.overwrite)
            targets.append(Target(arguments, stack.enter_context(opening), keys))
        with closing(Caller(options.workers or 1, timeout)) as caller:
            Runner(system, benchmark, budget, secrets, caller).run(targets, keys, options.tell)
        for target in targets:
            if reader and target.has_worked:
                _read(list(target.file.rows.values()), set(keys), benchmark.trajectories, reader, target.file, options)
    if failed := [target.file.path.name for target in targets if not target.has_worked]:
        where = f" for {some_of(failed)}" if swept else ""
        raise InputError(f"{system.name} failed on every question that it was asked{where}, so the run stopped.")
    return [target.file for target in targets]


def answer_run(source: Run, options: RunOptions, *, add_evidence: bool) -> OutFile:
    reader = _reader(options, Workspace())
    assert reader
    budget = Budget(options.budget) if options.budget else usual_budget(source)
    plan = AnswerPlan(source, reader, budget, add_evidence=add_evidence)
    with open_out_file(options.out, plan.spec, None, options.tell, overwrite=options.overwrite) as file:
        kept = {key: row for key, row in file.rows.items() if not row.system_failed}
        file.stores = plan.stores
        rows = [kept.get(row.key, row) for row in plan.rows()]
        _read(rows, source.predictions, source.trajectories, reader, file, options)
    return file


def _reader(options: RunOptions, workspace: Workspace) -> Reader | None:
    template = reader_template(options.prompt) if options.prompt else None
    if options.reader is None:
        if template:
            raise InputError("The prompt is the reader's, and no reader is named.")
        return None
    return Reader(identify(Endpoint.at(configured_url(), options.reader), workspace.replies), template)


def _as_json(settings: Settings) -> Any:
    """A copy, since the system may change what it is given. An object from Python is known by its name or type."""

    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return {str(name): plain(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        if hasattr(value, "tolist"):
            return value.tolist()
        if value is None or isinstance(value, str | int | float):
            return value
        return str(value) if isinstance(value, Path) else getattr(value, "__name__", type(value).__name__)

    return msgspec.json.decode(msgspec.json.encode(plain(settings)))


def _file_name(swept: Settings) -> str:
    """Such as `k=5,mode=fast.jsonl`. What not every file system can tell apart gains a digest."""
    texts = (value if isinstance(value, str) else msgspec.json.encode(value).decode() for value in swept.values())
    name = ",".join(f"{setting}={text}" for setting, text in zip(swept, texts, strict=True))
    safe = re.sub(r"[^a-z0-9=,._-]+", "_", name.lower()).lstrip(".")[:100]
    return f"{name}.jsonl" if safe == name else f"{safe}-{fingerprint([name])[:6]}.jsonl"


def _read(
    rows: Sequence[PlainRow],
    chosen: Collection[QuestionKey],
    trajectories: Mapping[str, Trajectory],
    reader: Reader,
    file: OutFile,
    options: RunOptions,
) -> None:
    """Has the chosen rows answered. Replies go to the workspace as they arrive, and to the file now and then."""
    workspace, title = Workspace(), f"Reading with {reader.endpoint.name}"
    job = ReaderJob(title, (row for row in rows if row.key in chosen), trajectories, reader, workspace.replies)
    if job.requests:
        workspace.database.check_writable()
    due = 0.0

    def save() -> None:
        nonlocal due
        start, read = time.monotonic(), {row.key: row for row in job.rows()}
        latest = (read.get(row.key, row) for row in rows)
        if done := [row for row in latest if row.key in file.rows or row.prediction or row.error]:
            file.replace(done)
        due = start + 20 * (time.monotonic() - start)

    try:
        with options.progress() as progress:

            def report(share: float, doing: str) -> None:
                progress(share, doing)
                if time.monotonic() >= due:
                    save()

            job.complete(report, options.tell, RetryPolicy(concurrency=options.workers or RetryPolicy.concurrency))
    finally:
        save()
    if job.failed and not any(row.prediction for row in file.rows.values()):
        raise InputError(f"The reader answered nothing: {job.failures.most_common(1)[0][0]}")
