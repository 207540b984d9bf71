"""Keeps a retrieval trial as a run of its own."""

from camebench_core.export.advice import trial_run
from camebench_core.files.sources import from_uploads
from camebench_core.model import Benchmark
from camebench_core.results.advice import Advice, TrialResult
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.workspace.runs import run_id


def keep_trial(catalog: RunCatalog, advice: Advice, trial: TrialResult, data_id: str, benchmark: Benchmark) -> str:
    """The run's id. One that is kept already stays as it is, under whatever name it has now."""
    uploads = [(f"{trial.trial.name}.jsonl", trial_run(advice, trial))]
    if (known := run_id(uploads, {})) in catalog.listed(data_id):
        return known
    run = join(read_run(from_uploads(uploads), {}, f"{advice.evaluation.run.name} + {trial.trial.name}"), benchmark)
    return catalog.keep(uploads, {}, run, data_id, benchmark)
