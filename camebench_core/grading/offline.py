"""The graders that need no model, and the choice among them."""

from camebench_core.grading.fuzzy import FUZZY
from camebench_core.grading.grades import Grader
from camebench_core.grading.recorded import RECORDED
from camebench_core.problems import InputError
from camebench_core.runs.run import Run


def offline_graders(run: Run) -> list[Grader]:
    """Those that have scores for this run, the default first."""
    return [RECORDED, FUZZY] if run.has_recorded_scores else [FUZZY]


def offline_grader(name: str, *runs: Run) -> Grader:
    """`auto` takes recorded scores only if all these runs have them."""
    lacking = [run.name for run in runs if not run.has_recorded_scores]
    if name == "recorded" and lacking:
        raise InputError(f"The run {lacking[0]} has no recorded scores. Use the fuzzy or the llm grader.")
    return FUZZY if name == "fuzzy" or lacking else RECORDED
